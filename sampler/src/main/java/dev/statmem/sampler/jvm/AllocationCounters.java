package dev.statmem.sampler.jvm;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The JVM's own counts of allocated bytes, which coverage is measured against. */
public final class AllocationCounters {
  /** Null on a JVM that keeps no such counts. */
  private static final @Nullable ThreadMXBean THREADS =
      ManagementFactory.getThreadMXBean() instanceof ThreadMXBean threads
              && threads.isThreadAllocatedMemorySupported()
          ? threads
          : null;

  /** Our running threads, and what our ended ones allocated. Never changed, so it needs no lock. */
  private record OwnThreads(List<Long> ids, long endedBytes) {}

  private static final AtomicReference<OwnThreads> OWN =
      new AtomicReference<>(new OwnThreads(List.of(), 0));

  private AllocationCounters() {}

  /** Returns this thread's count, or -1 on a virtual thread. It is safe inside a callback. */
  public static long currentThreadBytes() {
    return THREADS == null ? -1 : THREADS.getCurrentThreadAllocatedBytes();
  }

  /** Returns what all threads but ours have allocated, ended ones included, or -1 if unknown. */
  public static long programBytes() {
    if (THREADS == null) {
      return -1;
    }
    try {
      OwnThreads own;
      long bytes;
      do {
        own = own();
        // The method came with JDK 21, and with 17.0.9.
        bytes = (Long) ThreadMXBean.class.getMethod("getTotalThreadAllocatedBytes").invoke(THREADS);
        for (long id : own.ids) {
          bytes -= THREADS.getThreadAllocatedBytes(id);
        }
      } while (!OWN.compareAndSet(own, own));
      return Math.max(-1, bytes - own.endedBytes);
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

  /** Notes that the current thread, one of ours, has started or is ending. */
  public static void noteOwnThread(boolean started) {
    Long id = Thread.currentThread().getId();
    OwnThreads own;
    List<Long> ids;
    do {
      own = own();
      ids = new ArrayList<>(own.ids);
      if (started) {
        ids.add(id);
      } else {
        ids.remove(id);
      }
    } while (!OWN.compareAndSet(
        own, new OwnThreads(ids, own.endedBytes + (started ? 0 : currentThreadBytes()))));
  }

  private static OwnThreads own() {
    return Objects.requireNonNull(OWN.get());
  }
}
