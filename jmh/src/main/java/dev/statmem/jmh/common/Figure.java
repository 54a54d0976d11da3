package dev.statmem.jmh.common;

import java.util.Arrays;
import java.util.Locale;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.StatUtils;

/** A measured value, and the half-width of its 95% interval. */
public record Figure(double value, double margin) {
  /** Standard errors in the half-width of a normal 95% interval. */
  public static final double NORMAL_95 = 1.96;

  /** Returns the mean of independent readings, with Student's interval. */
  public static Figure mean(double... readings) {
    return trimmedMean(0, readings);
  }

  /** Leaves out a share of the readings at each end. The interval is Tukey and McLaughlin's. */
  public static Figure trimmedMean(double share, double... readings) {
    double[] sorted = Arrays.stream(readings).sorted().toArray();
    int cut = (int) (share * sorted.length);
    int kept = sorted.length - 2 * cut;
    double mean = StatUtils.mean(sorted, cut, kept);
    if (kept < 2) {
      return new Figure(mean, Double.POSITIVE_INFINITY);
    }
    Arrays.fill(sorted, 0, cut, sorted[cut]);
    Arrays.fill(sorted, cut + kept, sorted.length, sorted[cut + kept - 1]);
    double standardError = Math.sqrt(StatUtils.variance(sorted) * sorted.length) / kept;
    return new Figure(
        mean, new TDistribution(kept - 1).inverseCumulativeProbability(0.975) * standardError);
  }

  public static double median(double... readings) {
    return StatUtils.percentile(readings, 50);
  }

  /** Adds an independent figure. */
  public Figure plus(Figure other) {
    return new Figure(value + other.value, Math.hypot(margin, other.margin));
  }

  public Figure times(double factor) {
    return new Figure(value * factor, margin * Math.abs(factor));
  }

  /** Formats the ratio to an independent figure, with Fieller's interval. */
  public String formatRatioTo(Figure divisor) {
    // The ends solve (value - r * divisor)^2 = margin^2 + r^2 * divisor.margin^2 for r.
    double a = divisor.value * divisor.value - divisor.margin * divisor.margin;
    if (!(a > 0)) {
      return "too noisy";
    }
    double b = value * divisor.value;
    double root = Math.sqrt(Math.max(0, b * b - a * (value * value - margin * margin)));
    return String.format(
        Locale.ROOT, "%.2f (%.2f to %.2f)", value / divisor.value, (b - root) / a, (b + root) / a);
  }

  /** Formats with one decimal. */
  public String format() {
    return String.format(Locale.ROOT, "%.1f +/- %.1f", value, margin);
  }

  /** Formats a share as a signed percentage. */
  public String formatPercent() {
    return String.format(Locale.ROOT, "%+.1f%% +/- %.1f", 100 * value, 100 * margin);
  }
}
