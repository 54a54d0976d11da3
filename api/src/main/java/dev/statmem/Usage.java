package dev.statmem;

import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Bounds;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Intervals;
import dev.statmem.internal.model.UsageData;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a site, or a set of sites, allocated and still holds. */
public final class Usage {
  private final UsageData data;
  private final Doubt doubt;

  Usage(UsageData data, Doubt doubt) {
    this.data = data;
    this.doubt = doubt;
  }

  /** Returns the bytes allocated. */
  public Estimate allocatedBytes() {
    return new Estimate(Intervals.bytes(data.allocated(), data.resolutionBytes(doubt), doubt));
  }

  /** Returns the objects allocated. */
  public Estimate allocatedObjects() {
    return objects(data.allocated(), data.resolutionBytes(doubt));
  }

  /** Returns the bytes not yet collected or released. See {@link Health#liveBackedByCollection}. */
  public Estimate liveBytes() {
    return followedBytes(data.live());
  }

  /** Returns the objects not yet collected or released. */
  public Estimate liveObjects() {
    return objects(data.live(), followedResolutionBytes());
  }

  /** Returns the bytes that outlived a collection, whether or not they are still live. */
  public Estimate survivedBytes() {
    return followedBytes(data.survived());
  }

  /**
   * Returns the churn: bytes that were gone by their first collection. Generational ZGC doesn't
   * tell that, so there this and {@link #survivedBytes()} have no samples.
   */
  public Estimate shortLivedBytes() {
    return followedBytes(data.shortLived());
  }

  private double followedResolutionBytes() {
    return Math.max(data.resolutionBytes(doubt), data.thinnedBytes());
  }

  private Estimate followedBytes(Amount amount) {
    return new Estimate(Intervals.bytes(amount, followedResolutionBytes(), doubt));
  }

  private Estimate objects(Amount amount, double resolutionBytes) {
    Bounds bounds = Intervals.objects(amount, resolutionBytes, data.meanSizeBytes(), doubt);
    return new Estimate(bounds);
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
