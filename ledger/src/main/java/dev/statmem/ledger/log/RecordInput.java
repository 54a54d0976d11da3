package dev.statmem.ledger.log;

import java.nio.ByteBuffer;

/** Reads the plain values of one record. No count is believed beyond the bytes that are left. */
final class RecordInput {
  // Far beyond any run's figures, and near enough that their products and ratios stay finite.
  private static final double SMALLEST_REAL = 1e-30;
  private static final double LARGEST_REAL = 1e100;

  private ByteBuffer bytes = ByteBuffer.allocate(0);

  void load(byte[] events) {
    bytes = ByteBuffer.wrap(events);
  }

  boolean hasMore() {
    return bytes.hasRemaining();
  }

  long number() throws DamagedLogException {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      need(1);
      byte next = bytes.get();
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw new DamagedLogException("a number is too long");
  }

  long size() throws DamagedLogException {
    return atMost(Long.MAX_VALUE);
  }

  int integer() throws DamagedLogException {
    return (int) atMost(Integer.MAX_VALUE);
  }

  /** Reads a number from 0 to just below the limit. */
  int index(int limit) throws DamagedLogException {
    return (int) atMost(limit - 1L);
  }

  /** Reads how many values follow, each of which takes a byte or more. */
  int count() throws DamagedLogException {
    return index(bytes.remaining());
  }

  boolean flag() throws DamagedLogException {
    return index(2) == 1;
  }

  /** No figure is below 0, except by rounding. */
  double real() throws DamagedLogException {
    need(Double.BYTES);
    double value = bytes.getDouble();
    if (!(Math.abs(value) <= LARGEST_REAL)) {
      throw new DamagedLogException("a figure is " + value);
    }
    return value < SMALLEST_REAL ? 0 : value;
  }

  String text() throws DamagedLogException {
    char[] units = new char[count()];
    for (int i = 0; i < units.length; i++) {
      units[i] = (char) index(Character.MAX_VALUE + 1);
    }
    return new String(units);
  }

  long atMost(long limit) throws DamagedLogException {
    long value = number();
    if (value < 0 || value > limit) {
      throw new DamagedLogException("the number " + value + " is out of range");
    }
    return value;
  }

  private void need(int count) throws DamagedLogException {
    if (bytes.remaining() < count) {
      throw new DamagedLogException("an event runs past the end of its record");
    }
  }
}
