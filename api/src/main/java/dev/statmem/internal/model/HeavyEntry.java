package dev.statmem.internal.model;

import dev.statmem.Estimate;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code RegionEntry} is made from.
 *
 * @param among how many entries it was picked from
 * @param bySite by the site's id
 */
public record HeavyEntry(
    String region,
    long startEpochMicros,
    long durationNanos,
    @Nullable String label,
    Tally allocated,
    long among,
    Map<Long, Tally> bySite) {
  /** How many entries a region keeps, and how many sites an entry. */
  public static final int KEPT = 10;

  /**
   * Returns its bytes. The largest of n normal errors is below sqrt(2 ln 40n) sigmas, 39 times in
   * 40.
   */
  public Estimate bytes(Doubt doubt) {
    Estimate alone = Intervals.bytes(Amount.of(allocated), 0, doubt);
    double sigmas = among > 1 ? Math.sqrt(2 * Math.log(40.0 * among)) : 0;
    double low = Math.max(0, Math.min(alone.low(), alone.value() - sigmas * alone.standardError()));
    return new Estimate(
        alone.value(), low, alone.high(), alone.standardError(), alone.sampleCount());
  }

  /** Returns it as a part of a larger profile, whose sites have other ids. */
  public HeavyEntry moved(long otherAmong, Map<Long, Long> newIds) {
    Map<Long, Tally> sites = new HashMap<>();
    bySite.forEach(
        (id, tally) -> {
          Long newId = newIds.get(id);
          if (newId != null) {
            sites.put(newId, tally);
          }
        });
    return new HeavyEntry(
        region, startEpochMicros, durationNanos, label, allocated, otherAmong, Map.copyOf(sites));
  }
}
