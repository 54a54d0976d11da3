package dev.statmem.sampler.watch;

/**
 * Brings a round forward while the heap climbs to a new high, so that the peak is seen before it is
 * let go. It has no clock of its own, and belongs to the watch's thread.
 */
final class Climb {
  /** Nobody sizes a heap by less. */
  private static final double LEAST_BYTES = 32 << 20;

  // A high is worth a round at once if it is far above the peak, and else once it is level.
  private static final double FAR = 1.25;
  private static final double NEAR = 1 + 1.0 / 32;

  private static final long GAP_NANOS = 250_000_000;

  /** A gap is longer by this many times the CPU time of a round. */
  private static final int GAPS_PER_COST = 2;

  private static final int MOST_DOUBLINGS = 12;

  private long lastNanos;
  private long lastCostNanos;
  private int misses;
  private double steppedBytes;
  private long steppedNanos;

  static boolean isNewHigh(double bytes, double earlierBytes) {
    return bytes > NEAR * earlierBytes;
  }

  /** Takes the sampled heap that is likely to be live now, and the most that has been seen. */
  boolean isDue(long nowNanos, double likelyBytes, double peakBytes) {
    if (isNewHigh(likelyBytes, steppedBytes) || likelyBytes < steppedBytes) {
      steppedBytes = likelyBytes;
      steppedNanos = nowNanos;
    }
    boolean level = nowNanos - steppedNanos >= GAP_NANOS;
    // The first miss is the garbage of a phase that has ended. More mean that garbage keeps coming.
    long gapNanos = (GAP_NANOS + GAPS_PER_COST * lastCostNanos) << Math.max(0, misses - 1);
    return likelyBytes > Math.max(LEAST_BYTES, (level ? NEAR : FAR) * peakBytes)
        && nowNanos - lastNanos >= gapNanos;
  }

  /** Notes any round, by the time at which it began. */
  void looked(long nowNanos, long costNanos) {
    lastNanos = nowNanos;
    lastCostNanos = costNanos;
  }

  /** Notes what a round that it had asked for has done to the peak. */
  void found(double peakBeforeBytes, double peakBytes) {
    misses = isNewHigh(peakBytes, peakBeforeBytes) ? 0 : Math.min(MOST_DOUBLINGS, misses + 1);
  }
}
