package dev.statmem.ledger;

import dev.statmem.internal.model.Lifetimes;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import org.jspecify.annotations.Nullable;

/** A site in a ledger. Any thread may read its id and key; the rest belongs to the ledger's. */
public final class SiteRow {
  /**
   * Leads a site's followed samples to their row. An eviction moves them all with one write, and
   * none of them keeps the old stack.
   */
  static final class Home {
    SiteRow row;

    Home(SiteRow row) {
      this.row = row;
    }
  }

  private final long id;
  private final SiteKey key;
  final Account account = new Account();
  final Home home = new Home(this);
  final Holding followed = new Holding();

  /** Those of the followed samples that have outlived a collection. */
  final Holding survivors = new Holding();

  /** How many samples the ledger had counted at this site's latest. */
  long lastSample;

  boolean evicted;

  Tally peak = Tally.ZERO;

  /** Those of its dead samples. Many sites never have one. */
  private @Nullable LifetimeAccount lifetimes;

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
    return !evicted
        && !key.isOverflow()
        && !key.isLost()
        && key.overflowKeys().contains(overflow.key);
  }

  /** Hands its followed samples to that row, and ends. It allocates nothing. */
  void foldInto(SiteRow overflow) {
    overflow.followed.add(followed);
    overflow.survivors.add(survivors);
    home.row = overflow;
    evicted = true;
  }

  LifetimeAccount lifetimeAccount() {
    if (lifetimes == null) {
      lifetimes = new LifetimeAccount();
    }
    return lifetimes;
  }

  Lifetimes lifetimes() {
    return lifetimes == null ? Lifetimes.NONE : lifetimes.build();
  }

  /** Takes on the peak and the lifetimes of an evicted site, or saved ones. */
  void inherit(Tally otherPeak, Lifetimes otherLifetimes) {
    peak = peak.plus(otherPeak);
    if (otherLifetimes.samples() > 0) {
      lifetimeAccount().add(otherLifetimes);
    }
  }

  void hold(Entry entry) {
    followed.add(entry);
    if (entry.survived) {
      survivors.add(entry);
    }
  }

  void release(Entry entry) {
    followed.remove(entry);
    if (entry.survived) {
      survivors.remove(entry);
    }
  }

  /** Returns the chance that a new sample outlives a collection, by those so far; 1 with none. */
  public double survivalChance() {
    return (account.survived.samples() + 1.0)
        / (account.survived.samples() + account.shortLived.samples() + 1);
  }

  public boolean isHeap() {
    return key.resourceKind() == null;
  }
}
