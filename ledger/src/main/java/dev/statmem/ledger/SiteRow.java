package dev.statmem.ledger;

import dev.statmem.internal.model.SiteKey;

/** A site in a ledger. Any thread may read its id and key; the rest belongs to the ledger's. */
public final class SiteRow {
  private final long id;
  private final SiteKey key;
  final Account account = new Account();
  int liveSamples;

  /** How many samples the ledger had counted at this site's latest. */
  long lastSample;

  boolean evicted;

  SiteRow(long id, SiteKey key) {
    this.id = id;
    this.key = key;
  }

  public long id() {
    return id;
  }

  public SiteKey key() {
    return key;
  }

  /** Returns whether it has been folded into an overflow row, and takes no more samples. */
  public boolean isEvicted() {
    return evicted;
  }

  /** Returns whether it can be folded into that row. */
  public boolean canFoldInto(SiteRow overflow) {
    return isEvictable() && key.overflowKeys().contains(overflow.key);
  }

  boolean isEvictable() {
    return liveSamples == 0 && !evicted && !key.isOverflow() && !key.isLost();
  }

  public boolean isHeap() {
    return key.resourceKind() == null;
  }
}
