package dev.statmem.sampler.intake;

import dev.statmem.ledger.SiteRow;
import org.jspecify.annotations.Nullable;

/**
 * Remembers which site a hash belongs to, so that a callback can drop a known stack at once. The
 * aggregator writes and callbacks read. A miss only costs naming the stack again, so it may forget.
 */
public final class SiteCache {
  private static final int PROBES = 8;
  private static final int FIRST_SLOTS = 1 << 10;
  private static final int MAX_SLOTS = 1 << 22;

  /** Its final fields are what makes a racy read of a slot safe. */
  private record Slot(long hash, SiteRow site) {}

  private final int maxSlots;
  private volatile @Nullable Slot[] slots = new Slot[FIRST_SLOTS];
  private int used;

  public SiteCache(int maxSites) {
    long wantedSlots = Math.min(MAX_SLOTS, Math.max(FIRST_SLOTS, 2L * maxSites));
    maxSlots = (int) Long.highestOneBit(2 * wantedSlots - 1);
  }

  public @Nullable SiteRow find(long hash) {
    @Nullable Slot[] table = slots;
    for (int probe = 0; probe < PROBES; probe++) {
      Slot slot = table[index(table, hash, probe)];
      if (slot == null) {
        break;
      }
      if (slot.hash == hash) {
        return slot.site;
      }
    }
    return null;
  }

  public void put(long hash, SiteRow site) {
    if (hash == 0) {
      return;
    }
    @Nullable Slot[] table = slots;
    if (used >= table.length / 2 && table.length < maxSlots) {
      table = refill(2 * table.length);
    }
    insert(table, new Slot(hash, site));
  }

  /** Forgets evicted sites. */
  public void purge() {
    refill(slots.length);
  }

  private @Nullable Slot[] refill(int length) {
    @Nullable Slot[] table = new Slot[length];
    used = 0;
    for (Slot slot : slots) {
      if (slot != null && !slot.site.isEvicted()) {
        insert(table, slot);
      }
    }
    slots = table;
    return table;
  }

  private void insert(@Nullable Slot[] table, Slot slot) {
    for (int probe = 0; probe < PROBES; probe++) {
      if (table[index(table, slot.hash, probe)] == null) {
        table[index(table, slot.hash, probe)] = slot;
        used++;
        return;
      }
    }
    table[index(table, slot.hash, (int) (slot.hash >>> 32) & (PROBES - 1))] = slot;
  }

  private static int index(@Nullable Slot[] table, long hash, int probe) {
    return ((int) hash + probe) & (table.length - 1);
  }
}
