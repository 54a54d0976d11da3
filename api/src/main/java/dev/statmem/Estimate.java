package dev.statmem;

import java.util.Locale;

/**
 * A figure estimated from samples, with its uncertainty. An exact count has no spread.
 *
 * @param value the unbiased estimate
 * @param low the lower end of the 95% interval
 * @param high the upper end of the 95% interval. With no sample it is about three intervals.
 * @param standardError the sampling noise. With few samples, trust {@link #low} and {@link #high}
 *     more.
 * @param sampleCount how many samples stand behind the figure
 */
public record Estimate(
    double value, double low, double high, double standardError, long sampleCount) {

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT, "%.0f (%.0f to %.0f, %d samples)", value(), low(), high(), sampleCount());
  }
}
