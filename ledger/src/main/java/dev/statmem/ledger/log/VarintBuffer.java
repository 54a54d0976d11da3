package dev.statmem.ledger.log;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Bytes in the making, for the formats that write numbers as varints: the event log, pprof and JFR.
 * It grows by small blocks, so a large export needs no large array of the host's heap. One thread
 * owns it.
 */
public class VarintBuffer {
  private static final int BLOCK_BYTES = 1 << 13;

  private final List<byte[]> blocks = new ArrayList<>();
  private byte[] block = {};
  private long size;

  protected VarintBuffer() {}

  public final long size() {
    return size;
  }

  /** Adds the lowest byte of a value. All that is added comes through here. */
  protected void put(int value) {
    int at = (int) size & (BLOCK_BYTES - 1);
    if (at == 0) {
      int index = (int) (size / BLOCK_BYTES);
      if (index == blocks.size()) {
        blocks.add(new byte[BLOCK_BYTES]);
      }
      block = blocks.get(index);
    }
    block[at] = (byte) value;
    size++;
  }

  /** Adds seven bits a byte, lowest first. */
  public final void varint(long value) {
    long rest = value;
    while ((rest & ~0x7FL) != 0) {
      put((int) rest | 0x80);
      rest >>>= 7;
    }
    put((int) rest);
  }

  /** Adds a length, and then that many bytes. */
  protected final void delimited(byte[] content) {
    varint(content.length);
    for (byte each : content) {
      put(each);
    }
  }

  protected final byte get(long index) {
    return blocks.get((int) (index / BLOCK_BYTES))[(int) index & (BLOCK_BYTES - 1)];
  }

  /** Empties the buffer, and keeps its blocks for reuse. */
  protected final void clear() {
    size = 0;
  }

  /** Moves the bytes so far to a stream. */
  public final void drainTo(OutputStream out) throws IOException {
    for (long at = 0; at < size; at += BLOCK_BYTES) {
      out.write(blocks.get((int) (at / BLOCK_BYTES)), 0, (int) Math.min(BLOCK_BYTES, size - at));
    }
    clear();
  }
}
