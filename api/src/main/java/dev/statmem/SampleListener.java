package dev.statmem;

import org.jspecify.annotations.Nullable;

/**
 * Hears of each sample's life. Calls come one at a time, in order, on a thread that serves only
 * this listener, some time after the event. What that thread allocates is not sampled.
 *
 * <p>A listener may throw, block, allocate and call the sampler.
 *
 * @param <T> the listener's own state for one sample
 */
public interface SampleListener<T> {
  /** Returns the state to hand to this sample's later calls, or null to hear no more of it. */
  @Nullable T onAllocation(Sample sample);

  /** The sample outlived its first collection. */
  default void onSurvival(T state) {}

  /** The object was collected, or the resource released. */
  default void onDeath(T state) {}

  /**
   * The sample is no longer followed, because of a cap or a close. Each state gets exactly one call
   * of this or {@link #onDeath}.
   */
  default void onAbandoned(T state) {}
}
