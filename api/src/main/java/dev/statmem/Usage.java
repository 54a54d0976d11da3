package dev.statmem;

import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Internal;
import dev.statmem.internal.model.Intervals;
import dev.statmem.internal.model.Tally;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a site, or a set of sites, allocated and still holds.
 *
 * @param thinnedBytes the most bytes that one followed sample came to stand for by thinning, which
 *     is how much can hide behind no sample
 */
public record Usage(
    Amount allocated,
    Amount live,
    Amount survived,
    Amount shortLived,
    double thinnedBytes,
    Doubt doubt) {
  @Internal
  public static final Usage ZERO = new Usage(Amount.ZERO, Amount.ZERO, Amount.ZERO, Amount.ZERO, 0);

  private static final double SMALLEST_OBJECT_BYTES = 16;

  @Internal
  public Usage(
      Amount allocated, Amount live, Amount survived, Amount shortLived, double thinnedBytes) {
    this(allocated, live, survived, shortLived, thinnedBytes, Doubt.NONE);
  }

  /** Returns the bytes allocated. */
  public Estimate allocatedBytes() {
    return Intervals.bytes(allocated, resolutionBytes(doubt), doubt);
  }

  /** Returns the objects allocated. */
  public Estimate allocatedObjects() {
    return objects(allocated, resolutionBytes(doubt));
  }

  /** Returns the bytes not yet collected or released. See {@link Health#liveBackedByCollection}. */
  public Estimate liveBytes() {
    return followedBytes(live);
  }

  /** Returns the objects not yet collected or released. */
  public Estimate liveObjects() {
    return objects(live, followedResolutionBytes());
  }

  /** Returns the bytes that outlived a collection, whether or not they are still live. */
  public Estimate survivedBytes() {
    return followedBytes(survived);
  }

  /**
   * Returns the churn: bytes that were gone by their first collection. Generational ZGC doesn't
   * tell that, so there this and {@link #survivedBytes()} have no samples.
   */
  public Estimate shortLivedBytes() {
    return followedBytes(shortLived);
  }

  @Internal
  public static Usage sum(List<Site> sites) {
    Usage sum = ZERO;
    for (Site site : sites) {
      sum = sum.plus(site.usage());
    }
    return sum;
  }

  @Internal
  public Usage with(Doubt other) {
    return new Usage(allocated, live, survived, shortLived, thinnedBytes, other);
  }

  @Internal
  public Usage plus(Usage other) {
    return new Usage(
        allocated.plus(other.allocated),
        live.plus(other.live),
        survived.plus(other.survived),
        shortLived.plus(other.shortLived),
        Math.max(thinnedBytes, other.thinnedBytes));
  }

  @Internal
  public Usage negated() {
    return new Usage(
        allocated.negated(),
        live.negated(),
        survived.negated(),
        shortLived.negated(),
        thinnedBytes);
  }

  @Internal
  public Usage withLive(Amount other) {
    return new Usage(allocated, other, survived, shortLived, thinnedBytes);
  }

  /** Returns it without the figures on what outlived its first collection. */
  @Internal
  public Usage withoutFates() {
    return new Usage(allocated, live, Amount.ZERO, Amount.ZERO, thinnedBytes);
  }

  @Internal
  public boolean hasSamples() {
    return allocated.samples() + live.samples() + survived.samples() + shortLived.samples() > 0;
  }

  /** Returns the interval that these figures were sampled at: their own, or else the view's. */
  @Internal
  public double resolutionBytes(Doubt doubt) {
    return allocated.samples() == 0
        ? doubt.resolutionBytes()
        : Math.max(allocated.added().meanIntervalBytes(), allocated.removed().meanIntervalBytes());
  }

  /** Returns the size of a typical object here, or the smallest possible where none is known. */
  private double meanSizeBytes() {
    Tally all = allocated.added().plus(allocated.removed()).plus(live.removed());
    return all.bytes() > 0 ? all.bytes() / all.objects() : SMALLEST_OBJECT_BYTES;
  }

  private double followedResolutionBytes() {
    return Math.max(resolutionBytes(doubt), thinnedBytes);
  }

  private Estimate followedBytes(Amount amount) {
    return Intervals.bytes(amount, followedResolutionBytes(), doubt);
  }

  private Estimate objects(Amount amount, double resolutionBytes) {
    return Intervals.objects(amount, resolutionBytes, meanSizeBytes(), doubt);
  }

  private List<Estimate> figures() {
    return List.of(
        allocatedBytes(),
        allocatedObjects(),
        liveBytes(),
        liveObjects(),
        survivedBytes(),
        shortLivedBytes());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Usage usage && figures().equals(usage.figures());
  }

  @Override
  public int hashCode() {
    return figures().hashCode();
  }

  @Override
  public String toString() {
    return "allocated bytes " + allocatedBytes() + ", live bytes " + liveBytes();
  }
}
