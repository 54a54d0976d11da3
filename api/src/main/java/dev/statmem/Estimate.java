package dev.statmem;

import dev.statmem.internal.model.Bounds;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A figure estimated from samples, with its uncertainty. An exact count has no spread. */
public final class Estimate {
  private final Bounds bounds;

  Estimate(Bounds bounds) {
    this.bounds = bounds;
  }

  /** Returns the unbiased estimate. */
  public double value() {
    return bounds.value();
  }

  /** Returns the lower end of the 95% interval. */
  public double low() {
    return bounds.low();
  }

  /** Returns the upper end of the 95% interval. With no sample it is about three intervals. */
  public double high() {
    return bounds.high();
  }

  /** Returns the sampling noise. With few samples, trust {@link #low} and {@link #high} more. */
  public double standardError() {
    return bounds.standardError();
  }

  /** Returns how many samples stand behind the figure. */
  public long sampleCount() {
    return bounds.sampleCount();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Estimate estimate && bounds.equals(estimate.bounds);
  }

  @Override
  public int hashCode() {
    return bounds.hashCode();
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT, "%.0f (%.0f to %.0f, %d samples)", value(), low(), high(), sampleCount());
  }
}
