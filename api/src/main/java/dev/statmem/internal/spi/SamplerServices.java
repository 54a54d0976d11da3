package dev.statmem.internal.spi;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Usage;
import dev.statmem.internal.model.TimelineData;
import java.util.Objects;

/** What the real sampler offers our other modules, beyond {@code Sampler}. */
public interface SamplerServices extends Sampler {
  /** The label of marks that a timer makes. Growth between those is given per minute. */
  String TIMER_LABEL = TimelineData.TIMER_LABEL;

  /**
   * Returns the services of a sampler.
   *
   * @throws IllegalArgumentException if the sampler is not one of Statmem's own
   */
  static SamplerServices of(Sampler sampler) {
    if (Objects.requireNonNull(sampler, "sampler is null; pass Statmem.start()")
        instanceof SamplerServices services) {
      return services;
    }
    throw new IllegalArgumentException("Pass a sampler from Statmem.start or Statmem.current.");
  }

  /** Returns an unstarted daemon thread whose allocations are not sampled. */
  Thread newUnsampledThread(String name, Runnable work);

  /** Returns a snapshot. It never throws. */
  Profile snapshot(SnapshotRequest request);

  /** Returns the heap totals as of the last collection, without copying any site. */
  Usage totalsAsOfLastCollection();

  /** Tells a listener when the verdict has news, for as long as the sampler runs. */
  void whenVerdictChanges(VerdictListener listener);

  /** Says when the leak watch searches for a leak's holders. By default that is if it is brief. */
  void setWatchSearches(SnapshotRequest.Holders when);

  /**
   * Returns the figures for a scrape, without a snapshot or a collection.
   *
   * @param judges whether to have the verdict worked out anew, in the background, for a later call
   */
  Metrics metrics(boolean judges);

  /** Adds or removes a pacer, and returns false if the sampler doesn't answer. */
  boolean setPacing(Pacer pacer, boolean on);

  /** Notes that the JVM has begun to exit. A leak that stops for that has not levelled off. */
  void noteExit();
}
