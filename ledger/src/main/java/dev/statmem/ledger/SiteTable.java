package dev.statmem.ledger;

import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds each site's row in a ledger, and caps their number. When it is full, the sites that were
 * sampled longest ago and have no live samples fold into overflow rows. If there is no such site, a
 * new one's samples go to an overflow row themselves. It belongs to the ledger's thread.
 */
public final class SiteTable {
  private static final int MAX_OVERFLOW_ROWS = 4096;

  /** Finding whom to evict looks at every site, so an eighth go at once. */
  private static final int EVICTED_FRACTION = 8;

  /** Keeps an eviction's event small in the log. */
  private static final int MAX_EVICTED_AT_ONCE = 16_384;

  /** After a look that left nobody to evict, the next waits for this share, or for a collection. */
  private static final int WORTH_A_LOOK_FRACTION = 64;

  private final Map<SiteKey, SiteRow> sites = new HashMap<>();
  private final Map<SiteKey, SiteRow> overflowRows = new HashMap<>();
  private final Map<SiteKey, SiteRow> lostRows = new HashMap<>();
  private final StackPool stacks;
  private final Ledger ledger;
  private final int maxSites;
  private boolean exhausted;
  private long emptyingsAtLook;
  private long collectionsAtLook;
  private long foldedSamples;
  private long changes;

  public SiteTable(Ledger ledger, int maxSites) {
    this.stacks = new StackPool(maxSites);
    this.ledger = ledger;
    this.maxSites = maxSites;
  }

  /** Returns the site's own row, or an overflow row if no room can be made. */
  public SiteRow rowOf(SiteKey key) {
    SiteRow row = sites.get(key);
    if (row != null && !row.evicted) {
      return row;
    }
    while (sites.size() >= maxSites || !stacks.hasRoomFor(key.stack())) {
      if (!evictSome()) {
        changes++;
        return overflowRow(key);
      }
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

  /** Rises whenever a site is evicted or turned away, after which a cache of rows is stale. */
  public long changes() {
    return changes;
  }

  private boolean evictSome() {
    long emptyings = ledger.emptyings() - emptyingsAtLook;
    boolean worthALook =
        emptyings
            > (ledger.collections() > collectionsAtLook ? 0 : sites.size() / WORTH_A_LOOK_FRACTION);
    if (exhausted && !worthALook) {
      return false;
    }
    List<SiteRow> idle = new ArrayList<>();
    for (SiteRow row : sites.values()) {
      if (row.isEvictable()) {
        idle.add(row);
      }
    }
    idle.sort(Comparator.comparingLong(row -> row.lastSample));
    int count = Math.min(MAX_EVICTED_AT_ONCE, Math.max(1, sites.size() / EVICTED_FRACTION));
    if (!idle.isEmpty()) {
      evict(idle.subList(0, Math.min(count, idle.size())));
    }
    exhausted = idle.size() <= count;
    emptyingsAtLook = ledger.emptyings();
    collectionsAtLook = ledger.collections();
    return !idle.isEmpty();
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
