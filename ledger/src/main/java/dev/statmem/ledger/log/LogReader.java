package dev.statmem.ledger.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.statmem.Profile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Replays an event log, in time that is linear in its length and memory that doesn't grow with it.
 */
public final class LogReader {
  private LogReader() {}

  /** Returns whether a file that starts with these bytes, eight or more, is an event log. */
  public static boolean isLog(byte[] head) {
    return head.length >= LogFormat.MAGIC.length() && startsLikeLog(head);
  }

  /**
   * Returns the profile of what is whole. If the log is damaged or has no end record, a note in the
   * profile's health says "truncated", and at which byte.
   *
   * @throws IOException naming the file, if it can't be read or not even its start is whole
   */
  public static Profile read(Path file) throws IOException {
    LogFollower follower = new LogFollower(file);
    try (InputStream in = Files.newInputStream(file)) {
      if (!follower.poll(in)) {
        throw new IOException(file + " is truncated before the end of its first record.");
      }
    }
    return follower.profile();
  }

  static boolean startsLikeLog(byte[] head) {
    int length = Math.min(head.length, LogFormat.MAGIC.length());
    return LogFormat.MAGIC.startsWith(new String(head, 0, length, ISO_8859_1));
  }
}
