package dev.statmem.export.http;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.function.LongSupplier;

/** Rations one kind of pause that requests may force: a few at once, and then one in a period. */
final class PauseAllowance {
  private final String parameter;
  private final int burst;
  private final long periodNanos;
  private final LongSupplier nanoClock;

  // Guarded by this. The time by which all pauses so far are paid for.
  private long paidNanos;

  private PauseAllowance(String parameter, int burst, int periodSeconds, LongSupplier nanoClock) {
    this.parameter = parameter;
    this.burst = burst;
    this.periodNanos = SECONDS.toNanos(periodSeconds);
    this.nanoClock = nanoClock;
    paidNanos = nanoClock.getAsLong();
  }

  static PauseAllowance ofCollections(LongSupplier nanoClock) {
    return new PauseAllowance("gc=1", /* burst= */ 4, /* periodSeconds= */ 10, nanoClock);
  }

  static PauseAllowance ofSearches(LongSupplier nanoClock) {
    return new PauseAllowance("holders=1", /* burst= */ 2, /* periodSeconds= */ 60, nanoClock);
  }

  synchronized void take(int pauses) throws Refusal {
    long now = nanoClock.getAsLong();
    long owedNanos = Math.max(0, paidNanos - now) + pauses * periodNanos;
    long excessNanos = owedNanos - burst * periodNanos;
    if (excessNanos > 0) {
      throw Refusal.tryLater(
          429,
          parameter + " pauses the program, and has been used too often.",
          NANOSECONDS.toSeconds(excessNanos - 1) + 1);
    }
    paidNanos = now + owedNanos;
  }

  /** Makes a long pause wait for nine times its length, so that it takes a tenth of the time. */
  synchronized void charge(long pauseNanos) {
    paidNanos += Math.max(0, 10 * pauseNanos - periodNanos);
  }
}
