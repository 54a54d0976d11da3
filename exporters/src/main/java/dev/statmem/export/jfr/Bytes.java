package dev.statmem.export.jfr;

import dev.statmem.ledger.log.VarintBuffer;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * A part of a recording, in memory, since the file's header gives the sizes of all that follows.
 */
final class Bytes extends VarintBuffer {
  private static final int UTF_8_STRING = 3;

  /** An event's size counts its own bytes, so it is padded to a fixed number of them. */
  static final int SIZE_BYTES = 5;

  /** The value must not be negative: JFR gives a ninth byte eight bits, where a varint goes on. */
  Bytes number(long value) {
    varint(value);
    return this;
  }

  Bytes text(String text) {
    varint(UTF_8_STRING);
    delimited(text.getBytes(StandardCharsets.UTF_8));
    return this;
  }

  /** Adds an event whose type and fields are all numbers. */
  void event(long... numbers) {
    int sizeBytes = 1;
    for (long number : numbers) {
      sizeBytes += (Long.SIZE - Long.numberOfLeadingZeros(number | 1) + 6) / 7;
    }
    number(sizeBytes);
    for (long number : numbers) {
      number(number);
    }
  }

  static long eventSize(List<Bytes> parts) {
    return SIZE_BYTES + parts.stream().mapToLong(Bytes::size).sum();
  }

  /** Writes some parts as one event. */
  static void writeEvent(List<Bytes> parts, OutputStream out) throws IOException {
    long size = eventSize(parts);
    for (int i = 0; i < SIZE_BYTES; i++) {
      out.write((int) ((size >>> (7 * i)) & 0x7f) | (i < SIZE_BYTES - 1 ? 0x80 : 0));
    }
    for (Bytes part : parts) {
      part.drainTo(out);
    }
  }
}
