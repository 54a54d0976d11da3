package dev.statmem.ledger.log;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;

/** Packs plain values into checksummed records. One thread owns it. */
final class RecordBuffer extends VarintBuffer {
  /** Small, since damage costs a reader the whole record. */
  private static final int FULL_BYTES = 4096 - LogFormat.RECORD_HEAD_BYTES;

  private final List<byte[]> sealed = new ArrayList<>();

  /** Starts an event. No event is split between records. */
  void begin(int tag) {
    if (size() >= FULL_BYTES) {
      seal();
    }
    number(tag);
  }

  boolean isEmpty() {
    return sealed.isEmpty() && size() == 0;
  }

  /** Ends the open record, if it holds anything. */
  void seal() {
    int eventBytes = (int) size();
    if (eventBytes > 0) {
      byte[] bytes = new byte[LogFormat.RECORD_HEAD_BYTES + eventBytes];
      for (int i = 0; i < eventBytes; i++) {
        bytes[LogFormat.RECORD_HEAD_BYTES + i] = get(i);
      }
      CRC32 checksum = new CRC32();
      checksum.update(bytes, LogFormat.RECORD_HEAD_BYTES, eventBytes);
      ByteBuffer.wrap(bytes).putInt(eventBytes).putInt((int) checksum.getValue());
      sealed.add(bytes);
      clear();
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
    varint(value);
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

  @Override
  protected void put(int value) {
    if (size() >= LogFormat.MAX_RECORD_BYTES - LogFormat.RECORD_HEAD_BYTES) {
      throw new IllegalStateException(
          "an event takes more than " + LogFormat.MAX_RECORD_BYTES + " bytes");
    }
    super.put(value);
  }
}
