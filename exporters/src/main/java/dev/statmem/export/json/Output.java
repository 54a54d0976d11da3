package dev.statmem.export.json;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.statmem.Estimate;
import java.io.IOException;
import java.nio.IntBuffer;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** A JSON generator whose calls nest the way the document does. */
public final class Output {
  /** Writes the members of an object. */
  @FunctionalInterface
  public interface Members {
    void write() throws IOException;
  }

  /** Writes one element of an array. */
  @FunctionalInterface
  public interface Element<T> {
    void write(T value) throws IOException;
  }

  private final JsonGenerator json;

  public Output(JsonGenerator json) {
    this.json = json;
  }

  public void object(Members members) throws IOException {
    json.writeStartObject();
    members.write();
    json.writeEndObject();
  }

  void object(String key, Members members) throws IOException {
    json.writeFieldName(key);
    object(members);
  }

  <T> void array(Collection<T> values, Element<T> element) throws IOException {
    json.writeStartArray();
    for (T value : values) {
      element.write(value);
    }
    json.writeEndArray();
  }

  public <T> void array(String key, Collection<T> values, Element<T> element) throws IOException {
    json.writeFieldName(key);
    array(values, element);
  }

  /** Writes an array with an object for each value. */
  public <T> void objects(String key, Collection<T> values, Element<T> members) throws IOException {
    array(key, values, value -> object(() -> members.write(value)));
  }

  /** Writes a short array whose elements are told apart by their place. */
  void tuple(Members elements) throws IOException {
    json.writeStartArray();
    elements.write();
    json.writeEndArray();
  }

  void tuple(String key, Members elements) throws IOException {
    json.writeFieldName(key);
    tuple(elements);
  }

  public void strings(String key, Collection<String> values) throws IOException {
    array(key, values, json::writeString);
  }

  /** Writes a string, or leaves the key out if there is none. */
  public void string(String key, @Nullable String value) throws IOException {
    if (value != null) {
      json.writeStringField(key, value);
    }
  }

  public void flag(String key, boolean value) throws IOException {
    json.writeBooleanField(key, value);
  }

  void integer(String key, long value) throws IOException {
    json.writeNumberField(key, value);
  }

  public void integer(long value) throws IOException {
    json.writeNumber(value);
  }

  /** Writes an array with all that the buffer wraps. */
  void integers(IntBuffer values) throws IOException {
    json.writeStartArray();
    for (int i = 0; i < values.limit(); i++) {
      json.writeNumber(values.get(i));
    }
    json.writeEndArray();
  }

  void number(String key, double value) throws IOException {
    json.writeFieldName(key);
    number(value);
  }

  /** Writes the fewest digits that read back as the same double. */
  void number(double value) throws IOException {
    if (!Double.isFinite(value)) {
      throw new IOException("the profile holds " + value + ", which JSON can't express");
    }
    if (value == Math.rint(value) && Math.abs(value) < 1e15) {
      json.writeNumber((long) value);
    } else {
      json.writeNumber(value);
    }
  }

  void estimate(String key, Estimate estimate) throws IOException {
    object(
        key,
        () -> {
          number("value", estimate.value());
          number("low", estimate.low());
          number("high", estimate.high());
          number("standardError", estimate.standardError());
          integer("sampleCount", estimate.sampleCount());
        });
  }

  /** Writes an estimate's value and interval, in whole units: a profile has six for each site. */
  void briefEstimate(String key, Estimate estimate) throws IOException {
    object(
        key,
        () -> {
          number("value", Math.rint(estimate.value()));
          number("low", Math.rint(estimate.low()));
          number("high", Math.rint(estimate.high()));
        });
  }
}
