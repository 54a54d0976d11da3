package dev.statmem.export.common;

import dev.statmem.Frame;
import java.util.Locale;
import java.util.regex.Pattern;

/** The names that every format gives to frames, and users' text made safe to print. */
public final class Names {
  private static final Pattern PACKAGE =
      Pattern.compile("(?<![\\w.$])(?:[a-z]\\w*+\\.){1,20}(?=[A-Z])");

  private Names() {}

  public static String function(Frame frame) {
    return frame.className() + "." + frame.methodName();
  }

  /** Returns code's name without its packages, such as {@code Map.put(Map.java:3)}. */
  public static String brief(String code) {
    return PACKAGE.matcher(code).replaceAll("");
  }

  /**
   * Returns code's name within a width: whole, or else without its packages, its file and at last
   * its middle.
   */
  public static String fit(String code, int columns) {
    String text = printable(code);
    text = text.length() <= columns ? text : brief(text);
    text = text.length() <= columns ? text : text.replaceFirst("\\([^():]+(:\\d+)\\)$", "$1");
    int kept = (columns - 3) / 2;
    return text.length() <= columns
        ? text
        : printable(text.substring(0, kept) + "..." + text.substring(text.length() - kept));
  }

  /** Spells out as Java escapes whatever would break a line, drive a terminal or not encode. */
  public static String printable(String text) {
    if (text.codePoints().noneMatch(Names::isUnprintable)) {
      return text;
    }
    StringBuilder safe = new StringBuilder();
    for (int point : text.codePoints().toArray()) {
      if (isUnprintable(point)) {
        safe.append(String.format(Locale.ROOT, "\\u%04x", point));
      } else {
        safe.appendCodePoint(point);
      }
    }
    return safe.toString();
  }

  private static boolean isUnprintable(int point) {
    int type = Character.getType(point);
    boolean reordersText =
        (point >= 0x202a && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
    return type == Character.CONTROL
        || type == Character.SURROGATE
        || type == Character.LINE_SEPARATOR
        || type == Character.PARAGRAPH_SEPARATOR
        || reordersText;
  }
}
