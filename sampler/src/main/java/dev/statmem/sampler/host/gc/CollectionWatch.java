package dev.statmem.sampler.host.gc;

import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.sampler.jvm.Stops;
import dev.statmem.sampler.shim.GcEvents;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Notices collections, and knows which of them show liveness. */
public final class CollectionWatch implements AutoCloseable {
  /**
   * The collections since the last poll.
   *
   * @param partial how many covered only a part of the heap
   * @param whole how many covered all of it, other than G1's concurrent cycles
   * @param clearedOld whether one cleared the references of all old objects that were dead
   * @param exhausted whether the heap has caused an {@code OutOfMemoryError}
   */
  public record Collections(
      int partial, int whole, int g1Cycles, boolean clearedOld, boolean exhausted) {
    public static final Collections NONE = new Collections(0, 0, 0, false, false);

    public int count() {
      return partial + whole + g1Cycles;
    }
  }

  /** Remark and cleanup. Any two in a row include a remark, which clears the weak references. */
  static final int PAUSES_PER_G1_CYCLE = 2;

  private final List<GarbageCollectorMXBean> partial = new ArrayList<>();
  private final List<GarbageCollectorMXBean> wholeHeap = new ArrayList<>();
  private final List<GarbageCollectorMXBean> g1Pauses = new ArrayList<>();
  private final List<GarbageCollectorMXBean> pausing = new ArrayList<>();
  private final boolean followsOffHeap;
  private final boolean stopsTheWorld = Jvm.stopsTheWorld();
  private final long pausedMillisAtStart;
  private final long stoppedNanosAtStart = Stops.nanos();

  // Written by whoever starts and closes the run.
  private volatile long events;

  // These belong to the thread that polls.
  private long seenPartial;
  private long seenWholeHeap;
  private long seenG1Pauses;
  private long seenErrors;

  /**
   * @param followsOffHeap whether samples are followed by JNI's weak references. The JDK's own are
   *     heap objects, and a collection that doesn't move them keeps what they refer to.
   */
  public CollectionWatch(boolean followsOffHeap) {
    this.followsOffHeap = followsOffHeap;
    for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
      if (!bean.getName().endsWith(" Cycles")) {
        pausing.add(bean);
      }
      switch (bean.getName()) {
        case "G1 Old Generation",
            "PS MarkSweep",
            "MarkSweepCompact",
            "ZGC Cycles",
            "ZGC Major Cycles" ->
            wholeHeap.add(bean);
        case "Shenandoah Cycles" ->
            (Jvm.hasGenerationalShenandoah() ? partial : wholeHeap).add(bean);
        case "G1 Concurrent GC" -> g1Pauses.add(bean);
        default -> {
          if (!bean.getName().endsWith(" Pauses")) {
            partial.add(bean);
          }
        }
      }
    }
    pausedMillisAtStart = pausedMillis();
  }

  /** Starts counting, before the first {@link #poll}. */
  public void start() {
    events = followsOffHeap ? GcEvents.start() : 0;
    seenPartial = partialCount();
    seenWholeHeap = wholeCount();
    seenG1Pauses = g1PauseCount();
    seenErrors = followsOffHeap ? GcEvents.heapErrors() : 0;
  }

  /** Returns what ran since the last call, or null if nothing did. One thread calls it, often. */
  public @Nullable Collections poll() {
    long nowErrors = followsOffHeap ? GcEvents.heapErrors() : 0;
    long nowPartial = partialCount();
    long nowWholeHeap = wholeCount();
    long nowG1Pauses = g1PauseCount();
    int cycles = (int) Math.max(0, (nowG1Pauses - seenG1Pauses) / PAUSES_PER_G1_CYCLE);
    int young = (int) (nowPartial - seenPartial);
    int whole = (int) (nowWholeHeap - seenWholeHeap);
    boolean exhausted = nowErrors > seenErrors;
    // A full collection can end a cycle between its two pauses.
    seenG1Pauses = whole > 0 ? nowG1Pauses : seenG1Pauses + (long) cycles * PAUSES_PER_G1_CYCLE;
    seenPartial = nowPartial;
    seenWholeHeap = nowWholeHeap;
    seenErrors = nowErrors;
    return young + whole + cycles == 0 && !exhausted
        ? null
        : new Collections(
            young, whole, cycles, whole > 0 || (cycles > 0 && followsOffHeap), exhausted);
  }

  /** Returns whether the next {@link #poll} will tell of a collection of the whole heap. */
  public boolean hasWholePending() {
    return wholeCount() > seenWholeHeap || g1PauseCount() >= seenG1Pauses + PAUSES_PER_G1_CYCLE;
  }

  /** Returns whether each counted collection judges every sample that was born before it ended. */
  public boolean clearsAllYoungSamples() {
    return followsOffHeap && stopsTheWorld;
  }

  public boolean followsOffHeap() {
    return followsOffHeap;
  }

  /** Returns how long collections and other stops have kept the program from its work. */
  public long pausedNanos() {
    return (pausedMillis() - pausedMillisAtStart) * 1_000_000 + Stops.nanos() - stoppedNanosAtStart;
  }

  /** Returns whether a bean counts the collections of the whole heap apart from the others. */
  boolean countsWhole() {
    return !wholeHeap.isEmpty();
  }

  long wholeCount() {
    return count(wholeHeap);
  }

  long partialCount() {
    return count(partial);
  }

  /** JDK 17 has no bean for these pauses. There they are all that the other beans don't count. */
  long g1PauseCount() {
    while (events != 0 && lacksG1Bean()) {
      long all = GcEvents.pauses();
      long others = partialCount() + wholeCount();
      if (all == GcEvents.pauses()) {
        return all - others;
      }
    }
    return count(g1Pauses);
  }

  private boolean lacksG1Bean() {
    return g1Pauses.isEmpty() && Jvm.uses("G1");
  }

  private long pausedMillis() {
    long millis = 0;
    for (GarbageCollectorMXBean bean : pausing) {
      millis += bean.getCollectionTime();
    }
    return millis;
  }

  private static long count(List<GarbageCollectorMXBean> beans) {
    long count = 0;
    for (GarbageCollectorMXBean bean : beans) {
      count += bean.getCollectionCount();
    }
    return count;
  }

  @Override
  public synchronized void close() {
    if (events != 0) {
      GcEvents.stop(events);
      events = 0;
    }
  }
}
