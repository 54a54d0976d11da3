package dev.statmem.sampler.jvm;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The JVM's own counts of allocated bytes, which coverage is measured against. */
public final class AllocationCounters {
  /** Null on a JVM that keeps no such counts. */
  private static final @Nullable ThreadMXBean THREADS =
      ManagementFactory.getThreadMXBean() instanceof ThreadMXBean threads
              && threads.isThreadAllocatedMemorySupported()
          ? threads
          : null;

  // Guarded by the class's lock.
  private static final Set<Long> ownThreadIds = new HashSet<>();
  private static long endedOwnThreadBytes;

  private AllocationCounters() {}

  /** Returns this thread's count, or -1 on a virtual thread. It is safe inside a callback. */
  public static long currentThreadBytes() {
    return THREADS == null ? -1 : THREADS.getCurrentThreadAllocatedBytes();
  }

  /** Returns what all threads but ours have allocated, ended ones included, or -1 if unknown. */
  public static synchronized long programBytes() {
    if (THREADS == null) {
      return -1;
    }
    try {
      // The method came with JDK 21, and with 17.0.9.
      long bytes =
          (Long) ThreadMXBean.class.getMethod("getTotalThreadAllocatedBytes").invoke(THREADS);
      for (long id : ownThreadIds) {
        bytes -= THREADS.getThreadAllocatedBytes(id);
      }
      return Math.max(-1, bytes - endedOwnThreadBytes);
    } catch (ReflectiveOperationException | UnsupportedOperationException e) {
      return -1;
    }
  }

  /** Returns the ids of the platform threads that have allocated less than this so far. */
  public static long[] threadsBelow(long limitBytes) {
    if (THREADS == null) {
      return new long[0];
    }
    long[] ids = THREADS.getAllThreadIds();
    long[] bytes = THREADS.getThreadAllocatedBytes(ids);
    int count = 0;
    for (int i = 0; i < ids.length; i++) {
      if (bytes[i] >= 0 && bytes[i] < limitBytes) {
        ids[count++] = ids[i];
      }
    }
    return Arrays.copyOf(ids, count);
  }

  public static synchronized void ownThreadStarted() {
    ownThreadIds.add(Thread.currentThread().getId());
  }

  public static synchronized void ownThreadEnding() {
    endedOwnThreadBytes += currentThreadBytes();
    ownThreadIds.remove(Thread.currentThread().getId());
  }
}
