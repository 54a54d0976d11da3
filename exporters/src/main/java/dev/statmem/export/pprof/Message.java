package dev.statmem.export.pprof;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** A protocol buffer message in the making, with the two wire types that pprof uses. */
final class Message {
  private static final int VARINT = 0;
  private static final int LENGTH_DELIMITED = 2;
  private static final int MAX_VARINT_BYTES = 10;

  private byte[] bytes = new byte[64];
  private int size;

  /** Adds an integer field, unless it is 0, which is what a missing field means. */
  Message number(int field, long value) {
    return value == 0 ? this : varint(field << 3 | VARINT).varint(value);
  }

  /** Adds a string field. It is valid UTF-8: a lone surrogate becomes a question mark. */
  Message string(int field, String value) {
    byte[] utf8 = value.getBytes(UTF_8);
    return delimited(field, utf8, utf8.length);
  }

  /** Moves a nested message or a packed list into a field, and leaves it empty for reuse. */
  Message take(int field, Message nested) {
    delimited(field, nested.bytes, nested.size);
    nested.size = 0;
    return this;
  }

  /** Adds a number with no field, as an element of a packed list. */
  Message varint(long value) {
    reserve(MAX_VARINT_BYTES);
    long rest = value;
    while ((rest & ~0x7fL) != 0) {
      bytes[size++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    bytes[size++] = (byte) rest;
    return this;
  }

  int sizeBytes() {
    return size;
  }

  /** Moves the fields so far to a stream. */
  void drainTo(OutputStream out) throws IOException {
    out.write(bytes, 0, size);
    size = 0;
  }

  private Message delimited(int field, byte[] content, int length) {
    varint(field << 3 | LENGTH_DELIMITED).varint(length);
    reserve(length);
    System.arraycopy(content, 0, bytes, size, length);
    size += length;
    return this;
  }

  private void reserve(int more) {
    if (size + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * (size + more));
    }
  }
}
