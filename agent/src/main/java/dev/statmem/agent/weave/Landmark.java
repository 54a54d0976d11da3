package dev.statmem.agent.weave;

import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A pattern over {@code className.methodName}, in which {@code *} stands for any characters. */
public final class Landmark {
  private static final Pattern VALID = Pattern.compile("[^\\s/;\\[()#:]*\\.[^\\s/;\\[()#:.]+");

  private final String text;
  private final String prefix;
  private final Pattern pattern;
  private final boolean namesSpecialMethods;

  public Landmark(String text) {
    if (!VALID.matcher(text).matches() || text.startsWith(".")) {
      throw new IllegalArgumentException(
          "'" + text + "' names no method; write com.shop.Checkout.pay or com.shop.Checkout.*.");
    }
    String[] literals = text.split("\\*+", -1);
    String method = text.substring(text.lastIndexOf('.') + 1);
    this.text = text;
    prefix = literals[0];
    pattern =
        Pattern.compile(
            Arrays.stream(literals).map(Pattern::quote).collect(Collectors.joining(".*")));
    namesSpecialMethods = method.contains("<") || method.contains("$");
  }

  /** Returns false for most classes in which nothing can match, so that they need no parsing. */
  boolean mayMatchIn(String className) {
    return className.startsWith(prefix) || prefix.startsWith(className + '.');
  }

  /**
   * Returns whether a method matches.
   *
   * @param special whether it is a constructor, an initialiser or the compiler's own, such as a
   *     lambda's body. Those match only a pattern that spells them with {@code <} or {@code $}.
   */
  boolean matches(String qualifiedName, boolean special) {
    return (!special || namesSpecialMethods) && pattern.matcher(qualifiedName).matches();
  }

  @Override
  public String toString() {
    return text;
  }
}
