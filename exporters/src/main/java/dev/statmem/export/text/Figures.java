package dev.statmem.export.text;

import dev.statmem.Estimate;
import dev.statmem.internal.model.Units;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.Locale;

/**
 * Estimates as people read them. The figure after ± reaches the farther end of the 95% interval.
 */
public final class Figures {
  private Figures() {}

  /** Returns {@code 1.50 MiB ± 120 KiB}, or {@code 16 B exact}. */
  public static String bytes(Estimate bytes) {
    return Units.bytes(bytes.value()) + " " + bytesMargin(bytes);
  }

  /** Returns {@code 185 MiB (134 to 242)}. */
  static String range(Estimate bytes) {
    return range(bytes, "");
  }

  /** Returns {@code 185 MiB a minute (134 to 242)}. */
  static String range(Estimate bytes, String per) {
    String value = Units.bytes(bytes.value());
    String ends = Units.bytes(bytes.low()) + " to " + Units.bytes(bytes.high());
    String unit = value.substring(value.indexOf(' '));
    String bare = ends.replace(unit + " to ", " to ").replaceFirst(unit + "$", "");
    return value
        + per
        + (margin(bytes) < 0.5 ? "" : " (" + (bare.contains("B") ? ends : bare) + ")");
  }

  public static String bytesMargin(Estimate bytes) {
    return margin(bytes) < 0.5 ? "exact" : "± " + Units.bytes(margin(bytes));
  }

  /** Returns an exact count as it is, and any other with two digits. */
  static String roughCount(Estimate count) {
    return margin(count) < 0.005
        ? count(count.value())
        : "about "
            + count(new BigDecimal(count.value(), new MathContext(2)).doubleValue())
                .replaceFirst("(\\.\\d)0 |(\\d\\d)\\.0 ", "$1$2 ");
  }

  /** Returns a count in full, or from a million up with three digits and M, G or T. */
  static String count(double count) {
    if (Math.abs(count) < 999_999.5) {
      return String.format(Locale.ROOT, "%,d", Math.round(count));
    }
    double scaled = count / 1e6;
    int unit = 0;
    for (; Math.abs(scaled) >= 999.5 && unit < 2; unit++) {
      scaled /= 1000;
    }
    return String.format(Locale.ROOT, "%.3g %c", scaled, "MGT".charAt(unit));
  }

  static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }

  static String duration(Duration duration) {
    if (duration.toMinutes() == 0) {
      return String.format(Locale.ROOT, "%.2f s", duration.toMillis() / 1000.0);
    }
    return duration.toHours() == 0
        ? duration.toMinutes() + " min " + duration.toSecondsPart() + " s"
        : duration.toHours() + " h " + duration.toMinutesPart() + " min";
  }

  private static double margin(Estimate estimate) {
    return Math.max(estimate.high() - estimate.value(), estimate.value() - estimate.low());
  }
}
