package dev.statmem.sampler.engine;

/**
 * Picks heap allocations by a Poisson process over each thread's bytes, and offers them to an
 * {@link AllocationSink}. An engine is created paused, is used once, and ignores every {@link
 * OwnThread}.
 */
public interface AllocationEngine {
  /**
   * Sets the interval at which allocations are offered; 0 offers all. Another thread may finish its
   * current gap first, and then offers that allocation with the interval that drew the gap. Calls
   * don't overlap, and are cheap: one comes whenever a finer region opens or closes.
   */
  void setIntervalBytes(long meanBytes);

  /**
   * Makes the current interval hold for this thread's next allocation. Cheap if it does already.
   */
  void primeCurrentThread();

  /** Starts or stops offering. */
  void setEnabled(boolean enabled);

  /** Returns what the engine knows of its own accuracy. Any thread may call it, after close too. */
  EngineReport report();

  /** Stops for good, and gives back whatever the engine took from the JVM. */
  void close();
}
