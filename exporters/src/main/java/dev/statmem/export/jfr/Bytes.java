package dev.statmem.export.jfr;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * A part of a recording, in memory, since the file's header gives the sizes of all that follows.
 */
final class Bytes {
  private static final int BLOCK_BYTES = 1 << 13;
  private static final int UTF_8_STRING = 3;

  /** An event's size counts its own bytes, so it is padded to a fixed number of them. */
  static final int SIZE_BYTES = 5;

  private final List<byte[]> blocks = new ArrayList<>();
  private byte[] block = {};
  private int used;
  private long size;

  long size() {
    return size;
  }

  private void add(int value) {
    if (used == block.length) {
      block = new byte[BLOCK_BYTES];
      blocks.add(block);
      used = 0;
    }
    block[used++] = (byte) value;
    size++;
  }

  /** Adds seven bits a byte, lowest first. A ninth byte takes eight. */
  Bytes number(long value) {
    long rest = value;
    for (int i = 0; i < 8 && (rest & ~0x7fL) != 0; i++) {
      add((int) (rest | 0x80));
      rest >>>= 7;
    }
    add((int) rest);
    return this;
  }

  Bytes text(String text) {
    byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
    number(UTF_8_STRING).number(encoded.length);
    for (byte each : encoded) {
      add(each);
    }
    return this;
  }

  /** Adds an event whose type and fields are all numbers. */
  void event(long... numbers) {
    int sizeBytes = 1;
    for (long number : numbers) {
      sizeBytes += Math.min(9, (Long.SIZE - Long.numberOfLeadingZeros(number | 1) + 6) / 7);
    }
    number(sizeBytes);
    for (long number : numbers) {
      number(number);
    }
  }

  void writeTo(OutputStream out) throws IOException {
    for (int i = 0; i < blocks.size(); i++) {
      out.write(blocks.get(i), 0, i == blocks.size() - 1 ? used : BLOCK_BYTES);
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
      part.writeTo(out);
    }
  }
}
