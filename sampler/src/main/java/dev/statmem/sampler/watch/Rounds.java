package dev.statmem.sampler.watch;

import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.WatchState;
import dev.statmem.internal.spi.SnapshotRequest;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.aggregate.HealthMonitor;
import dev.statmem.sampler.aggregate.LiveScope;
import dev.statmem.sampler.aggregate.Outlook;
import dev.statmem.sampler.aggregate.Tables;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.host.gc.BorrowedFlag;
import dev.statmem.sampler.host.gc.CollectionWatch;
import dev.statmem.sampler.host.gc.Forced;
import dev.statmem.sampler.host.gc.FullCollections;
import dev.statmem.sampler.host.gc.G1Cycle;
import dev.statmem.sampler.jvm.CpuTimes;
import dev.statmem.sampler.jvm.Jvm;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Makes the gentlest collection that shows what is live, which is called a round. */
public final class Rounds {
  // What one thread of a full collection takes, until one has been timed.
  private static final double NANOS_PER_OBJECT = 120;
  private static final double NANOS_PER_BYTE = 0.4;

  /** A shorter collection is mostly the JVM's roots, and says little of a larger heap. */
  private static final long TELLING_NANOS = 30_000_000;

  private final boolean wanted;
  private final Aggregator aggregator;
  private final CollectionWatch collections;
  private final FullCollections fullCollections;
  private final HealthMonitor monitor;
  private final Counters counters;
  private final AtomicLong cpuNanos = new AtomicLong();

  /** One round runs at a time, so that no flag is borrowed twice. */
  private final ReentrantLock lock = new ReentrantLock();

  // Written under that lock.
  private volatile double slowness = 1;
  private volatile long lastRoundNanos;
  private volatile long completed;

  private volatile boolean closed;

  /**
   * @param wanted whether the leak watch is on. If not, only full collections are made.
   */
  public Rounds(
      boolean wanted,
      Aggregator aggregator,
      CollectionWatch collections,
      FullCollections fullCollections,
      HealthMonitor monitor,
      Counters counters) {
    this.wanted = wanted;
    this.aggregator = aggregator;
    this.collections = collections;
    this.fullCollections = fullCollections;
    this.monitor = monitor;
    this.counters = counters;
  }

  /** Returns whether this JVM allows rounds at all, or why not. */
  public WatchState state() {
    if (!wanted) {
      return WatchState.OFF;
    } else if (Jvm.uses("G1")) {
      return !collections.followsOffHeap()
          ? WatchState.NO_SHIM
          : Jvm.isSet("G1PeriodicGCInvokesConcurrent") ? WatchState.ON : WatchState.NO_CYCLE;
    } else if (Jvm.uses("Shenandoah")) {
      return WatchState.CLEARS_SOFT_REFERENCES;
    } else if (!Jvm.stopsTheWorld() && !Jvm.uses("Z")) {
      return WatchState.NO_COLLECTOR;
    }
    return Jvm.isSet("DisableExplicitGC") ? WatchState.EXPLICIT_GC_DISABLED : WatchState.ON;
  }

  /** Collects the whole heap, whatever that costs. */
  public Forced full() {
    return fullCollections.collect();
  }

  /** Returns about how long {@link #full} takes. */
  public long fullNanos(Outlook outlook) {
    double nanos = NANOS_PER_OBJECT * outlook.objects() + NANOS_PER_BYTE * outlook.bytes();
    return (long) (slowness * nanos / threads("ParallelGCThreads"));
  }

  /** Returns whether a full collection may be made without being asked for. */
  public boolean fullIsBrief(Outlook outlook) {
    return !Jvm.isSet("DisableExplicitGC") && fullNanos(outlook) < SnapshotRequest.BRIEF.toNanos();
  }

  /** Returns the CPU time of all rounds so far. It errs upwards. */
  long cpuNanos() {
    return cpuNanos.get();
  }

  /**
   * Has the aggregator do some work after a round, if one can be had within this time. One that is
   * under way serves too.
   */
  public <T> @Nullable T callAfterRound(
      Outlook outlook, long limitNanos, BiFunction<Tables, LiveScope, T> work) {
    long startNanos = System.nanoTime();
    long completedBefore = completed;
    WatchState state = state();
    if (state == WatchState.ON && Jvm.stopsTheWorld() && !Jvm.uses("G1") && !fullIsBrief(outlook)) {
      state = WatchState.PAUSE_TOO_LONG;
    }
    monitor.setWatch(state);
    long expectedNanos = lastRoundNanos > 0 ? lastRoundNanos : fullNanos(outlook);
    if (state == WatchState.ON && expectedNanos < limitNanos && lockWithin(limitNanos)) {
      try {
        if (completed == completedBefore && !closed) {
          return aggregator.callAfterGc(null, () -> round(outlook, startNanos, limitNanos), work);
        }
      } finally {
        lock.unlock();
      }
    }
    return aggregator.call(tables -> work.apply(tables, LiveScope.AS_OF_LAST_COLLECTION));
  }

  private boolean lockWithin(long nanos) {
    try {
      return lock.tryLock(nanos, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      return false; // Only threads of ours make rounds, and no interrupt is meant for them.
    }
  }

  /** With these two ratios, the collection leaves the heap's size as it is. */
  private Forced round(Outlook outlook, long startNanos, long limitNanos) {
    try (BorrowedFlag least = new BorrowedFlag("MinHeapFreeRatio", "0");
        BorrowedFlag most = new BorrowedFlag("MaxHeapFreeRatio", "100")) {
      long cpuNanos = CpuTimes.outsideJavaNanos();
      Forced forced = Jvm.uses("G1") ? cycle(startNanos, limitNanos) : timedFull(outlook);
      // Each of the two is too high: by what the JVM did besides, and by threads that had to wait.
      long threads = Math.max(threads("ParallelGCThreads"), threads("ConcGCThreads"));
      charge(
          Math.max(0, Math.min(CpuTimes.outsideJavaNanos() - cpuNanos, lastRoundNanos * threads)));
      if (forced != Forced.NOTHING) {
        completed++;
        counters.increment(Counter.WATCH_ROUNDS);
      }
      return forced;
    }
  }

  private Forced cycle(long startNanos, long limitNanos) {
    G1Cycle cycle = new G1Cycle(collections);
    Forced forced = cycle.run(() -> !closed && System.nanoTime() - startNanos < limitNanos);
    if (cycle.hasBegun()) {
      lastRoundNanos = cycle.nanosSinceBegin();
    } else if (!cycle.hasEnded() && !closed) {
      monitor.setWatch(WatchState.NO_CYCLE);
    }
    return forced;
  }

  private Forced timedFull(Outlook outlook) {
    long startNanos = System.nanoTime();
    Forced forced = full();
    lastRoundNanos = System.nanoTime() - startNanos;
    if (lastRoundNanos > TELLING_NANOS) {
      // Never much faster than the model: the heap may have changed by the next one.
      slowness =
          Math.max(0.5, slowness * lastRoundNanos / Math.max(TELLING_NANOS, fullNanos(outlook)));
    }
    return forced;
  }

  /** Counts CPU time of the watch's, in the budget and in the health. */
  void charge(long nanos) {
    long before = cpuNanos.getAndAdd(nanos);
    counters.add(Counter.WATCH_CPU_MILLIS, (before + nanos) / 1_000_000 - before / 1_000_000);
  }

  private static long threads(String flag) {
    return Math.max(
        1, Math.min(Runtime.getRuntime().availableProcessors(), Jvm.numericFlag(flag, 1)));
  }

  /** Ends the wait for a round, which then gives its flags back. */
  void close() {
    closed = true;
  }
}
