package dev.statmem.sampler.watch;

import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.WatchState;
import dev.statmem.internal.spi.SnapshotRequest;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.aggregate.HealthMonitor;
import dev.statmem.sampler.aggregate.HeapRoom;
import dev.statmem.sampler.aggregate.LiveScope;
import dev.statmem.sampler.aggregate.Outlook;
import dev.statmem.sampler.aggregate.Tables;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.host.gc.BorrowedFlag;
import dev.statmem.sampler.host.gc.CollectionWatch;
import dev.statmem.sampler.host.gc.EpochCut;
import dev.statmem.sampler.host.gc.Forced;
import dev.statmem.sampler.host.gc.FullCollections;
import dev.statmem.sampler.host.gc.G1Cycle;
import dev.statmem.sampler.jvm.CpuTimes;
import dev.statmem.sampler.jvm.Jvm;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Makes the gentlest collection that shows what is live, which is called a round. */
public final class Rounds {
  // What one thread of a full collection takes. The last one corrects that.
  private static final double NANOS_PER_OBJECT = 120;
  private static final double NANOS_PER_BYTE = 0.4;

  // The wait after a full collection that was not brief. It grows with each such one in a row.
  private static final long FIRST_PATIENCE_NANOS = 2_000_000_000;
  private static final long PATIENCE_RATIO = 30;
  private static final long MOST_PATIENCE_NANOS = 86_400_000_000_000L;

  // How often G1 looks for a request during a climb, and how long the top is waited for.
  private static final String ALERT_MILLIS = "150";
  private static final long CLIMB_STEP_NANOS = 50_000_000;
  private static final int CLIMB_STEPS = 8;

  private final boolean wanted;
  private final Aggregator aggregator;
  private final HeapRoom room;
  private final CollectionWatch collections;
  private final FullCollections fullCollections;
  private final HealthMonitor monitor;
  private final Counters counters;
  private final AtomicLong cpuNanos = new AtomicLong();

  /** One round runs at a time, so that no flag is borrowed twice. */
  private final ReentrantLock lock = new ReentrantLock();

  private final AtomicLong completed = new AtomicLong();
  private final AtomicLong underestimateNanos = new AtomicLong();

  // Written under the lock.
  private volatile long lastRoundNanos;
  private volatile long lastEndNanos = System.nanoTime();
  private volatile long patienceNanos;

  private volatile boolean closed;

  /**
   * @param wanted whether the leak watch is on. If not, only full collections are made.
   */
  public Rounds(
      boolean wanted,
      Aggregator aggregator,
      HeapRoom room,
      CollectionWatch collections,
      FullCollections fullCollections,
      HealthMonitor monitor,
      Counters counters) {
    this.wanted = wanted;
    this.aggregator = aggregator;
    this.room = room;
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
      // With a long interval of the host's own, G1 would not look at ours in time.
      boolean cycles =
          Jvm.isSet("G1PeriodicGCInvokesConcurrent")
              && Jvm.numericFlag("G1PeriodicGCInterval", 0) <= G1Cycle.LOOK_MILLIS;
      return !collections.followsOffHeap()
          ? WatchState.NO_SHIM
          : cycles ? WatchState.ON : WatchState.NO_CYCLE;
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
    return (long) (nanos / threads("ParallelGCThreads")) + underestimateNanos.get();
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
    // A heap that has just become nearly full has more urgent things to tell.
    BooleanSupplier goOn =
        () ->
            !closed
                && System.nanoTime() - startNanos < limitNanos
                && room.outlook().alarms() == outlook.alarms();
    long completedBefore = completed.get();
    WatchState state = state();
    if (state == WatchState.ON && Jvm.stopsTheWorld() && !Jvm.uses("G1") && !fullIsBrief(outlook)) {
      state = WatchState.PAUSE_TOO_LONG;
      // The last one may have been slow only because the machine was busy.
      if (startNanos - lastEndNanos > patienceNanos) {
        underestimateNanos.updateAndGet(nanos -> Math.min(nanos, nanos * 2 / 3));
      }
    }
    if (state != WatchState.ON) {
      monitor.setWatch(state);
    }
    long expectedNanos = lastRoundNanos > 0 ? lastRoundNanos : fullNanos(outlook);
    if (state == WatchState.ON && expectedNanos < limitNanos && lockWithin(limitNanos)) {
      try {
        if (completed.get() == completedBefore && !closed) {
          return aggregator.callAfterGc(null, cut -> round(outlook, cut, goOn), work);
        }
      } finally {
        lock.unlock();
      }
    }
    return aggregator.call(tables -> work.apply(tables, LiveScope.AS_OF_LAST_COLLECTION));
  }

  /** Makes a round, and returns the outlook after it, or null. */
  @Nullable Outlook renew(Outlook outlook) {
    return callAfterRound(outlook, Long.MAX_VALUE, (tables, scope) -> tables.outlook());
  }

  /**
   * As {@link #renew}, for a heap that climbs. G1 looks for a request only once a second, so its
   * round may come before the top and the next one too late. Here it is kept looking more often,
   * for a second round as soon as the climb ends.
   */
  @Nullable Outlook renewAtTop(Outlook outlook) {
    if (!Jvm.uses("G1") || state() != WatchState.ON) {
      return renew(outlook);
    }
    lock.lock();
    try (BorrowedFlag least = new BorrowedFlag("MinHeapFreeRatio", "0");
        BorrowedFlag most = new BorrowedFlag("MaxHeapFreeRatio", "100");
        BorrowedFlag alert = new BorrowedFlag("G1PeriodicGCInterval", ALERT_MILLIS)) {
      Outlook now = renew(outlook);
      for (int step = 0;
          step < CLIMB_STEPS
              && now != null
              && !closed
              && Climb.isNewHigh(now.heapBytes(), now.peakBytes());
          step++) {
        OwnThread.rest(CLIMB_STEP_NANOS);
        Outlook before = now;
        now = aggregator.call(Tables::outlook);
        if (now == null || now.alarms() != outlook.alarms()) {
          break;
        } else if (!Climb.isNewHigh(now.heapBytes(), before.heapBytes())) {
          return renew(now);
        }
      }
      return now;
    } finally {
      lock.unlock();
    }
  }

  private boolean lockWithin(long nanos) {
    try {
      return lock.tryLock(nanos, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      return false; // Only threads of ours make rounds, and no interrupt is meant for them.
    }
  }

  /** With these two ratios, the collection leaves the heap's size as it is. */
  private Forced round(Outlook outlook, EpochCut cut, BooleanSupplier goOn) {
    try (BorrowedFlag least = new BorrowedFlag("MinHeapFreeRatio", "0");
        BorrowedFlag most = new BorrowedFlag("MaxHeapFreeRatio", "100")) {
      long cpuNanos = CpuTimes.outsideJavaNanos();
      long beginNanos = System.nanoTime();
      G1Cycle cycle = Jvm.uses("G1") ? new G1Cycle(collections) : null;
      Forced forced = cycle != null ? cycle.run(cut, goOn) : full();
      lastRoundNanos = cycle != null ? cycle.nanosSinceBegin() : System.nanoTime() - beginNanos;
      // Each of the two is too high: by what the JVM did besides, and by threads that had to wait.
      long threads = Math.max(threads("ParallelGCThreads"), threads("ConcGCThreads"));
      long costNanos =
          Math.max(0, Math.min(CpuTimes.outsideJavaNanos() - cpuNanos, lastRoundNanos * threads));
      charge(costNanos);
      if (cycle == null) {
        learnFromFull(outlook);
      } else if (!cycle.hasBegun() && !cycle.hasEnded() && goOn.getAsBoolean()) {
        monitor.setWatch(WatchState.NO_CYCLE);
      }
      if (forced != Forced.NOTHING) {
        monitor.setWatch(WatchState.ON);
        completed.incrementAndGet();
        counters.increment(Counter.WATCH_ROUNDS);
      }
      return forced;
    }
  }

  private void learnFromFull(Outlook outlook) {
    underestimateNanos.addAndGet(lastRoundNanos - fullNanos(outlook));
    lastEndNanos = System.nanoTime();
    long longerNanos = Math.max(FIRST_PATIENCE_NANOS, PATIENCE_RATIO * patienceNanos);
    boolean brief = lastRoundNanos < SnapshotRequest.BRIEF.toNanos();
    patienceNanos = brief ? 0 : Math.min(MOST_PATIENCE_NANOS, longerNanos);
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
