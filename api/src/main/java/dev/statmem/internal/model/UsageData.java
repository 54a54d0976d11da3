package dev.statmem.internal.model;

import java.util.List;

/**
 * The raw form of {@code Usage}.
 *
 * @param thinnedBytes the most bytes that one followed sample came to stand for by thinning, which
 *     is how much can hide behind no sample
 */
public record UsageData(
    Amount allocated, Amount live, Amount survived, Amount shortLived, double thinnedBytes) {
  public static final UsageData ZERO =
      new UsageData(Amount.ZERO, Amount.ZERO, Amount.ZERO, Amount.ZERO, 0);

  private static final double SMALLEST_OBJECT_BYTES = 16;

  public static UsageData sum(List<SiteData> sites) {
    UsageData sum = ZERO;
    for (SiteData site : sites) {
      sum = sum.plus(site.usage());
    }
    return sum;
  }

  public UsageData plus(UsageData other) {
    return new UsageData(
        allocated.plus(other.allocated),
        live.plus(other.live),
        survived.plus(other.survived),
        shortLived.plus(other.shortLived),
        Math.max(thinnedBytes, other.thinnedBytes));
  }

  public UsageData negated() {
    return new UsageData(
        allocated.negated(),
        live.negated(),
        survived.negated(),
        shortLived.negated(),
        thinnedBytes);
  }

  /** Returns it without the figures on what outlived its first collection. */
  public UsageData withoutFates() {
    return new UsageData(allocated, live, Amount.ZERO, Amount.ZERO, thinnedBytes);
  }

  public boolean hasSamples() {
    return allocated.samples() + live.samples() + survived.samples() + shortLived.samples() > 0;
  }

  /** Returns the interval that these figures were sampled at: their own, or else the view's. */
  public double resolutionBytes(Doubt doubt) {
    return allocated.samples() == 0
        ? doubt.resolutionBytes()
        : Math.max(allocated.added().meanIntervalBytes(), allocated.removed().meanIntervalBytes());
  }

  /** Returns the size of a typical object here, or the smallest possible where none is known. */
  public double meanSizeBytes() {
    Tally all = allocated.added().plus(allocated.removed()).plus(live.removed());
    return all.bytes() > 0 ? all.bytes() / all.objects() : SMALLEST_OBJECT_BYTES;
  }
}
