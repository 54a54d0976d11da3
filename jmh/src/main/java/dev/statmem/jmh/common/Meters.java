package dev.statmem.jmh.common;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;

/** This JVM's own counters. */
public final class Meters {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final OperatingSystemMXBean SYSTEM =
      (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
  private static final List<GarbageCollectorMXBean> COLLECTORS =
      ManagementFactory.getGarbageCollectorMXBeans();

  private Meters() {}

  public static long threadAllocatedBytes() {
    return THREADS.getCurrentThreadAllocatedBytes();
  }

  public static long threadCpuNanos() {
    return THREADS.getCurrentThreadCpuTime();
  }

  /** Counts threads that have ended too, but moves in ticks of 10 ms. */
  public static long processCpuNanos() {
    return SYSTEM.getProcessCpuTime();
  }

  public static long collections() {
    long count = 0;
    for (GarbageCollectorMXBean collector : COLLECTORS) {
      count += collector.getCollectionCount();
    }
    return count;
  }
}
