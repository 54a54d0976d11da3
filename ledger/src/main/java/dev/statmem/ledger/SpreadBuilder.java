package dev.statmem.ledger;

import dev.statmem.internal.model.Spread;
import dev.statmem.internal.model.Spread.Cell;
import java.util.Arrays;
import java.util.List;

/** A {@link Spread} of bounded size that is being summed. It belongs to one thread. */
final class SpreadBuilder {
  static final int MAX_CELLS = 48;

  // By rising span.
  private short[] spans = new short[2];
  private double[] bytes = new double[2];
  private int size;

  void add(Cell cell) {
    int at = Arrays.binarySearch(spans, 0, size, (short) cell.span());
    if (at >= 0) {
      bytes[at] += cell.bytes();
    } else if (size == MAX_CELLS) {
      joinLightest();
      add(cell);
    } else {
      insert(-at - 1, cell);
    }
  }

  Spread build() {
    Cell[] cells = new Cell[size];
    for (int at = 0; at < size; at++) {
      cells[at] = cell(at);
    }
    return new Spread(List.of(cells));
  }

  private Cell cell(int at) {
    return new Cell(spans[at] / (Spread.OPEN + 1), spans[at] % (Spread.OPEN + 1), bytes[at]);
  }

  private void insert(int at, Cell cell) {
    if (size == spans.length) {
      double[] more = Arrays.copyOf(bytes, Math.min(MAX_CELLS, 2 * size));
      spans = Arrays.copyOf(spans, more.length);
      bytes = more;
    }
    for (int to = size; to > at; to--) {
      move(to - 1, to);
    }
    spans[at] = (short) cell.span();
    bytes[at] = cell.bytes();
    size++;
  }

  /** A span that covers both is less precise, but still true. */
  private void joinLightest() {
    Cell one = takeLightest();
    Cell other = takeLightest();
    add(
        new Cell(
            Math.min(one.first(), other.first()),
            Math.max(one.last(), other.last()),
            one.bytes() + other.bytes()));
  }

  private Cell takeLightest() {
    int lightest = 0;
    for (int at = 1; at < size; at++) {
      lightest = bytes[at] < bytes[lightest] ? at : lightest;
    }
    Cell taken = cell(lightest);
    size--;
    for (int to = lightest; to < size; to++) {
      move(to + 1, to);
    }
    return taken;
  }

  private void move(int from, int to) {
    spans[to] = spans[from];
    bytes[to] = bytes[from];
  }
}
