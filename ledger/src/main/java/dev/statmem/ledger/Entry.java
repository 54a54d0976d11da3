package dev.statmem.ledger;

import dev.statmem.internal.model.LiveSample;
import dev.statmem.internal.model.TallyBuilder;
import org.jspecify.annotations.Nullable;

/** A followed sample. It belongs to its ledger's thread. */
public final class Entry {
  private final long id;
  private final SiteRow.Home home;
  private final long sizeBytes;
  private final long intervalBytes;
  double chance;
  boolean survived;

  /** See {@link LedgerState.SavedSample#firstPoint()}. */
  long firstPoint = LedgerState.SavedSample.NO_POINT;

  /** Null for a resource, and in a log that has no dates. */
  @Nullable Age age;

  // A ledger's entries are linked in the order of their ids.
  @Nullable Entry previous;
  @Nullable Entry next;

  Entry(long id, SiteRow site, long sizeBytes, double chance, long intervalBytes) {
    this.id = id;
    this.home = site.home;
    this.sizeBytes = sizeBytes;
    this.chance = chance;
    this.intervalBytes = intervalBytes;
  }

  public long id() {
    return id;
  }

  /** Returns its site, or the overflow row that took it when that was evicted. */
  public SiteRow site() {
    return home.row;
  }

  public long sizeBytes() {
    return sizeBytes;
  }

  public double chance() {
    return chance;
  }

  public boolean survived() {
    return survived;
  }

  public LiveSample sample() {
    return new LiveSample(id, sizeBytes, chance, intervalBytes);
  }

  void addTo(TallyBuilder tally) {
    tally.addSample(sizeBytes, chance, intervalBytes);
  }
}
