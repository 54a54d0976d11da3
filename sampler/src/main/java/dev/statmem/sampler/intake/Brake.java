package dev.statmem.sampler.intake;

import dev.statmem.sampler.shim.Naps;
import dev.statmem.sampler.shim.Shim;

/**
 * Holds back the threads that allocate, so that a last profile can be written before they have
 * filled the heap. A held thread may own a lock that the writer needs, so no wait is long, and the
 * brake lets go by itself. Without the shim it does nothing.
 */
public final class Brake {
  private static final long MAX_ENGAGED_NANOS = 5_000_000_000L;
  private static final long MAX_HOLD_NANOS = 2_500_000_000L;

  /** That is 200 KB a second for each thread. */
  private static final double NANOS_PER_BYTE = 5_000;

  private static final int NAP_NANOS = 10_000_000;

  // The aggregator or the heap's watch writes these, the time first.
  private volatile long untilNanos;
  private volatile boolean engaged;

  /** Links the native method, which must not happen inside a callback. */
  public static void rehearse() {
    if (Shim.isLoaded()) {
      Naps.take(0);
    }
  }

  /** Engages it for some seconds from now. */
  public void engage() {
    untilNanos = System.nanoTime() + MAX_ENGAGED_NANOS;
    engaged = Shim.isLoaded();
  }

  public void release() {
    engaged = false;
  }

  public boolean isEngaged() {
    return engaged;
  }

  /** Waits if it is engaged, for longer the more bytes the thread's sample stands for. */
  void pass(double estimatedBytes) {
    long endNanos =
        System.nanoTime() + Math.min(MAX_HOLD_NANOS, (long) (estimatedBytes * NANOS_PER_BYTE));
    while (engaged) {
      long now = System.nanoTime();
      long leftNanos = Math.min(endNanos - now, untilNanos - now);
      if (leftNanos <= 0) {
        return;
      }
      Naps.take((int) Math.min(NAP_NANOS, leftNanos));
    }
  }
}
