package dev.statmem.internal.model;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.OptionalLong;

/**
 * How long the objects of some sites have lived.
 *
 * @param collections by how many they outlived
 * @param diedOld what reached the old generation, and died there
 */
public record Lifetimes(long samples, Spread millis, Spread collections, Tally diedOld) {
  public static final Lifetimes NONE = new Lifetimes(0, Spread.EMPTY, Spread.EMPTY, Tally.ZERO);

  private static final double Z_95 = 1.96;

  public Lifetimes plus(Lifetimes other) {
    return new Lifetimes(
        samples + other.samples,
        millis.plus(other.millis),
        collections.plus(other.collections),
        diedOld.plus(other.diedOld));
  }

  /** Returns the step that a quantile has reached for sure, given the samples' noise. */
  public int leastStep(Spread spread, double quantile) {
    return spread.leastStep(Math.max(0, quantile - noise(quantile)));
  }

  /** Returns the step that it can't lie beyond, or {@link Spread#OPEN}. */
  public int mostStep(Spread spread, double quantile) {
    return spread.mostStep(Math.min(1, quantile + noise(quantile)));
  }

  /** Returns the middle of the likeliest step, to one digit; or nothing if that is still live. */
  public OptionalLong likelyMillis(double quantile) {
    int step = millis.likelyStep(quantile);
    if (step == Spread.OPEN) {
      return OptionalLong.empty();
    }
    step = Math.max(leastStep(millis, quantile), Math.min(step, mostStep(millis, quantile)));
    double middle = Math.sqrt(2) * (double) Spread.ageOf(step);
    return OptionalLong.of(new BigDecimal(middle, new MathContext(1)).longValue());
  }

  private double noise(double quantile) {
    return Z_95 * Math.sqrt(quantile * (1 - quantile) / (double) Math.max(1, samples));
  }
}
