package dev.statmem.sampler;

import dev.statmem.Verdict;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.spi.Metrics;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.aggregate.Tables;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.watch.LeakWatch;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Makes the metrics. A verdict needs a snapshot, so the leak watch works that out between scrapes.
 */
final class Scraping {
  private static final int MAX_REGIONS = 500;
  private static final int MAX_KINDS = 50;
  private static final String OTHER_KINDS = "(other kinds)";

  private final Aggregator aggregator;
  private final LeakWatch watch;
  private final Counters counters;

  // All guarded by this. A name that has a series keeps it.
  private final Set<String> regions = new HashSet<>();
  private final Set<String> kinds = new HashSet<>();
  private Metrics last =
      new Metrics(0, 0, Verdict.Kind.INCONCLUSIVE, Double.NaN, Map.of(), Map.of(), Map.of());

  Scraping(Aggregator aggregator, LeakWatch watch, Counters counters) {
    this.aggregator = aggregator;
    this.watch = watch;
    this.counters = counters;
  }

  /** Returns the last figures again if the aggregator has ended, or doesn't answer. */
  synchronized Metrics next(boolean judges) {
    try {
      Metrics raw = aggregator.call(Tables::metrics);
      if (raw != null) {
        last = capped(raw, watch.latest(judges));
      }
    } catch (Throwable failure) {
      counters.contain(failure);
    }
    return last;
  }

  private Metrics capped(Metrics raw, LeakWatch.Latest verdict) {
    admit(regions, raw.regionEntries(), MAX_REGIONS);
    admit(kinds, raw.resourceLiveBytes(), MAX_KINDS);
    Map<String, Double> bytes = fold(regions, raw.regionAllocatedBytes(), SiteKey.OTHER_REGIONS);
    // Past the cap on overflow rows, evicted bytes lose their region.
    last.regionAllocatedBytes().forEach((region, before) -> bytes.merge(region, before, Math::max));
    return new Metrics(
        raw.allocatedBytes(),
        Math.max(0, raw.liveBytes()),
        verdict.kind(),
        verdict.growthBytesPerSecond(),
        Map.copyOf(bytes),
        Map.copyOf(fold(regions, raw.regionEntries(), SiteKey.OTHER_REGIONS)),
        Map.copyOf(fold(kinds, raw.resourceLiveBytes(), OTHER_KINDS)));
  }

  private static void admit(Set<String> named, Map<String, Double> figures, int cap) {
    figures.entrySet().stream()
        .filter(figure -> figure.getValue() > 0 && !named.contains(figure.getKey()))
        .filter(figure -> !figure.getKey().equals(SiteKey.OTHER_REGIONS))
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .limit(cap - named.size())
        .forEach(figure -> named.add(figure.getKey()));
  }

  private static Map<String, Double> fold(
      Set<String> named, Map<String, Double> figures, String rest) {
    Map<String, Double> series = new HashMap<>();
    named.forEach(name -> series.put(name, 0.0));
    figures.forEach(
        (name, figure) -> {
          if (figure > 0) {
            series.merge(named.contains(name) ? name : rest, figure, Double::sum);
          }
        });
    return series;
  }
}
