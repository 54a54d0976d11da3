package dev.statmem.ledger.log;

import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.internal.model.Counter;
import dev.statmem.ledger.compare.HealthBuilder;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * Follows a log while its program appends to it. When the file is replaced, by a checkpoint or by
 * the next run, it starts over with the new one. It holds no file open, and one thread uses it.
 */
public final class LogFollower {
  private static final int HEADER_BYTES = LogFormat.HEADER_BYTES;
  private static final int BUFFER_BYTES = 1 << 16;

  private final Path file;
  private byte[] firstRecord = {};
  private @Nullable Replay replay;
  private int version;
  private long offsetBytes;
  private @Nullable String damage;

  public LogFollower(Path file) {
    this.file = file;
  }

  /**
   * Reads the whole records that are new, and returns whether there were any. A file that is
   * missing or has no whole record yet is not an error: its program may be about to start.
   *
   * @throws IOException if the file can't be read, or is not an event log of a known version
   */
  public boolean poll() throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return poll(in);
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  /** Returns whether the program has closed the log. */
  public boolean ended() {
    return replay != null && replay.ended();
  }

  /** Returns where and why reading has stopped for good, or null if it hasn't. */
  public @Nullable String damage() {
    return damage == null ? null : truncation();
  }

  /** Returns the profile so far, once {@link #poll()} has returned true. */
  public Profile profile() {
    if (replay == null) {
      throw new IllegalStateException("Nothing has been read from " + file + " yet.");
    }
    Profile profile = replay.profile();
    if (!ended()) {
      Health cut = HealthBuilder.from(profile.health()).count(Counter.TRUNCATED_LOGS, 1).build();
      profile = profile.withHealth(cut.withNotes(List.of(truncation())));
    }
    return profile;
  }

  /** Returns where the whole records end. */
  long offsetBytes() {
    return offsetBytes;
  }

  boolean poll(InputStream stream) throws IOException {
    InputStream in = new BufferedInputStream(stream, BUFFER_BYTES);
    byte[] first = readFirstRecord(in);
    if (first == null) {
      return false;
    }
    long readBytes = (long) HEADER_BYTES + LogFormat.RECORD_HEAD_BYTES + first.length;
    Replay current = replay;
    boolean fresh = false;
    if (current == null || !Arrays.equals(first, firstRecord)) {
      current = start(first);
      offsetBytes = readBytes;
      fresh = true;
    }
    long beforeBytes = offsetBytes;
    if (damage == null && skip(in, offsetBytes - readBytes)) {
      readOn(in, current);
    }
    return fresh || offsetBytes > beforeBytes;
  }

  private byte @Nullable [] readFirstRecord(InputStream in) throws IOException {
    byte[] header = in.readNBytes(HEADER_BYTES);
    if (!LogReader.startsLikeLog(header)) {
      throw new IOException(file + " is not a Statmem event log, or its first bytes are damaged.");
    }
    if (header.length < HEADER_BYTES) {
      return null;
    }
    version = Byte.toUnsignedInt(header[HEADER_BYTES - 1]);
    if (version < 1 || version > LogFormat.VERSION) {
      throw new IOException(
          file
              + " is an event log of format version "
              + version
              + ", and this release reads versions 1 to "
              + LogFormat.VERSION
              + "; use a newer Statmem, unless the file is damaged.");
    }
    try {
      return readRecord(in);
    } catch (DamagedLogException e) {
      throw damagedStart(e);
    }
  }

  private Replay start(byte[] first) throws IOException {
    try {
      Replay started = new Replay(first, version);
      replay = started;
      firstRecord = first;
      damage = null;
      return started;
    } catch (DamagedLogException e) {
      throw damagedStart(e);
    }
  }

  private IOException damagedStart(DamagedLogException cause) {
    return new IOException(
        file + " is damaged in its first record (" + cause.getMessage() + "), so nothing is whole.",
        cause);
  }

  private void readOn(InputStream in, Replay current) throws IOException {
    try {
      while (!current.ended()) {
        byte[] events = readRecord(in);
        if (events == null) {
          return;
        }
        current.apply(events);
        offsetBytes += (long) LogFormat.RECORD_HEAD_BYTES + events.length;
      }
    } catch (DamagedLogException e) {
      damage = e.getMessage();
    }
  }

  private String truncation() {
    return "The event log is truncated at byte "
        + offsetBytes
        + ": "
        + (damage == null
            ? "it has no end record, so its program still runs, crashed or could not write"
            : "the record there is damaged (" + damage + ")")
        + ". The figures cover what comes before.";
  }

  private static boolean skip(InputStream in, long countBytes) throws IOException {
    for (long left = countBytes; left > 0; ) {
      long skipped = in.skip(left);
      if (skipped == 0) {
        return false;
      }
      left -= skipped;
    }
    return true;
  }

  /** Returns a record's events, or null if the input ends before they do. */
  private static byte @Nullable [] readRecord(InputStream in)
      throws IOException, DamagedLogException {
    ByteBuffer head = ByteBuffer.wrap(in.readNBytes(LogFormat.RECORD_HEAD_BYTES));
    if (head.remaining() < LogFormat.RECORD_HEAD_BYTES) {
      return null;
    }
    int length = head.getInt();
    if (length <= 0 || length > LogFormat.MAX_RECORD_BYTES) {
      throw new DamagedLogException("its length is impossible");
    }
    // readNBytes allocates as the bytes arrive, not by the length that it is given.
    byte[] events = in.readNBytes(length);
    if (events.length < length) {
      return null;
    }
    CRC32 checksum = new CRC32();
    checksum.update(events);
    if ((int) checksum.getValue() != head.getInt()) {
      throw new DamagedLogException("its checksum is wrong");
    }
    return events;
  }
}
