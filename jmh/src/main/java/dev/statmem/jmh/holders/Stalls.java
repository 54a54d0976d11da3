package dev.statmem.jmh.holders;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A thread that wakes each millisecond, and adds up the times when it could not. */
final class Stalls {
  /** A shorter delay is taken for the scheduler's. */
  private static final long LEAST_NANOS = 10_000_000;

  private final List<GarbageCollectorMXBean> collectors =
      ManagementFactory.getGarbageCollectorMXBeans();
  private final long startCollectionMillis = collectionMillis();
  private final AtomicLong stalledNanos = new AtomicLong();

  Stalls() {
    Thread watcher = new Thread(this::watch);
    watcher.setDaemon(true);
    watcher.start();
  }

  private void watch() {
    for (long before = System.nanoTime(); ; ) {
      LockSupport.parkNanos(1_000_000);
      long now = System.nanoTime();
      stalledNanos.addAndGet(now - before < LEAST_NANOS ? 0 : now - before);
      before = now;
    }
  }

  double collectionSeconds() {
    return (collectionMillis() - startCollectionMillis) / 1e3;
  }

  /** Returns the time for which the program stood still, other than for collections. */
  double otherSeconds() {
    return Math.max(0, stalledNanos.get() / 1e9 - collectionSeconds());
  }

  private long collectionMillis() {
    return collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionTime).sum();
  }
}
