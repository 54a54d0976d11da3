package dev.statmem.sampler.engine;

import org.jspecify.annotations.Nullable;

/** The one door by which engines hand in allocations. */
public interface AllocationSink {
  /** In place of a stack, from an engine that leaves the walk to the sink. */
  long NOT_WALKED = -1;

  /**
   * Takes an allocation that the engine picked with {@code Poisson.chance(sizeBytes,
   * intervalBytes)}. It runs on the allocating thread, takes no lock, loads no class, and never
   * looks at the object.
   *
   * <p>It allocates, so the engine must not re-enter it on the same thread. It may throw {@link
   * StackOverflowError} or {@link OutOfMemoryError}, which the engine must swallow and count.
   * Stacks lose their leading frames in {@code dev.statmem.sampler.*} and {@code
   * java.lang.Statmem*}.
   *
   * @param object null for a value object, which has no identity to follow
   * @param stack what the shim has made of the machine frames
   */
  void offer(
      @Nullable Object object, Class<?> type, long sizeBytes, long intervalBytes, long stack);

  /**
   * Returns the interval at which the current thread should draw its next gap: at most 4 MiB, and 0
   * for every allocation. It allocates nothing, and keeps the rules of {@link #offer}.
   */
  long nextIntervalBytes();
}
