package dev.statmem.internal.model;

import org.jspecify.annotations.Nullable;

/**
 * What widens a view's intervals beyond the noise of its own samples.
 *
 * @param resolutionBytes the interval to assume where the view has no sample
 * @param lostBytes bytes of lost samples outside the view, any of which may belong in it
 * @param biasAllowance the share by which the engine may be off
 */
public record Doubt(
    double resolutionBytes, double lostBytes, double lostObjects, double biasAllowance) {
  public static final Doubt NONE = new Doubt(0, 0, 0, 0);

  public Doubt withResolution(double bytes) {
    return new Doubt(bytes, lostBytes, lostObjects, biasAllowance);
  }

  /** A record's own leaves its class in a cache of the JDK's, which keeps a closed loader. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Doubt doubt
        && resolutionBytes == doubt.resolutionBytes
        && lostBytes == doubt.lostBytes
        && lostObjects == doubt.lostObjects
        && biasAllowance == doubt.biasAllowance;
  }

  @Override
  public int hashCode() {
    return Long.hashCode((long) resolutionBytes);
  }
}
