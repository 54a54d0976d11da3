package dev.statmem.sampler.jvm;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** The CPU time that parts of this process have used. Only differences mean anything. */
public final class CpuTimes {
  private CpuTimes() {}

  public static long currentThreadNanos() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  /** Returns that of the collector and the compilers, and of Java threads that have ended. */
  public static long outsideJavaNanos() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long nanos =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime();
    for (long id : threads.getAllThreadIds()) {
      nanos -= Math.max(0, threads.getThreadCpuTime(id));
    }
    return nanos;
  }
}
