package dev.statmem.internal.model;

import java.util.Locale;

/** Figures as people read them. Byte units are binary. */
public final class Units {
  private static final String[] BYTE_UNITS = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  private static final String[] TIME_UNITS = {"second", "minute", "hour", "day", "year"};
  private static final double[] UNIT_SECONDS = {1, 60, 3_600, 86_400, 31_557_600};

  private Units() {}

  /** Returns about three digits and a unit, such as {@code 1.50 MiB}. */
  public static String bytes(double bytes) {
    double scaled = Math.abs(bytes);
    int unit = 0;
    while (scaled >= 1023.5 && unit < BYTE_UNITS.length - 1) {
      scaled /= 1024;
      unit++;
    }
    String digits = unit == 0 || scaled >= 99.95 ? "%.0f" : scaled >= 9.995 ? "%.1f" : "%.2f";
    return (bytes <= -0.5 ? "-" : "")
        + String.format(Locale.ROOT, digits, scaled)
        + " "
        + BYTE_UNITS[unit];
  }

  /** Returns a rough length of time, such as {@code 12 minutes}. */
  public static String roughly(double seconds) {
    int unit = 0;
    while (unit < TIME_UNITS.length - 1 && seconds >= 2 * UNIT_SECONDS[unit + 1]) {
      unit++;
    }
    long count = Math.max(1, Math.round(seconds / UNIT_SECONDS[unit]));
    return count + " " + TIME_UNITS[unit] + (count == 1 ? "" : "s");
  }
}
