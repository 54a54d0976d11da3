package dev.statmem.internal.spi;

import dev.statmem.Profile;

/** What the real sampler offers our other modules, beyond {@code Sampler}. */
public interface SamplerServices {
  /** Returns an unstarted daemon thread whose allocations are not sampled. */
  Thread newUnsampledThread(String name, Runnable work);

  /**
   * Returns a snapshot in which only what has outlived a collection counts as live. It runs none.
   */
  Profile snapshotAsOfLastCollection();
}
