package dev.statmem.internal.model;

import dev.statmem.Estimate;

/** Turns tallies into 95% intervals. The derivation is in docs/internals/estimates.md. */
public final class Intervals {
  private static final double Z_95 = 1.959964;

  /** With no sample, this many intervals of bytes could have been missed one time in twenty. */
  private static final double UNSEEN_INTERVALS = 2.995732;

  private Intervals() {}

  /** One side of an amount: a weighted count, and how far the truth may lie below and above it. */
  private record Side(double value, double variance, double below, double above) {}

  public static Estimate bytes(Amount amount, double resolutionBytes, Doubt doubt) {
    Tally added = amount.added();
    Tally removed = amount.removed();
    return combine(
        amount,
        side(added.bytes(), added.bytesVariance(), unitBytes(added, resolutionBytes)),
        side(removed.bytes(), removed.bytesVariance(), unitBytes(removed, resolutionBytes)),
        doubt.lostBytes(),
        doubt.biasAllowance());
  }

  public static Estimate objects(
      Amount amount, double resolutionBytes, double meanSizeBytes, Doubt doubt) {
    return combine(
        amount,
        objects(amount.added(), resolutionBytes, meanSizeBytes),
        objects(amount.removed(), resolutionBytes, meanSizeBytes),
        doubt.lostObjects(),
        doubt.biasAllowance());
  }

  private static Side objects(Tally tally, double resolutionBytes, double meanSizeBytes) {
    double sizeBytes = tally.bytes() > 0 ? tally.bytes() / tally.objects() : meanSizeBytes;
    return side(
        tally.objects(), tally.objectsVariance(), unitBytes(tally, resolutionBytes) / sizeBytes);
  }

  private static double unitBytes(Tally tally, double resolutionBytes) {
    return Math.max(tally.meanIntervalBytes(), resolutionBytes);
  }

  /**
   * A gamma interval, whose upper end allows for one more sample of {@code unit} that was missed.
   */
  private static Side side(double value, double variance, double unit) {
    if (value <= 0) {
      return new Side(0, 0, 0, UNSEEN_INTERVALS * unit);
    }
    double missed = Math.max(unit, variance / value);
    double low = gammaQuantile(value, variance, -Z_95);
    double high = gammaQuantile(value + missed, variance + missed * missed, Z_95);
    return new Side(value, variance, value - low, high - value);
  }

  /** The Wilson-Hilferty approximation, from the distribution's mean and variance. */
  private static double gammaQuantile(double mean, double variance, double z) {
    double spread = variance / (9 * mean * mean);
    double root = Math.max(0, 1 - spread + z * Math.sqrt(spread));
    return mean * root * root * root;
  }

  private static Estimate combine(
      Amount amount, Side added, Side removed, double lost, double biasAllowance) {
    double value = added.value - removed.value;
    double variance = added.variance + removed.variance;
    // What was counted exactly did not pass through the JVM's biased sampler.
    double bias = variance > 0 ? biasAllowance * Math.max(added.value, removed.value) : 0;
    boolean difference = amount.removed().samples() > 0;
    double below = length(added.below, difference ? removed.above : 0, bias);
    double above = length(added.above, removed.below, bias);
    double low = difference ? value - below : Math.max(0, value - below);
    return new Estimate(value, low, value + above + lost, Math.sqrt(variance), amount.samples());
  }

  private static double length(double a, double b, double c) {
    return Math.sqrt(a * a + b * b + c * c);
  }
}
