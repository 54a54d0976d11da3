package dev.statmem.sampler.jvmti;

import dev.statmem.sampler.engine.AllocationSink;
import dev.statmem.sampler.jvm.AllocationCounters;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The Java side of {@code sampling.c}. */
final class NativeSampler {
  static final long PAUSED = -1;

  /** What {@link #readStatistics} fills in, in order. */
  enum Statistic {
    EVENTS,
    FINE_EVENTS,
    FAILURES,
    SKIPPED_CLONES,
    JUNK_BYTES,
    JVM_INTERVAL_BYTES,
    SUSPECT_BYTES,
    SCATTERED_THREADS
  }

  /** Where events go, and the sorted ids of threads that had hardly allocated before the start. */
  @SuppressWarnings("ArrayRecordComponent")
  record Target(AllocationSink sink, long[] quietThreadIds) {}

  // Written by the engine at start and close; read by every callback.
  static volatile @Nullable Target target;

  private NativeSampler() {}

  /** Returns a JVMTI error code, or 0 once events flow, paused. */
  static native int start(long maxTlabBytes, boolean skipClones, long seed);

  static native void stop();

  static native void setWantedInterval(long meanBytes);

  static native void prime(Thread current);

  static native void readStatistics(long[] into);

  /**
   * Called by the shim for each event that it keeps.
   *
   * @param firstOfThreadId 0, or the id of an older thread at its first event. Since JDK 25 that
   *     gap includes what the thread allocated before the start, which must not be counted.
   */
  static void onSample(
      Object object, Class<?> type, long sizeBytes, long intervalBytes, long firstOfThreadId) {
    Target current = target;
    if (current != null
        && (firstOfThreadId == 0 || isAmong(current.quietThreadIds, firstOfThreadId))) {
      current.sink.offer(object, type, sizeBytes, intervalBytes);
    }
  }

  static boolean isAmong(long[] sortedIds, long id) {
    return Arrays.binarySearch(sortedIds, id) >= 0;
  }

  /** Called by the shim. */
  static long allocatedBytes() {
    return AllocationCounters.currentThreadBytes();
  }
}
