package dev.statmem.export.common;

import dev.statmem.Frame;
import java.util.Locale;

/** The names that every format gives to frames, and users' text made safe to print. */
public final class Names {
  private Names() {}

  public static String function(Frame frame) {
    return frame.className() + "." + frame.methodName();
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
