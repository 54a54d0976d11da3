package dev.statmem.sampler.watch;

/**
 * Says when the watch looks next, and keeps it within its budget. It has no clock of its own, and
 * belongs to the watch's thread.
 */
final class Schedule {
  /** What the last look found. */
  enum Found {
    NO_VERDICT,
    /** A leak that the next look may confirm. */
    NEW_LEAK,
    LEAK,
    NO_LEAK
  }

  private static final long SECOND = 1_000_000_000;

  /** The period at the start, and whenever the heap rises. */
  static final long PERIOD_NANOS = 2 * SECOND;

  /** What the program gets between two looks at a heap that will be full in a few such steps. */
  private static final long HURRIED_NANOS = SECOND / 4;

  private static final int STEPS_TO_FULL = 8;
  private static final long LONGEST_PERIOD_NANOS = 600 * SECOND;
  private static final int PERIODS_PER_AGE = 8;

  /** The CPU time that is there at the start. No more than that is ever saved up. */
  static final long ALLOWANCE_NANOS = 10 * SECOND;

  /** Short of 1%, since a round also causes work that we can't time. */
  private static final double CPU_SHARE = 0.008;

  /** A level heap gets this much of that, and the rest is saved for a rise. */
  private static final double LEVEL_SHARE = 0.25;

  /** A rise of eight samples at the default interval is worth a look. */
  private static final double LEAST_RISE_BYTES = 4 << 20;

  private final double cpuPerNano;
  private double savedNanos = ALLOWANCE_NANOS;
  private long lastNanos;
  private long lastCostNanos;
  private double liveBytes;
  private double riseBytes = LEAST_RISE_BYTES;

  Schedule(int processors) {
    cpuPerNano = CPU_SHARE * processors;
  }

  /**
   * Returns the period if a look is due, and else 0.
   *
   * @param likelyBytes the bytes that are likely to be live now
   * @param roomBytes what the last collection left free
   */
  long dueNanos(long nowNanos, double likelyBytes, double roomBytes, Found found) {
    double risenBytes = likelyBytes - liveBytes;
    long periodNanos;
    if (risenBytes > Math.max(riseBytes, roomBytes / STEPS_TO_FULL)) {
      periodNanos = Math.min(PERIOD_NANOS, HURRIED_NANOS + lastCostNanos);
    } else if (found == Found.NEW_LEAK || (risenBytes > riseBytes && found != Found.LEAK)) {
      periodNanos = PERIOD_NANOS;
    } else {
      long byAgeNanos = Math.min(LONGEST_PERIOD_NANOS, nowNanos / PERIODS_PER_AGE);
      long byCostNanos =
          found == Found.NO_LEAK ? (long) (lastCostNanos / (LEVEL_SHARE * cpuPerNano)) : 0;
      periodNanos = Math.max(PERIOD_NANOS, Math.max(byAgeNanos, byCostNanos));
    }
    return nowNanos - lastNanos >= periodNanos && canPay(nowNanos) ? periodNanos : 0;
  }

  /** Returns whether more is saved than a verdict would need. */
  boolean canSpare(long nowNanos) {
    return savedAt(nowNanos) > ALLOWANCE_NANOS / 2.0;
  }

  boolean canPay(long nowNanos) {
    return savedAt(nowNanos) > 0;
  }

  /**
   * Notes a look, by the time at which it began.
   *
   * @param likelyBytes what was thought to be live before it, and {@code foundBytes} what was
   */
  void looked(long nowNanos, long costNanos, double likelyBytes, double foundBytes) {
    savedNanos = savedAt(nowNanos) - costNanos;
    lastNanos = nowNanos;
    lastCostNanos = costNanos;
    liveBytes = foundBytes;
    // A program that promotes garbage must rise by more than that to bring a look forward.
    riseBytes = Math.max(LEAST_RISE_BYTES, Math.max(2 * (likelyBytes - foundBytes), riseBytes / 2));
  }

  /** Notes work between two looks. */
  void spent(long costNanos) {
    savedNanos -= costNanos;
  }

  private double savedAt(long nowNanos) {
    return Math.min(ALLOWANCE_NANOS, savedNanos + cpuPerNano * (nowNanos - lastNanos));
  }
}
