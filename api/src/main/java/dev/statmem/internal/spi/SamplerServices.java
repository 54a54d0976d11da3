package dev.statmem.internal.spi;

import dev.statmem.Profile;
import java.time.Duration;

/** What the real sampler offers our other modules, beyond {@code Sampler}. */
public interface SamplerServices {
  /** Returns an unstarted daemon thread whose allocations are not sampled. */
  Thread newUnsampledThread(String name, Runnable work);

  /**
   * Returns a snapshot in which only what has outlived a collection counts as live. It runs none.
   */
  Profile snapshotAsOfLastCollection();

  /**
   * Returns a snapshot after a full collection, with holders if they are asked for, in about this
   * time at most. It leaves out or cuts short what would take longer, with a note.
   */
  Profile snapshotWithin(Duration limit, boolean findHolders);

  /**
   * Returns the figures for a scrape, without a snapshot or a collection.
   *
   * @param judges whether to have the verdict worked out anew, in the background, for a later call
   */
  Metrics metrics(boolean judges);

  /** Ends the event log, if there is one, and leaves the sampler running. */
  void endLog();
}
