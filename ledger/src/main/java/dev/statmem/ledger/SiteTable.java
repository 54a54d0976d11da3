package dev.statmem.ledger;

import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds each site's row in a ledger, and caps their number. It belongs to the ledger's thread.
 *
 * <p>A new site always gets a row, since nothing tells yet whether it leaks. To make room, others
 * fold into overflow rows: first those with no followed samples, then those that were sampled
 * longest ago. A followed sample may be garbage that no collection has met, so having one does not
 * keep a site. Having many bytes does: half of the table is kept for the sites that hold the most
 * survivors, a quarter for those that hold the most of all followed bytes, and a sixteenth for
 * those that made the peak. The rest is where a new site has time to show which it is.
 */
public final class SiteTable {
  private static final int MAX_OVERFLOW_ROWS = 4096;

  /** Finding whom to evict looks at every site, so an eighth go at once. */
  private static final int EVICTED_FRACTION = 8;

  /** Keeps an eviction's event small in the log. */
  private static final int MAX_EVICTED_AT_ONCE = 16_384;

  private static final Comparator<SiteRow> IDLE_THEN_STALE_FIRST =
      Comparator.<SiteRow, Boolean>comparing(row -> !row.followed.isEmpty())
          .thenComparingLong(row -> row.lastSample);

  private final Map<SiteKey, SiteRow> sites = new HashMap<>();
  private final Map<SiteKey, SiteRow> overflowRows = new HashMap<>();
  private final Map<SiteKey, SiteRow> lostRows = new HashMap<>();
  private final StackPool stacks;
  private final Ledger ledger;
  private final int maxSites;
  private long foldedSamples;
  private long changes;

  public SiteTable(Ledger ledger, int maxSites) {
    this.stacks = new StackPool(maxSites);
    this.ledger = ledger;
    this.maxSites = maxSites;
  }

  /** Returns the site's own row, or an overflow row if its stack alone would overfill the table. */
  public SiteRow rowOf(SiteKey key) {
    SiteRow row = sites.get(key);
    if (row != null && !row.evicted) {
      return row;
    }
    if (stacks.isTooDeep(key.stack())) {
      return overflowRow(key);
    }
    while (sites.size() >= maxSites || !stacks.hasRoomFor(key.stack())) {
      evict(leastNeeded());
    }
    row =
        ledger.addSite(
            new SiteKey(
                stacks.take(key.stack()),
                key.truncated(),
                key.type(),
                key.regions(),
                key.resourceKind()));
    sites.put(row.key(), row);
    return row;
  }

  /** Counts a sample that can't be followed. */
  public void count(SiteRow row, long sizeBytes, double chance, long intervalBytes) {
    ledger.count(row, sizeBytes, chance, intervalBytes);
  }

  /** Brings a kind's row of lost samples up to this total. Null means the heap. */
  public void countLost(@Nullable String resourceKind, Tally total) {
    if (total.samples() > 0) {
      SiteRow row = lostRows.computeIfAbsent(SiteKey.lost(resourceKind), ledger::addSite);
      Tally more = total.minus(row.account.allocated.build());
      if (more.samples() > 0) {
        ledger.countLost(row, more);
      }
    }
  }

  /** Returns how many samples have come into overflow rows with their evicted sites. */
  public long foldedSamples() {
    return foldedSamples;
  }

  /** Rises whenever a site is evicted, after which a cache of rows is stale. */
  public long changes() {
    return changes;
  }

  private List<SiteRow> leastNeeded() {
    List<SiteRow> rows = new ArrayList<>(sites.values());
    rows.sort(IDLE_THEN_STALE_FIRST);
    spareHeaviest(rows, sites.size() / 2, row -> row.survivors.bytes());
    spareHeaviest(rows, sites.size() / 4, row -> row.followed.bytes());
    spareHeaviest(rows, sites.size() / 16, row -> row.peak.bytes());
    int count = Math.min(MAX_EVICTED_AT_ONCE, Math.max(1, sites.size() / EVICTED_FRACTION));
    return rows.subList(0, count);
  }

  /**
   * Takes up to so many rows out of the list, the later of equal ones first. Each is weighed by its
   * share of its kind, so that bytes of heap never compete with file handles.
   */
  private void spareHeaviest(List<SiteRow> rows, int count, ToDoubleFunction<SiteRow> bytes) {
    Map<@Nullable String, Double> kindBytes = new HashMap<>();
    for (SiteRow row : sites.values()) {
      kindBytes.merge(row.key().resourceKind(), bytes.applyAsDouble(row), Double::sum);
    }
    List<SiteRow> holders = new ArrayList<>(rows);
    holders.removeIf(row -> bytes.applyAsDouble(row) == 0);
    holders.sort(
        Comparator.comparingDouble(
            row ->
                bytes.applyAsDouble(row)
                    / Objects.requireNonNull(kindBytes.get(row.key().resourceKind()))));
    rows.removeAll(
        new HashSet<>(holders.subList(Math.max(0, holders.size() - count), holders.size())));
  }

  private void evict(List<SiteRow> rows) {
    List<Ledger.Fold> folds = new ArrayList<>();
    for (SiteRow row : rows) {
      folds.add(new Ledger.Fold(row, overflowRow(row.key())));
    }
    ledger.evict(folds);
    changes++;
    for (SiteRow row : rows) {
      foldedSamples += row.account.allocated.samples();
      sites.remove(row.key());
      stacks.release(row.key().stack());
    }
  }

  private SiteRow overflowRow(SiteKey site) {
    List<SiteKey> keys = site.overflowKeys();
    boolean own =
        overflowRows.containsKey(keys.get(0))
            || overflowRows.size() < MAX_OVERFLOW_ROWS
            || site.regions().isEmpty();
    return overflowRows.computeIfAbsent(keys.get(own ? 0 : 1), ledger::addSite);
  }
}
