package dev.statmem.sampler.log;

import dev.statmem.internal.HealthData;
import dev.statmem.internal.Ledger;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/**
 * Writes a ledger's events to a file. After {@link #open}, it belongs to the collector's thread.
 */
public final class EventLog {
  private EventLog() {}

  /**
   * Starts a log of a ledger that is still empty.
   *
   * @throws java.io.UncheckedIOException naming the path, if it can't be created
   */
  public static EventLog open(Path file, long maxBytes, Ledger ledger) {
    throw new IllegalStateException("This build has no event log.");
  }

  /** Comes after each of the collector's rounds, so about every 100 ms or sooner. */
  public void tick(long timeNanos, Supplier<HealthData> health) {}

  /** Returns sentences for the profile's health, such as why the log stopped. */
  public List<String> notes() {
    return List.of();
  }

  /** Ends the log, so that it replays to {@code ledger.snapshot(timeNanos, health)}. */
  public void close(long timeNanos, HealthData health) {}
}
