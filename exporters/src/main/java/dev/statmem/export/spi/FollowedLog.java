package dev.statmem.export.spi;

import dev.statmem.Profile;
import dev.statmem.export.common.FileErrors;
import dev.statmem.ledger.log.LogFollower;
import java.io.IOException;
import java.nio.file.Path;

/** An event log that its program may still be writing. One thread uses it. */
public final class FollowedLog {
  private final Path file;
  private final LogFollower follower;

  public FollowedLog(Path file) {
    this.file = file;
    this.follower = new LogFollower(file);
  }

  /**
   * Reads what is new, and returns whether there was anything.
   *
   * @throws IOException naming the file and the cause
   */
  public boolean poll() throws IOException {
    try {
      return follower.poll();
    } catch (IOException e) {
      throw String.valueOf(e.getMessage()).startsWith(file + " is ")
          ? e
          : FileErrors.reading(file, e);
    }
  }

  /** Returns whether the log has ended, or is damaged. */
  public boolean isOver() {
    return follower.ended() || follower.damage() != null;
  }

  /** Returns the profile so far, once {@link #poll} has returned true. */
  public Profile profile() {
    return follower.profile();
  }
}
