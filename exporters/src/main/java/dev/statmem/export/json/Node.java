package dev.statmem.export.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.statmem.export.common.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A small part of a document, such as one site, held in memory so that its keys may come in any
 * order. Each accessor checks the value and throws {@link Invalid} with the path to it.
 */
final class Node {
  /** Well-formed JSON that is not a valid profile. */
  static final class Invalid extends RuntimeException {
    private static final long serialVersionUID = 1;

    Invalid(String message) {
      super(message);
    }
  }

  /** Far beyond any true figure, and small enough that no sum or square of figures overflows. */
  private static final double MAX_NUMBER = 1e50;

  /** Far below any true figure, and large enough to divide by. */
  private static final double MIN_DIVISOR = 1e-20;

  private final @Nullable Node parent;
  private final Object step;
  private final @Nullable Object value;

  private Node(@Nullable Node parent, Object step, @Nullable Object value) {
    this.parent = parent;
    this.step = step;
    this.value = value;
  }

  /** Returns a top-level key that has no value, or none that is held. */
  static Node missing(String key) {
    return new Node(null, key, null);
  }

  /** Reads the value of a top-level key. The parser is at its first token. */
  static Node read(JsonParser json, String key) throws IOException {
    return new Node(null, key, readValue(json));
  }

  /** Reads one element of this array. The parser is at its first token. */
  Node readElement(JsonParser json, int index) throws IOException {
    return new Node(this, index, readValue(json));
  }

  private static @Nullable Object readValue(JsonParser json) throws IOException {
    return switch (json.currentToken()) {
      case START_OBJECT -> {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
          json.nextToken();
          members.put(key, readValue(json));
        }
        yield members;
      }
      case START_ARRAY -> {
        List<@Nullable Object> elements = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
          elements.add(readValue(json));
        }
        yield elements;
      }
      case VALUE_STRING -> json.getText();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> json.getNumberValue();
      case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
      default -> null;
    };
  }

  /** Returns whether the key is absent or null. */
  boolean isMissing() {
    return value == null;
  }

  boolean isNumber() {
    return value instanceof Number;
  }

  boolean is(String text) {
    return text.equals(value);
  }

  Node get(String key) {
    return new Node(this, key, members().get(key));
  }

  Node get(int index) {
    List<?> elements = elements();
    return new Node(this, index, index < elements.size() ? elements.get(index) : null);
  }

  List<String> keys() {
    return members().keySet().stream().map(String::valueOf).toList();
  }

  <T> List<T> list(Function<Node, T> element) {
    int size = elements().size();
    List<T> list = new ArrayList<>(size);
    for (int i = 0; i < size; i++) {
      list.add(element.apply(get(i)));
    }
    return size == 0 ? List.of() : Collections.unmodifiableList(list);
  }

  <T> List<T> listOrEmpty(Function<Node, T> element) {
    return isMissing() ? List.of() : list(element);
  }

  String string() {
    if (value instanceof String text) {
      return text;
    }
    throw invalid("a string");
  }

  @Nullable String stringOrNull() {
    return isMissing() ? null : string();
  }

  /** Returns the name of a region or a kind, which is never empty. */
  String name() {
    if (string().isEmpty()) {
      throw invalid("a name that is not empty");
    }
    return string();
  }

  boolean flag() {
    if (value instanceof Boolean flag) {
      return flag;
    }
    throw invalid("true or false");
  }

  /** Returns a whole number of either sign, which a tool may have rewritten as 1.0 or 1e3. */
  long signedInteger() {
    if (value instanceof Integer || value instanceof Long) {
      return ((Number) value).longValue();
    }
    if (value instanceof Double number
        && number == Math.rint(number)
        && Math.abs(number) < 0x1p63) {
      return number.longValue();
    }
    throw invalid("a whole number of at most 64 bits");
  }

  long count() {
    if (signedInteger() < 0) {
      throw invalid("0 or more");
    }
    return signedInteger();
  }

  int smallCount() {
    if (count() > Integer.MAX_VALUE) {
      throw invalid("at most " + Integer.MAX_VALUE);
    }
    return (int) count();
  }

  double signedNumber() {
    if (value instanceof Number number && Math.abs(number.doubleValue()) <= MAX_NUMBER) {
      return number.doubleValue();
    }
    throw invalid("a number no larger than " + MAX_NUMBER);
  }

  double amount() {
    if (signedNumber() < 0) {
      throw invalid("0 or more");
    }
    return signedNumber();
  }

  /** Returns estimated bytes or objects, which intervals divide by. */
  double quantity() {
    if (amount() > 0 && amount() < MIN_DIVISOR) {
      throw invalid("0, or at least " + MIN_DIVISOR);
    }
    return amount();
  }

  /** Returns a probability that can be divided by. */
  double chance() {
    if (signedNumber() < MIN_DIVISOR || signedNumber() > 1) {
      throw invalid("a chance above 0 and at most 1");
    }
    return signedNumber();
  }

  Invalid invalid(String expected) {
    return new Invalid(path() + " must be " + expected + ", but is " + describe());
  }

  private Map<?, ?> members() {
    if (value instanceof Map<?, ?> members) {
      return members;
    }
    throw invalid("an object");
  }

  private List<?> elements() {
    if (value instanceof List<?> elements) {
      return elements;
    }
    throw invalid("an array");
  }

  private String describe() {
    if (value == null) {
      return "missing";
    }
    String text = value instanceof String ? "\"" + value + "\"" : value.toString();
    return Names.printable(text.length() > 60 ? text.substring(0, 60) + "..." : text);
  }

  private String path() {
    if (parent == null) {
      return step.toString();
    }
    return parent.path()
        + (step instanceof Integer ? "[" + step + "]" : "." + Names.printable(step.toString()));
  }
}
