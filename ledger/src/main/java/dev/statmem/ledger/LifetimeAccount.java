package dev.statmem.ledger;

import dev.statmem.internal.model.Lifetimes;
import dev.statmem.internal.model.Spread;
import dev.statmem.internal.model.Spread.Cell;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TallyBuilder;
import dev.statmem.ledger.Dates.Stamp;

/** The running sums of one site's lifetimes. It belongs to its ledger's thread. */
final class LifetimeAccount {
  private static final long NANOS_PER_MILLI = 1_000_000;

  private final SpreadBuilder millis = new SpreadBuilder();
  private final SpreadBuilder collections = new SpreadBuilder();
  private Tally diedOld = Tally.ZERO;
  private long samples;

  /** Files an object that has died, or one that is still followed. */
  void file(Entry entry, Age age, Dates now, boolean dead) {
    Stamp seen = entry.survived ? age.lastSeen(now) : age.bornBy();
    // The collection that freed it may have come after the dates were set.
    Stamp gone = now.diedBy().nanos() > age.bornAfter().nanos() ? now.diedBy() : age.bornBy();
    double bytes = entry.sizeBytes() / entry.chance();
    millis.add(
        cell(
            (seen.nanos() - age.bornBy().nanos()) / NANOS_PER_MILLI,
            (gone.nanos() - age.bornAfter().nanos()) / NANOS_PER_MILLI,
            dead,
            bytes));
    collections.add(
        cell(
            Math.max(entry.survived ? 1 : 0, seen.collections() - age.bornBy().collections()),
            gone.collections() - age.bornAfter().collections() - 1,
            dead,
            bytes));
    samples++;
    if (dead && age.promoted()) {
      TallyBuilder one = new TallyBuilder();
      entry.addTo(one);
      diedOld = diedOld.plus(one.build());
    }
  }

  private static Cell cell(long least, long most, boolean dead, double bytes) {
    return new Cell(
        Spread.stepOf(least), dead ? Spread.stepOf(Math.max(least, most)) : Spread.OPEN, bytes);
  }

  void add(Lifetimes more) {
    samples += more.samples();
    diedOld = diedOld.plus(more.diedOld());
    for (Cell cell : more.millis().cells()) {
      millis.add(cell);
    }
    for (Cell cell : more.collections().cells()) {
      collections.add(cell);
    }
  }

  Lifetimes build() {
    return new Lifetimes(samples, millis.build(), collections.build(), diedOld);
  }
}
