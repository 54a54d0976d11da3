package dev.statmem.sampler.intake.rate;

/**
 * Finds the interval that keeps samples within a budget per second.
 *
 * <p>It keeps a decaying sum of allocated bytes, and every sample adds to it at once. So in a burst
 * the interval rises with each sample, without waiting for a timer. An allocation's interval
 * depends only on what came before it, which keeps estimates unbiased.
 */
public final class SampleBudget {
  /** Aims below the budget, to leave room for noise and for the start of a burst. */
  private static final double TARGET_SHARE = 0.8;

  private static final double SHORTEST_MEMORY_SECONDS = 0.03;
  private static final double FEWEST_REMEMBERED_SAMPLES = 4;

  private final double memoryNanos;
  private final double rememberedSamples;

  // Any thread writes these. A lost update only nudges the next interval; it biases nothing.
  private volatile double recentBytes;
  private volatile long updatedNanos;

  public SampleBudget(int maxSamplesPerSecond, long nowNanos) {
    double perSecond = TARGET_SHARE * maxSamplesPerSecond;
    double memorySeconds = Math.max(SHORTEST_MEMORY_SECONDS, FEWEST_REMEMBERED_SAMPLES / perSecond);
    this.memoryNanos = memorySeconds * 1e9;
    this.rememberedSamples = memorySeconds * perSecond;
    this.updatedNanos = nowNanos;
  }

  /** Adds what a sample stands for; 0 just lets time pass. It is safe inside a callback. */
  public void add(double estimatedBytes, long nowNanos) {
    long elapsedNanos = Math.max(0, nowNanos - updatedNanos);
    updatedNanos = nowNanos;
    double remembered = recentBytes * Math.exp(-elapsedNanos / memoryNanos);
    recentBytes = remembered + estimatedBytes;
  }

  public long intervalBytes() {
    return (long) (recentBytes / rememberedSamples);
  }
}
