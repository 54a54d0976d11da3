package dev.statmem.sampler.aggregate;

import dev.statmem.internal.model.HeavyEntry;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TallyBuilder;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import dev.statmem.sampler.intake.Capture;
import dev.statmem.sampler.intake.region.EntryContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Sums each entry's samples, and keeps each region's heaviest entries. The sums hang on the entry,
 * so they last as long as any of its work can. It belongs to the aggregator.
 */
public final class HeaviestEntries {
  private static final int MAX_REGIONS = 256;

  /** Beyond these, a new site takes the place of the entry's smallest. */
  private static final int MAX_SITES = 32;

  /** A log gets the entries of a region this often, and at each snapshot. */
  private static final long LOG_NANOS = 5_000_000_000L;

  private static final class Load {
    final EntryContext entry;
    final TallyBuilder total = new TallyBuilder();
    final Map<Long, TallyBuilder> bySite = new HashMap<>(2);

    Load(EntryContext entry) {
      this.entry = entry;
    }
  }

  private static final class Ranking {
    final List<Load> heaviestFirst = new ArrayList<>();
    List<HeavyEntry> published = List.of();
    boolean changed;

    double mostBytes() {
      return heaviestFirst.isEmpty() ? 0 : heaviestFirst.get(0).total.bytes();
    }
  }

  private final Map<String, Ranking> rankings = new HashMap<>();
  private final Ledger ledger;
  private final RunClock clock;
  private long nextLogNanos;

  public HeaviestEntries(Ledger ledger, RunClock clock) {
    this.ledger = ledger;
    this.clock = clock;
  }

  /** Loads its classes, as {@link Admission#rehearse} explains. */
  static void rehearse() {
    Objects.requireNonNull(List.of(Load.class, Ranking.class, HeavyEntry.class));
  }

  /** Adds a heap sample to an entry, and to those around it. */
  void add(EntryContext innermost, SiteRow site, Capture sample) {
    for (EntryContext entry = innermost;
        entry != null && entry.outer() != null;
        entry = entry.outer()) {
      Load load = entry.attachment() instanceof Load known ? known : new Load(entry);
      entry.attach(load);
      load.total.addSample(sample.sizeBytes(), sample.chance(), sample.intervalBytes());
      tallyOf(load, site.id())
          .addSample(sample.sizeBytes(), sample.chance(), sample.intervalBytes());
      List<String> names = entry.path().names();
      rank(names.get(names.size() - 1), load);
    }
  }

  private static TallyBuilder tallyOf(Load load, long site) {
    TallyBuilder tally = load.bySite.get(site);
    if (tally == null) {
      if (load.bySite.size() >= MAX_SITES) {
        removeSmallest(load.bySite);
      }
      tally = new TallyBuilder();
      load.bySite.put(site, tally);
    }
    return tally;
  }

  private static void removeSmallest(Map<Long, TallyBuilder> bySite) {
    long smallest = -1;
    double leastBytes = Double.POSITIVE_INFINITY;
    for (Map.Entry<Long, TallyBuilder> site : bySite.entrySet()) {
      if (site.getValue().bytes() < leastBytes) {
        smallest = site.getKey();
        leastBytes = site.getValue().bytes();
      }
    }
    bySite.remove(smallest);
  }

  private void rank(String region, Load load) {
    Ranking ranking = rankings.get(region);
    if (ranking == null) {
      if (rankings.size() >= MAX_REGIONS && !evictLighterThan(load.total.bytes())) {
        return;
      }
      ranking = new Ranking();
      rankings.put(region, ranking);
    }
    List<Load> loads = ranking.heaviestFirst;
    loads.remove(load);
    int place = loads.size();
    while (place > 0 && loads.get(place - 1).total.bytes() < load.total.bytes()) {
      place--;
    }
    loads.add(place, load);
    ranking.changed |= place < HeavyEntry.KEPT;
    if (loads.size() > HeavyEntry.KEPT) {
      loads.remove(HeavyEntry.KEPT);
    }
  }

  private boolean evictLighterThan(double bytes) {
    String lightest = null;
    double leastBytes = bytes;
    for (Map.Entry<String, Ranking> region : rankings.entrySet()) {
      if (region.getValue().mostBytes() < leastBytes) {
        lightest = region.getKey();
        leastBytes = region.getValue().mostBytes();
      }
    }
    if (lightest != null) {
      rankings.remove(lightest);
      ledger.setHeaviest(lightest, List.of());
    }
    return lightest != null;
  }

  boolean isDueForLog() {
    return !rankings.isEmpty() && clock.timeNanos() >= nextLogNanos;
  }

  /** Brings the ledger up to date. */
  void publish(Map<String, Long> entries) {
    nextLogNanos = clock.timeNanos() + LOG_NANOS;
    for (Map.Entry<String, Ranking> region : rankings.entrySet()) {
      Ranking ranking = region.getValue();
      if (ranking.changed || hasGoneOn(ranking)) {
        List<HeavyEntry> all = new ArrayList<>();
        for (Load load : ranking.heaviestFirst) {
          all.add(freeze(region.getKey(), load, entries.getOrDefault(region.getKey(), 0L)));
        }
        ledger.setHeaviest(region.getKey(), all);
        ranking.published = all;
        ranking.changed = false;
      }
    }
  }

  /** An entry gets its end and its label without a sample. */
  private static boolean hasGoneOn(Ranking ranking) {
    boolean any = false;
    for (int i = 0; i < ranking.published.size(); i++) {
      EntryContext entry = ranking.heaviestFirst.get(i).entry;
      HeavyEntry then = ranking.published.get(i);
      any |=
          durationNanos(entry) != then.durationNanos()
              || !Objects.equals(entry.label(), then.label());
    }
    return any;
  }

  private static long durationNanos(EntryContext entry) {
    long endNanoTime = entry.isOpen() ? System.nanoTime() : entry.endNanoTime();
    return Math.max(0, endNanoTime - entry.startNanoTime());
  }

  private HeavyEntry freeze(String region, Load load, long among) {
    Map<Long, TallyBuilder> largest = new HashMap<>(load.bySite);
    while (largest.size() > HeavyEntry.KEPT) {
      removeSmallest(largest);
    }
    Map<Long, Tally> sites = new HashMap<>();
    for (Map.Entry<Long, TallyBuilder> site : largest.entrySet()) {
      sites.put(site.getKey(), site.getValue().build());
    }
    long startNanos = Math.max(0, clock.timeNanosAt(load.entry.startNanoTime()));
    return new HeavyEntry(
        region,
        1_000 * ledger.startEpochMillis() + startNanos / 1_000,
        durationNanos(load.entry),
        load.entry.label(),
        load.total.build(),
        among,
        Map.copyOf(sites));
  }
}
