package dev.statmem.sampler.gc;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Notices collections, and knows which of them show liveness. */
public final class CollectionWatch {
  /**
   * The collections since the last poll.
   *
   * @param showsLiveness whether one of them covered the whole heap
   */
  public record Collections(int count, boolean showsLiveness) {}

  private static final Set<String> WHOLE_HEAP =
      Set.of(
          "G1 Old Generation",
          "PS MarkSweep",
          "MarkSweepCompact",
          "ZGC Cycles",
          "ZGC Major Cycles",
          "Shenandoah Cycles");
  private static final Set<String> YOUNG =
      Set.of("G1 Young Generation", "PS Scavenge", "Copy", "ZGC Minor Cycles");

  private final List<GarbageCollectorMXBean> beans = ManagementFactory.getGarbageCollectorMXBeans();

  // These belong to the thread that polls.
  private long young = count(YOUNG);
  private long wholeHeap = count(WHOLE_HEAP);

  /** Returns what ran since the last call, or null if nothing did. One thread calls it, often. */
  public @Nullable Collections poll() {
    long newYoung = count(YOUNG) - young;
    long newWholeHeap = count(WHOLE_HEAP) - wholeHeap;
    young += newYoung;
    wholeHeap += newWholeHeap;
    return newYoung + newWholeHeap == 0
        ? null
        : new Collections((int) (newYoung + newWholeHeap), newWholeHeap > 0);
  }

  /** Collects the whole heap and waits, on any thread. Returns false if this JVM won't. */
  public boolean collect() {
    long before = count(WHOLE_HEAP);
    System.gc();
    return count(WHOLE_HEAP) > before;
  }

  /** Returns sentences for the profile's health, such as why no collection could be forced. */
  public List<String> notes() {
    return List.of();
  }

  private long count(Set<String> names) {
    long count = 0;
    for (GarbageCollectorMXBean bean : beans) {
      count += names.contains(bean.getName()) ? bean.getCollectionCount() : 0;
    }
    return count;
  }
}
