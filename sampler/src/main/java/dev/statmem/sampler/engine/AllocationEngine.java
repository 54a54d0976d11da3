package dev.statmem.sampler.engine;

/**
 * Picks heap allocations by a Poisson process over each thread's bytes, and offers them to an
 * {@link AllocationSink}. An engine is created paused, is used once, and ignores every {@link
 * OwnThread}.
 */
public interface AllocationEngine {
  /**
   * Returns whether such a thread's gaps may be drawn by other threads. If not, it draws each at
   * {@link AllocationSink#nextIntervalBytes}, and its regions cost other threads nothing.
   */
  boolean sharesGaps(boolean virtualThread);

  /**
   * Sets the interval for gaps that are shared, or drawn before the sink can be asked; 0 offers
   * all. A thread finishes its current gap first, and offers that allocation with the interval that
   * drew the gap. Calls don't overlap, and are cheap.
   */
  void setIntervalBytes(long meanBytes);

  /** Makes this thread's interval hold for its next allocation. Cheap if it does already. */
  void primeCurrentThread();

  /** Starts or stops offering. */
  void setEnabled(boolean enabled);

  /** Returns what the engine knows of its own accuracy. Any thread may call it, after close too. */
  EngineReport report();

  /** Returns {@link EngineReport#biasAllowance} alone, without waiting for anything. */
  default double biasAllowance() {
    return 0;
  }

  /** Stops for good, and gives back whatever the engine took from the JVM. */
  void close();
}
