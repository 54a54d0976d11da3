package dev.statmem.ledger.log;

import dev.statmem.internal.model.Lifetimes;
import dev.statmem.internal.model.Spread;
import dev.statmem.ledger.Age;
import dev.statmem.ledger.Dates;

/** Encodes dates, and the lifetimes that are made from them. */
final class AgeEncoder {
  private final RecordBuffer out;
  private final ValueEncoder values;

  AgeEncoder(RecordBuffer out, ValueEncoder values) {
    this.out = out;
    this.values = values;
  }

  /** Writes a whole event. */
  void dates(Dates dates) {
    out.begin(LogFormat.DATES);
    stamp(dates.bornAfter());
    stamp(dates.bornBy());
    stamp(dates.diedBy());
    stamp(dates.young());
    stamp(dates.whole());
  }

  void age(Age age) {
    stamp(age.bornAfter());
    stamp(age.bornBy());
    out.flag(age.lastYoung() != null);
    if (age.lastYoung() != null) {
      stamp(age.lastYoung());
    }
    out.flag(age.promoted());
  }

  void lifetimes(Lifetimes lifetimes) {
    out.number(lifetimes.samples());
    spread(lifetimes.millis());
    spread(lifetimes.collections());
    values.tally(lifetimes.diedOld());
  }

  private void stamp(Dates.Stamp stamp) {
    out.number(stamp.nanos());
    out.number(stamp.collections());
  }

  private void spread(Spread spread) {
    out.number(spread.cells().size());
    for (Spread.Cell cell : spread.cells()) {
      out.number(cell.first());
      out.number(cell.last() - cell.first());
      out.real(cell.bytes());
    }
  }
}
