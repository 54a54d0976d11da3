package dev.statmem.export.common;

import dev.statmem.Estimate;

/** Divides a region's figure by its entries, which are counted exactly and so add no doubt. */
public final class PerEntry {
  private PerEntry() {}

  public static Estimate of(Estimate total, long entries) {
    return new Estimate(
        total.value() / entries,
        total.low() / entries,
        total.high() / entries,
        total.standardError() / entries,
        total.sampleCount());
  }
}
