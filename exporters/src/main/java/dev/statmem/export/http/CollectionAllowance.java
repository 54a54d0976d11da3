package dev.statmem.export.http;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.function.LongSupplier;

/** Rations the full collections that requests may force: a few at once, then one in ten seconds. */
final class CollectionAllowance {
  private static final int BURST = 4;
  private static final long PERIOD_NANOS = SECONDS.toNanos(10);

  private final LongSupplier nanoClock;

  // Guarded by this. The time by which all collections so far are paid for.
  private long paidNanos;

  CollectionAllowance(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
    paidNanos = nanoClock.getAsLong();
  }

  synchronized void take(int collections) throws Refusal {
    long now = nanoClock.getAsLong();
    long owedNanos = Math.max(0, paidNanos - now) + collections * PERIOD_NANOS;
    long excessNanos = owedNanos - BURST * PERIOD_NANOS;
    if (excessNanos > 0) {
      throw Refusal.tryLater(
          429,
          "gc=1 pauses the program, and has been used too often.",
          NANOSECONDS.toSeconds(excessNanos - 1) + 1);
    }
    paidNanos = now + owedNanos;
  }
}
