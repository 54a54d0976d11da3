package dev.statmem.internal.spi;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads sizes and durations as people type them. Case and spaces around a unit don't matter. */
public final class Quantities {
  private static final Pattern TERM =
      Pattern.compile("\\s*(\\d+(?:_\\d+){0,9}(?:\\.\\d+)?|\\.\\d+)\\s*([a-z]*)\\s*");
  private static final Pattern BYTE_UNIT = Pattern.compile("([kmgt])(?:i?b?)|b|bytes?|");
  private static final String SIZE_HELP = "a size; write one such as 4096, 512k, 512KiB or 1.5 MB";
  private static final String DURATION_HELP =
      "a duration; write one such as 500ms, 60s, 2m, 1h30m or 1d";

  private Quantities() {}

  /**
   * Reads a size. As in the JVM's flags, {@code k}, {@code KB} and {@code KiB} all mean 1,024, and
   * so on up to {@code t}. A bare number counts bytes. A fraction rounds to the nearest byte.
   *
   * @throws IllegalArgumentException with the text and examples of what is valid
   */
  public static long bytes(String text) {
    Matcher term = TERM.matcher(text.toLowerCase(Locale.ROOT));
    if (!term.matches()) {
      throw invalid(text, SIZE_HELP);
    }
    Matcher unit = BYTE_UNIT.matcher(term.group(2));
    if (!unit.matches()) {
      throw invalid(text, SIZE_HELP);
    }
    int power = unit.group(1) == null ? 0 : 1 + "kmgt".indexOf(unit.group(1));
    BigDecimal bytes = times(term, 1L << (10 * power));
    if (power == 0 && bytes.stripTrailingZeros().scale() > 0) {
      throw invalid(text, SIZE_HELP);
    }
    return whole(bytes, text);
  }

  /**
   * Reads a duration of one or more terms, in {@code ms}, {@code s}, {@code m}, {@code h} or {@code
   * d}, or those words spelt out. A bare number counts seconds.
   *
   * @throws IllegalArgumentException with the text and examples of what is valid
   */
  public static Duration duration(String text) {
    String lower = text.toLowerCase(Locale.ROOT);
    Matcher term = TERM.matcher(lower);
    BigDecimal nanos = BigDecimal.ZERO;
    int at = 0;
    do {
      if (!term.region(at, lower.length()).lookingAt()) {
        throw invalid(text, DURATION_HELP);
      }
      boolean bare = term.group(2).isEmpty() && at == 0 && term.end() == lower.length();
      nanos = nanos.add(times(term, unitMillis(bare ? "s" : term.group(2), text) * 1_000_000));
      at = term.end();
    } while (at < lower.length());
    return Duration.ofNanos(whole(nanos, text));
  }

  private static long unitMillis(String unit, String text) {
    return switch (unit) {
      case "ms", "milli", "millis", "millisecond", "milliseconds" -> 1;
      case "s", "sec", "secs", "second", "seconds" -> 1_000;
      case "m", "min", "mins", "minute", "minutes" -> 60_000;
      case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
      case "d", "day", "days" -> 86_400_000;
      default -> throw invalid(text, DURATION_HELP);
    };
  }

  private static BigDecimal times(Matcher term, long unit) {
    return new BigDecimal(term.group(1).replace("_", "")).multiply(BigDecimal.valueOf(unit));
  }

  private static long whole(BigDecimal value, String text) {
    try {
      return value.setScale(0, RoundingMode.HALF_UP).longValueExact();
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException("'" + text + "' is too large.", e);
    }
  }

  private static IllegalArgumentException invalid(String text, String help) {
    return new IllegalArgumentException("'" + text + "' is not " + help + ".");
  }
}
