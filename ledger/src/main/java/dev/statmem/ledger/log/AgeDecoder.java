package dev.statmem.ledger.log;

import dev.statmem.internal.model.Lifetimes;
import dev.statmem.internal.model.Spread;
import dev.statmem.ledger.Age;
import dev.statmem.ledger.Dates;
import java.util.ArrayList;
import java.util.List;

/** Reads what {@link AgeEncoder} writes. */
final class AgeDecoder {
  private final RecordInput in;
  private final ValueDecoder values;

  AgeDecoder(RecordInput in, ValueDecoder values) {
    this.in = in;
    this.values = values;
  }

  Dates dates() throws DamagedLogException {
    return new Dates(stamp(), stamp(), stamp(), stamp(), stamp());
  }

  Age age() throws DamagedLogException {
    return new Age(stamp(), stamp(), in.flag() ? stamp() : null, in.flag());
  }

  Lifetimes lifetimes() throws DamagedLogException {
    return new Lifetimes(in.atMost(Long.MAX_VALUE >> 24), spread(), spread(), values.tally());
  }

  private Dates.Stamp stamp() throws DamagedLogException {
    return new Dates.Stamp(in.size(), in.size());
  }

  private Spread spread() throws DamagedLogException {
    List<Spread.Cell> cells = new ArrayList<>();
    for (int left = in.count(); left > 0; left--) {
      int first = in.index(Spread.OPEN);
      cells.add(new Spread.Cell(first, first + in.index(Spread.OPEN + 1 - first), in.real()));
    }
    return new Spread(List.copyOf(cells));
  }
}
