package dev.statmem.sampler.aggregate;

import dev.statmem.ledger.Ledger;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;

/** A run's id, and the time since its start by the monotonic clock. */
public final class RunClock {
  private final Instant start = Instant.now();
  private final long startNanoTime = System.nanoTime();

  private final String runId =
      Long.toHexString(ThreadLocalRandom.current().nextLong() | Long.MIN_VALUE);

  /** Returns an empty ledger of this run. */
  public Ledger newLedger() {
    return new Ledger(runId, startEpochMillis());
  }

  private long startEpochMillis() {
    return start.toEpochMilli();
  }

  public long timeNanos() {
    return timeNanosAt(System.nanoTime());
  }

  long timeNanosAt(long nanoTime) {
    return nanoTime - startNanoTime;
  }

  public long epochNanos(long nanoTime) {
    return start.getEpochSecond() * 1_000_000_000 + start.getNano() + (nanoTime - startNanoTime);
  }
}
