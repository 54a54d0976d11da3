package dev.statmem.jmh.targets;

import dev.statmem.jmh.common.Meters;
import dev.statmem.jmh.common.SmallObjects;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;

/** A thread that allocates, and notes whatever holds it up, other than a collection. */
final class StallWatch {
  private static final int STEP_BYTES = 256 << 10;

  private final Thread thread = new Thread(this::watch, "stall watch");

  // Written by the thread, and read after it has ended.
  private long longestStallNanos;
  private long timesBlocked;

  private StallWatch() {}

  static StallWatch start() {
    StallWatch watch = new StallWatch();
    watch.thread.start();
    return watch;
  }

  void stop() throws InterruptedException {
    thread.interrupt();
    thread.join();
  }

  double longestStallMillis() {
    return longestStallNanos / 1e6;
  }

  /** Returns how often the thread waited for a monitor, parked or slept. */
  long timesBlocked() {
    return timesBlocked;
  }

  private void watch() {
    while (!Thread.interrupted()) {
      long collections = Meters.collections();
      long startNanos = System.nanoTime();
      SmallObjects.allocate(STEP_BYTES);
      long nanos = System.nanoTime() - startNanos;
      if (Meters.collections() == collections) {
        longestStallNanos = Math.max(longestStallNanos, nanos);
      }
    }
    ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId());
    timesBlocked = info.getBlockedCount() + info.getWaitedCount();
  }
}
