package dev.statmem.ledger;

import dev.statmem.internal.model.LiveSample;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps live figures within the heap. Our weak reference can keep a large object from being freed,
 * so most such samples are thinned away, and the one that stays stands in for them. Young
 * collections may have freed all the others, which only the JVM's own count can tell.
 */
final class StandIns {
  /** G1 takes no smaller object for a large one. */
  private static final long LARGE_BYTES = 512 << 10;

  /** The share of its stand-ins' extra weight that a site keeps, where that is not all. */
  private final Map<SiteRow, Double> shares = new HashMap<>();

  /**
   * Takes bytes from these followed samples. Garbage piles up fastest, so the heaviest site pays.
   */
  StandIns(List<Entry> entries, double excessBytes) {
    Map<SiteRow, Double> extraBytes = new HashMap<>();
    for (Entry entry : entries) {
      extraBytes.merge(
          entry.site(), extraCount(entry.sample(), entry) * entry.sizeBytes(), Double::sum);
    }
    List<Map.Entry<SiteRow, Double>> sites = new ArrayList<>(extraBytes.entrySet());
    sites.sort(
        Map.Entry.<SiteRow, Double>comparingByValue(Comparator.reverseOrder())
            .thenComparingLong(site -> site.getKey().id()));
    for (Map.Entry<SiteRow, Double> site : sites) {
      if (excessBytes > 0 && site.getValue() > 0) {
        shares.put(site.getKey(), Math.max(0, 1 - excessBytes / site.getValue()));
        excessBytes -= site.getValue();
      }
    }
  }

  /** Returns how many objects a sample has come to stand for that no collection has shown live. */
  private static double extraCount(LiveSample sample, Entry entry) {
    return entry.survived || !entry.site().isHeap()
        ? 0
        : Math.max(
            0,
            1 / sample.chance() - 1 / Poisson.chance(sample.sizeBytes(), sample.intervalBytes()));
  }

  /** Returns whether a sample has met no collection, since any would have judged it. */
  static boolean isYoung(Entry entry) {
    return !entry.survived
        && entry.sizeBytes() < LARGE_BYTES
        && extraCount(entry.sample(), entry) == 0;
  }

  LiveSample sample(Entry entry) {
    LiveSample sample = entry.sample();
    double freedCount = (1 - shares.getOrDefault(entry.site(), 1.0)) * extraCount(sample, entry);
    return freedCount == 0
        ? sample
        : new LiveSample(
            sample.id(),
            sample.sizeBytes(),
            Math.min(1, 1 / (1 / sample.chance() - freedCount)),
            sample.intervalBytes());
  }
}
