package dev.statmem.export.http;

import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.ledger.compare.Evictions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps one handler's pprof answers fit for any number of scrapers, each of which subtracts a row
 * from the same row of its next answer. So bytes that have been served must not move between rows.
 *
 * <p>An evicted site keeps its row with the bytes last served, and only the rest go to its overflow
 * row. A site that comes back goes on from there. Past a cap the rows that were evicted first are
 * retired. The caller takes its snapshots in turn.
 */
final class Scrapes {
  /** Some 4 MiB of stacks, or two evictions from a table of the default size. */
  private static final int MAX_FRAMES = 1 << 20;

  /** What a row costs beside its stack, in frames. */
  private static final int ROW_FRAMES = 64;

  private static final String RETIRED_NOTE =
      "Allocated bytes leave out sites that were evicted long ago, which a scraper has counted."
          + " Without virtual=0 the total is exact.";

  /** What a site was served with before it was evicted, and the row that has those bytes now. */
  private record Evicted(long id, Tally allocated, SiteKey overflow) {}

  private final int maxFrames;

  /** The sites of the last snapshot, with their allocated figures alone. */
  private List<Site> served = List.of();

  /** In the order of their last eviction. It includes sites that have come back. */
  private final Map<SiteKey, Evicted> evicted = new LinkedHashMap<>();

  // By overflow row: all of its bytes that were served under a site, and those that no row has now.
  private final Map<SiteKey, Tally> moved = new HashMap<>();
  private final Map<SiteKey, Tally> retired = new HashMap<>();

  Scrapes() {
    this(MAX_FRAMES);
  }

  Scrapes(int maxFrames) {
    this.maxFrames = maxFrames;
  }

  /**
   * Returns the unfiltered snapshot as it is to be served next.
   *
   * @param subtracts whether the reader subtracts, and so would count a retired row again in its
   *     overflow row. Any other reader needs it there, for the total
   */
  Profile next(Profile snapshot, boolean subtracts) {
    noteEvictions(snapshot);
    if (moved.isEmpty()) {
      return snapshot;
    }
    Map<SiteKey, Evicted> absent = new LinkedHashMap<>(evicted);
    snapshot.rows().forEach(site -> absent.remove(site.key()));
    retireOldest(absent);

    List<Site> rows = new ArrayList<>();
    absent.forEach((key, site) -> rows.add(row(site.id, key, site.allocated, Amount.ZERO)));
    for (Site site : snapshot.rows()) {
      SiteKey key = site.key();
      Tally allocated = site.usage().allocated().added().minus(moved.getOrDefault(key, Tally.ZERO));
      Evicted earlier = evicted.get(key);
      if (earlier != null) {
        allocated = allocated.plus(earlier.allocated);
      } else if (!subtracts) {
        allocated = allocated.plus(retired.getOrDefault(key, Tally.ZERO));
      }
      rows.add(row(site.id(), key, allocated, site.usage().live()));
    }
    rows.sort(Comparator.comparingLong(Site::id));
    Profile answer = snapshot.withSites(rows);
    return subtracts && !retired.isEmpty() ? answer.withNotes(List.of(RETIRED_NOTE)) : answer;
  }

  private void noteEvictions(Profile profile) {
    Evictions evictions = new Evictions(profile);
    List<Site> gone = evictions.among(served);
    served =
        profile.rows().stream()
            .map(site -> row(site.id(), site.key(), site.usage().allocated().added(), Amount.ZERO))
            .toList();
    for (Site site : gone) {
      Site overflow = evictions.rowOf(site);
      if (overflow != null) {
        Tally allocated = site.usage().allocated().added();
        moved.merge(overflow.key(), allocated, Tally::plus);
        Evicted earlier = evicted.remove(site.key());
        Tally all = earlier == null ? allocated : allocated.plus(earlier.allocated);
        evicted.put(site.key(), new Evicted(site.id(), all, overflow.key()));
      }
    }
  }

  private void retireOldest(Map<SiteKey, Evicted> absent) {
    long frames = absent.keySet().stream().mapToLong(Scrapes::framesOf).sum();
    Iterator<Map.Entry<SiteKey, Evicted>> oldestFirst = absent.entrySet().iterator();
    while (frames > maxFrames) {
      Map.Entry<SiteKey, Evicted> site = oldestFirst.next();
      retired.merge(site.getValue().overflow, site.getValue().allocated, Tally::plus);
      evicted.remove(site.getKey());
      frames -= framesOf(site.getKey());
      oldestFirst.remove();
    }
  }

  private static int framesOf(SiteKey site) {
    return ROW_FRAMES + site.stack().size();
  }

  /** Returns a site with only the figures that pprof has. */
  static Site row(long id, SiteKey key, Tally allocated, Amount live) {
    Usage usage = new Usage(Amount.of(allocated), live, Amount.ZERO, Amount.ZERO, 0);
    return new Site(id, key, usage, List.of(), List.of());
  }
}
