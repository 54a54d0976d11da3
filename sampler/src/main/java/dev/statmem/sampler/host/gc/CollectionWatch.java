package dev.statmem.sampler.host.gc;

import dev.statmem.sampler.jvm.Jvm;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Notices collections, and knows which of them show liveness. */
public final class CollectionWatch {
  /**
   * The collections since the last poll.
   *
   * @param partial how many covered only a part of the heap
   * @param whole how many covered all of it, other than G1's concurrent cycles
   * @param showsLiveness whether one cleared the references of all that was dead at its start
   */
  public record Collections(int partial, int whole, int g1Cycles, boolean showsLiveness) {
    public static final Collections NONE = new Collections(0, 0, 0, false);

    public int count() {
      return partial + whole + g1Cycles;
    }
  }

  /** What came of a request for a collection. */
  public enum Forced {
    NOTHING,
    /** It ran, but may have left the references of dead objects uncleared. */
    UNTRUSTED,
    WHOLE_HEAP
  }

  /**
   * A request is dropped while a thread is in a JNI critical section, as when it deflates. The JVM
   * then stops that thread as it leaves, for a young collection. Only a request that comes just
   * then finds the way clear, so requests follow one another at once, with a rare pause for a
   * thread that needs our core.
   */
  private static final long RETRY_NANOS = 1_500_000_000;

  private static final int ATTEMPTS_PER_PAUSE = 64;
  private static final long PAUSE_NANOS = 2_000_000;

  private static final long NANOS_PER_OBJECT = 120;

  /** Remark and cleanup. Any two in a row include a remark, which clears the weak references. */
  private static final int PAUSES_PER_G1_CYCLE = 2;

  private final List<GarbageCollectorMXBean> partial = new ArrayList<>();
  private final List<GarbageCollectorMXBean> wholeHeap = new ArrayList<>();
  private final List<GarbageCollectorMXBean> g1Pauses = new ArrayList<>();
  private final @Nullable TenuredCanaries canaries;
  private final boolean followsOffHeap;
  private final boolean stopsTheWorld = isG1() || isSet("UseParallelGC") || isSet("UseSerialGC");

  private volatile @Nullable String refusal;

  // These belong to the thread that polls.
  private long seenPartial;
  private long seenWholeHeap;
  private long seenG1Pauses;

  /**
   * @param followsOffHeap whether samples are followed by JNI's weak references. The JDK's own are
   *     heap objects, and a collection that doesn't move them keeps what they refer to.
   */
  public CollectionWatch(boolean followsOffHeap) {
    this.followsOffHeap = followsOffHeap;
    for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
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
    canaries = isG1() && g1Pauses.isEmpty() ? new TenuredCanaries() : null;
    seenPartial = count(partial);
    seenWholeHeap = count(wholeHeap);
    seenG1Pauses = count(g1Pauses);
  }

  /** Returns what ran since the last call, or null if nothing did. One thread calls it, often. */
  public @Nullable Collections poll() {
    // Before the counts, so that a full collection that freed the canary is not a cycle as well.
    boolean freed = canaries != null && canaries.poll(() -> count(partial));
    long nowPartial = count(partial);
    long nowWholeHeap = count(wholeHeap);
    long nowG1Pauses = count(g1Pauses);
    long cycles = (nowG1Pauses - seenG1Pauses) / PAUSES_PER_G1_CYCLE;
    int young = (int) (nowPartial - seenPartial);
    int whole = (int) (nowWholeHeap - seenWholeHeap);
    int g1Cycles = (int) Math.max(cycles, freed && whole == 0 ? 1 : 0);
    // A full collection can end a cycle between its two pauses.
    seenG1Pauses =
        nowWholeHeap > seenWholeHeap ? nowG1Pauses : seenG1Pauses + cycles * PAUSES_PER_G1_CYCLE;
    seenPartial = nowPartial;
    seenWholeHeap = nowWholeHeap;
    return young + whole + g1Cycles == 0
        ? null
        : new Collections(young, whole, g1Cycles, whole > 0 || (g1Cycles > 0 && followsOffHeap));
  }

  /** Returns whether each counted collection judges every sample that was born before it ended. */
  public boolean clearsAllYoungSamples() {
    return followsOffHeap && stopsTheWorld;
  }

  /** Returns how many collections have covered the whole heap. It allocates nothing to speak of. */
  public long wholeCount() {
    return count(wholeHeap);
  }

  /** Returns about how long {@link #collect} takes with so many live objects. */
  public static long expectedNanos(long objects) {
    return objects * NANOS_PER_OBJECT / Math.max(1, Jvm.numericFlag("ParallelGCThreads", 1));
  }

  /** Collects the whole heap and waits, on any thread. */
  public Forced collect() {
    if (isSet("UseEpsilonGC")) {
      return Forced.NOTHING;
    }
    // Where no bean counts what was asked for, its first pause shows that it ran.
    boolean uncounted = wholeHeap.isEmpty() || (isG1() && isSet("ExplicitGCInvokesConcurrent"));
    List<GarbageCollectorMXBean> witnesses = uncounted ? partial : wholeHeap;
    long before = count(witnesses);
    long deadline = System.nanoTime() + (witnesses.isEmpty() ? 0 : RETRY_NANOS);
    for (int attempt = 1; attempt == 1 || System.nanoTime() - deadline < 0; attempt++) {
      if (attempt % ATTEMPTS_PER_PAUSE == 0) {
        LockSupport.parkNanos(PAUSE_NANOS);
      }
      if (!request()) {
        return Forced.NOTHING;
      }
      if (count(witnesses) > before) {
        refusal = null;
        return uncounted && !followsOffHeap ? Forced.UNTRUSTED : Forced.WHOLE_HEAP;
      }
    }
    refusal = "The JVM ignored the last request for a collection, so live figures include garbage.";
    return Forced.NOTHING;
  }

  /** Returns sentences for the profile's health, such as why no collection could be forced. */
  public List<String> notes() {
    if (wholeHeap.isEmpty() && isSet("UseEpsilonGC")) {
      return List.of(
          "The Epsilon collector frees nothing, so all that was allocated counts as live.");
    }
    List<String> notes = new ArrayList<>();
    if (!followsOffHeap) {
      notes.add(
          "Without Statmem's native library, live figures may include garbage that young collections"
              + " and concurrent cycles have already freed. Only a full collection, which"
              + " -XX:+ExplicitGCInvokesConcurrent prevents, makes them true and can give a verdict.");
    }
    String reason = refusal;
    if (reason != null) {
      notes.add(reason);
    }
    return notes;
  }

  private boolean request() {
    if (!isSet("DisableExplicitGC")) {
      System.gc();
      return true;
    }
    try {
      // What jcmd calls GC.run. The flag doesn't apply to it.
      ManagementFactory.getPlatformMBeanServer()
          .invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcRun", null, null);
      return true;
    } catch (JMException | RuntimeException e) {
      refusal =
          "System.gc() is disabled and GC.run failed ("
              + e
              + "), so live figures include garbage. Remove -XX:+DisableExplicitGC.";
      return false;
    }
  }

  private static boolean isG1() {
    return isSet("UseG1GC");
  }

  private static boolean isSet(String flag) {
    return Jvm.flag(flag).equals("true");
  }

  private static long count(List<GarbageCollectorMXBean> beans) {
    long count = 0;
    for (GarbageCollectorMXBean bean : beans) {
      count += bean.getCollectionCount();
    }
    return count;
  }
}
