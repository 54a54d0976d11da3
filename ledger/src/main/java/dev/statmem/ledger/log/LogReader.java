package dev.statmem.ledger.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.statmem.Profile;
import java.io.BufferedInputStream;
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
   * @throws IOException naming the file, if it can't be read, not even its start is whole, or it
   *     holds a second log
   */
  public static Profile read(Path file) throws IOException {
    LogFollower follower = new LogFollower(file);
    try (InputStream in = Files.newInputStream(file)) {
      if (!follower.poll(in)) {
        throw new IOException(file + " is truncated before the end of its first record.");
      }
    }
    refuseJoinedLogs(file, follower.offsetBytes());
    return follower.profile();
  }

  /** Looks for the first bytes of another log in what the replay has left unread. */
  private static void refuseJoinedLogs(Path file, long fromBytes) throws IOException {
    if (!Files.isRegularFile(file) || Files.size(file) <= fromBytes) {
      return;
    }
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
      in.skipNBytes(fromBytes);
      int matched = 0;
      long atBytes = fromBytes;
      for (int next = in.read(); next >= 0; next = in.read()) {
        atBytes++;
        // The first of those bytes comes only once in them.
        matched =
            next == LogFormat.MAGIC.charAt(0)
                ? 1
                : next == LogFormat.MAGIC.charAt(matched) ? matched + 1 : 0;
        if (matched == LogFormat.MAGIC.length()) {
          throw new IOException(
              file
                  + " is two event logs joined into one file: a second begins at byte "
                  + (atBytes - matched)
                  + ". Split it there, and name both files to report, which sums them.");
        }
      }
    }
  }

  static boolean startsLikeLog(byte[] head) {
    int length = Math.min(head.length, LogFormat.MAGIC.length());
    return LogFormat.MAGIC.startsWith(new String(head, 0, length, ISO_8859_1));
  }
}
