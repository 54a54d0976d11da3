package dev.statmem.sampler.aggregate;

import dev.statmem.internal.model.Resident;
import dev.statmem.sampler.host.ResidentGauge;

/**
 * Says when the timeline needs a point that no collection has made. Memory outside the heap can be
 * lost for hours between two collections. It belongs to the aggregator.
 */
public final class Ticks {
  // The gap grows with the run's age, since old points are merged away anyway.
  private static final long LEAST_GAP_NANOS = 1_000_000_000;
  private static final long MOST_GAP_NANOS = 60_000_000_000L;
  private static final int GAPS_PER_AGE = 50;

  private final ResidentGauge gauge;
  private long dueNanos = LEAST_GAP_NANOS;

  public Ticks(ResidentGauge gauge) {
    this.gauge = gauge;
  }

  boolean isDue(long timeNanos) {
    return timeNanos >= dueNanos && gauge.latest().wasRead();
  }

  /** Notes a point of any sort, and returns its resident size. */
  Resident point(long timeNanos) {
    long gapNanos = Math.max(LEAST_GAP_NANOS, Math.min(MOST_GAP_NANOS, timeNanos / GAPS_PER_AGE));
    dueNanos = Math.max(dueNanos, timeNanos + gapNanos);
    return gauge.latest();
  }
}
