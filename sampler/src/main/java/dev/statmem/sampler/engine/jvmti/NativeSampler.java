package dev.statmem.sampler.engine.jvmti;

import dev.statmem.sampler.jvm.AllocationCounters;
import dev.statmem.sampler.jvm.Threads;
import org.jspecify.annotations.Nullable;

/** The Java side of {@code sampling.c}. */
final class NativeSampler {
  static final long PAUSED = -1;

  /** The JVM's default interval. It drew the gap of any thread that is older than the engine. */
  static final int DEFAULT_INTERVAL_BYTES = 512 << 10;

  /** What {@link #count} counts, in the shim's order. */
  enum Statistic {
    EVENTS,
    AIMED,
    LATE,
    FAILURES,
    SKIPPED_CLONES,
    JUNK_BYTES,
    THREAD_STARTS
  }

  // Written by the engine at start and close; read by every callback.
  static volatile @Nullable JvmtiEngine engine;

  private NativeSampler() {}

  /**
   * Returns a JVMTI error code, or 0 once events flow, paused.
   *
   * @param eventsWait whether only the proof's thread gets events until {@link #begin}
   */
  static native int open(boolean skipClones, boolean eventsWait, long seed);

  /**
   * Tries the JVM out on the current thread, and returns the ordinal of a {@link Proof.Outcome}.
   */
  static native int prove(Thread current, long skewBytes);

  /** Starts a run, which aims if the ordinal of its {@link Proof.Outcome} allows that. */
  static native void begin(int outcome);

  static native void close();

  /**
   * Sets the interval of new threads, or {@link #PAUSED}, and the one with which the JVM draws gaps
   * of its own. Calls don't overlap.
   */
  static native void setIntervals(long wantedBytes, int jvmBytes);

  static native void prime(Thread current, long intervalBytes);

  static native long count(int statistic);

  /**
   * Called by the shim for each pick that it can't take by itself. Returns the interval for the
   * thread's next gap.
   *
   * @param object null for a value object
   * @param olderThreadId the thread's id if the JVM drew this gap before we knew it, or else -1
   */
  static long onSample(
      @Nullable Object object,
      Class<?> type,
      long sizeBytes,
      long intervalBytes,
      long stack,
      long olderThreadId) {
    JvmtiEngine current = engine;
    if (current == null) {
      return DEFAULT_INTERVAL_BYTES;
    }
    if (olderThreadId < 0 || current.countsFirstEventOf(olderThreadId)) {
      if (object == null) {
        current.sawValueObjects = true;
      }
      current.sink.offer(object, type, sizeBytes, intervalBytes, stack);
    }
    return current.nextIntervalBytes();
  }

  /** Called by the shim on a thread that has just started. */
  static long firstInterval() {
    JvmtiEngine current = engine;
    return current == null ? DEFAULT_INTERVAL_BYTES : current.nextIntervalBytes();
  }

  /** Called by the shim. */
  static boolean isOnCarrier() {
    return Threads.isVirtualOrCarrier(Thread.currentThread());
  }

  /** Called by the shim. */
  static long allocatedBytes() {
    return AllocationCounters.currentThreadBytes();
  }
}
