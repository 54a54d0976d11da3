package dev.statmem.ledger.log;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;

/** Packs plain values into checksummed records. One thread owns it. */
final class RecordBuffer {
  /** Small, since damage costs a reader the whole record. */
  private static final int FULL_BYTES = 4096;

  private final List<byte[]> sealed = new ArrayList<>();
  private byte[] bytes = new byte[2 * FULL_BYTES];
  private int length = LogFormat.RECORD_HEAD_BYTES;

  /** Starts an event. No event is split between records. */
  void begin(int tag) {
    if (length >= FULL_BYTES) {
      seal();
    }
    number(tag);
  }

  boolean isEmpty() {
    return sealed.isEmpty() && length == LogFormat.RECORD_HEAD_BYTES;
  }

  /** Ends the open record, if it holds anything. */
  void seal() {
    int eventBytes = length - LogFormat.RECORD_HEAD_BYTES;
    if (eventBytes > 0) {
      CRC32 checksum = new CRC32();
      checksum.update(bytes, LogFormat.RECORD_HEAD_BYTES, eventBytes);
      ByteBuffer.wrap(bytes).putInt(eventBytes).putInt((int) checksum.getValue());
      sealed.add(Arrays.copyOf(bytes, length));
      length = LogFormat.RECORD_HEAD_BYTES;
    }
  }

  /** Returns the records written since the last call. */
  List<byte[]> take() {
    seal();
    List<byte[]> taken = List.copyOf(sealed);
    sealed.clear();
    return taken;
  }

  void number(long value) {
    long rest = value;
    while ((rest & ~0x7FL) != 0) {
      put((int) rest | 0x80);
      rest >>>= 7;
    }
    put((int) rest);
  }

  void flag(boolean value) {
    put(value ? 1 : 0);
  }

  void real(double value) {
    long bits = Double.doubleToLongBits(value);
    for (int shift = Long.SIZE - Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
      put((int) (bits >>> shift));
    }
  }

  /** Writes UTF-16 units, since UTF-8 would lose a lone surrogate. */
  void text(String value) {
    number(value.length());
    for (int i = 0; i < value.length(); i++) {
      number(value.charAt(i));
    }
  }

  private void put(int lowByte) {
    if (length == bytes.length) {
      if (length >= LogFormat.MAX_RECORD_BYTES) {
        throw new IllegalStateException("an event takes more than " + length + " bytes");
      }
      bytes = Arrays.copyOf(bytes, 2 * length);
    }
    bytes[length++] = (byte) lowByte;
  }
}
