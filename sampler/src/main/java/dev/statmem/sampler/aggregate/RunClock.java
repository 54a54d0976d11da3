package dev.statmem.sampler.aggregate;

import java.time.Instant;

/** The time since a run's start, by the monotonic clock. */
final class RunClock {
  private final Instant start = Instant.now();
  private final long startNanoTime = System.nanoTime();

  long startEpochMillis() {
    return start.toEpochMilli();
  }

  long timeNanos() {
    return System.nanoTime() - startNanoTime;
  }

  long epochNanos(long nanoTime) {
    return start.getEpochSecond() * 1_000_000_000 + start.getNano() + (nanoTime - startNanoTime);
  }
}
