package dev.statmem.ledger;

import dev.statmem.Measurement;
import dev.statmem.Usage;
import dev.statmem.internal.model.Lifetimes;
import dev.statmem.internal.model.LiveSample;
import dev.statmem.internal.model.Peak;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TimelineData;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that a {@link Ledger} needs to go on as if it had seen every event so far.
 *
 * @param sites by rising id
 * @param samples by rising id
 * @param timeline with the spans of dead samples only
 */
public record LedgerState(
    Totals totals,
    List<SavedSite> sites,
    List<SavedSample> samples,
    TimelineData timeline,
    List<Measurement> measurements,
    Peak peak,
    double peakBytes,
    @Nullable Dates dates) {

  /** Returns the state with at most this many timeline points, and as many measurements. */
  public LedgerState withHistory(int count) {
    return new LedgerState(
        totals,
        sites,
        samples,
        TimelineRecorder.shorten(timeline, count),
        measurements.subList(Math.max(0, measurements.size() - count), measurements.size()),
        peak,
        peakBytes,
        dates);
  }

  /**
   * The running sums, which a sum over sites would round differently.
   *
   * @param survivorsAdded heap samples as they met their first collection or were reweighed
   * @param survivorsRemoved the same as they died, were abandoned or were about to be reweighed
   * @param sitesAdded evicted ones included, and so the next site's id
   */
  public record Totals(
      long followed,
      long dead,
      long abandoned,
      long collections,
      Tally allocated,
      Tally survivorsAdded,
      Tally survivorsRemoved,
      long sitesAdded) {}

  /** A site. Its usage and its lifetimes have no live part. */
  public record SavedSite(long id, SiteKey key, Usage usage, Tally peak, Lifetimes lifetimes) {}

  /**
   * A followed sample.
   *
   * @param firstPoint the number of the first timeline point at which it is live, or {@link
   *     #NO_POINT}
   */
  public record SavedSample(
      long siteId, LiveSample sample, boolean survived, long firstPoint, @Nullable Age age) {
    public static final long NO_POINT = -1;
  }
}
