package dev.statmem.sampler.host.gc;

import dev.statmem.internal.model.HeapUse;
import dev.statmem.sampler.jvm.Jvm;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads how full the latest collection has left the heap. It belongs to the aggregator. */
public final class HeapGauge {
  private final List<MemoryPoolMXBean> young = new ArrayList<>();
  private final @Nullable MemoryPoolMXBean old;
  private final @Nullable MemoryPoolMXBean eden;
  private final CollectionWatch collections;

  private long wasteBytes;
  private HeapUse last = HeapUse.UNKNOWN;
  private double lastSurvivorBytes;

  public HeapGauge(CollectionWatch collections) {
    this.collections = collections;
    MemoryPoolMXBean found = null;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      switch (pool.getType() == MemoryType.HEAP ? pool.getName() : "") {
        case "G1 Old Gen", "PS Old Gen", "Tenured Gen" -> found = pool;
        case "" -> {}
        default -> young.add(pool);
      }
    }
    old = found;
    MemoryPoolMXBean newest = null;
    for (MemoryPoolMXBean pool : young) {
      newest = pool.getName().contains("Eden") ? pool : newest;
    }
    eden = newest;
  }

  /** Sets the room that can't be used and that the JVM doesn't count, which lowers the limit. */
  public void setWasteBytes(long bytes) {
    wasteBytes = Math.min(bytes, Runtime.getRuntime().maxMemory() / 3);
  }

  public long wasteBytes() {
    return wasteBytes;
  }

  /** Returns the bytes in use now, without the new ones that the next collection mostly frees. */
  public long usedOutsideEden() {
    return Jvm.heapBytesInUse() - (eden == null ? 0 : eden.getUsage().getUsed());
  }

  /**
   * Returns the heap as it was after the collections that have just been seen.
   *
   * @param survivorBytes the samples' estimate of what has outlived a collection
   * @param newerBytes the same for what has not met one yet
   */
  public HeapUse read(CollectionWatch.Collections seen, double survivorBytes, double newerBytes) {
    boolean whole = seen.whole() > 0;
    long usedBytes;
    if (old == null) {
      // These collectors count what the program allocated while they worked.
      usedBytes = Jvm.heapBytesInUse() - (long) newerBytes;
    } else {
      usedBytes = withYoung(whole ? afterCollection(old) : old.getUsage());
    }
    if (seen.g1Cycles() > 0 && !whole) {
      // The cycle has found garbage that only the next collections will free.
      long deadBytes = (long) (lastSurvivorBytes - survivorBytes);
      usedBytes -= Math.max(0, deadBytes - Math.max(0, last.usedBytes() - usedBytes));
    }
    usedBytes = Math.max(0, usedBytes);
    lastSurvivorBytes = survivorBytes;
    // Only a collector that stops the program for a full collection has a pool that we call old.
    last =
        new HeapUse(
            usedBytes,
            Math.max(usedBytes, limitBytes()),
            seen.exhausted(),
            whole && old != null && (seen.partial() == 0 || !Jvm.uses("G1")),
            collections.pausedNanos());
    return last;
  }

  private long withYoung(MemoryUsage oldUsage) {
    long usedBytes = oldUsage.getUsed();
    for (MemoryPoolMXBean pool : young) {
      usedBytes += afterCollection(pool).getUsed();
    }
    return usedBytes;
  }

  private static MemoryUsage afterCollection(MemoryPoolMXBean pool) {
    MemoryUsage usage = pool.getCollectionUsage();
    return usage != null ? usage : pool.getUsage();
  }

  /** Survivor spaces are no room to count on, and Parallel's can take 2/9 of the heap. */
  private long limitBytes() {
    if (old != null && eden != null && !Jvm.uses("G1")) {
      return old.getUsage().getMax() + eden.getUsage().getMax();
    }
    return Runtime.getRuntime().maxMemory() - wasteBytes;
  }
}
