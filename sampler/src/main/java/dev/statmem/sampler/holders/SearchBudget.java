package dev.statmem.sampler.holders;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * What is left of one search's pause and native memory. The shim can stop its own work, but not the
 * JVM's around it, so that is estimated here and set aside.
 */
final class SearchBudget {
  /** While it walks, the JVM keeps one mark bit for each 8 bytes of the heap in use. */
  private static final int HEAP_BYTES_PER_MARK_BYTE = 64;

  /** JDK 17 marks objects in their headers, and passes over the whole heap to restore them. */
  private static final long RESTORE_NANOS = Runtime.version().feature() < 19 ? 30 : 0;

  // Before a walk from its own roots, the JVM undoes escape analysis in every compiled frame.
  private static final long FRAME_NANOS = 100_000;
  private static final long FRAME_BYTES = 14 << 10;

  private final long nativeMemoryBytes;
  private final long restoreNanos;
  private long pauseLeftNanos;

  SearchBudget(Duration pause, long nativeMemoryBytes, long heapBytes, long heapObjects) {
    this.nativeMemoryBytes = nativeMemoryBytes - heapBytes / HEAP_BYTES_PER_MARK_BYTE;
    restoreNanos = heapObjects * RESTORE_NANOS;
    pauseLeftNanos = TimeUnit.NANOSECONDS.convert(pause);
  }

  /** Returns the time for the walk itself, if the JVM must first undo so many frames. */
  long walkNanos(long frames) {
    return pauseLeftNanos - restoreNanos - frames * FRAME_NANOS;
  }

  long walkBytes(long frames) {
    return Math.max(0, nativeMemoryBytes - frames * FRAME_BYTES);
  }

  /** Returns whether so many frames leave a walk a fifth of both budgets. */
  boolean fits(long frames) {
    return walkNanos(frames) > walkNanos(0) / 5 && walkBytes(frames) > walkBytes(0) / 5;
  }

  void spend(long nanos) {
    pauseLeftNanos -= nanos;
  }
}
