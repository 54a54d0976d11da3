package dev.statmem.sampler.host.gc;

import dev.statmem.internal.model.HeapUse;
import dev.statmem.sampler.jvm.Jvm;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads how full the latest collection has left the heap. */
public final class HeapGauge {
  private final List<MemoryPoolMXBean> young = new ArrayList<>();
  private final @Nullable MemoryPoolMXBean old;
  private final boolean keepsSoftReferences = Jvm.numericFlag("SoftRefLRUPolicyMSPerMB", 0) > 0;

  // The aggregator writes this, and owns the rest.
  private volatile long wasteBytes;

  /** While it is used, the JVM clears it only as a last resort. */
  private SoftReference<Object> canary = new SoftReference<>(new Object());

  private boolean canaryDied;
  private HeapUse last = HeapUse.UNKNOWN;
  private double lastSurvivorBytes;

  public HeapGauge() {
    MemoryPoolMXBean found = null;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      switch (pool.getType() == MemoryType.HEAP ? pool.getName() : "") {
        case "G1 Old Gen", "PS Old Gen", "Tenured Gen" -> found = pool;
        case "" -> {}
        default -> young.add(pool);
      }
    }
    old = found;
  }

  /** Returns whether the program stands still during a collection of the whole heap. */
  public boolean isExactAfterWhole() {
    return old != null;
  }

  /**
   * Returns whether the old generation can't take the young one's room, as in Serial and Parallel.
   */
  public boolean hasFixedGenerations() {
    return old != null && !old.getName().startsWith("G1");
  }

  /** Sets the room that can't be used and that the JVM doesn't count, which lowers the limit. */
  public void setWasteBytes(long bytes) {
    wasteBytes = Math.min(bytes, Runtime.getRuntime().maxMemory() / 3);
  }

  /** Comes every round, so that the canary counts as used. */
  public void tend() {
    if (canary.get() == null) {
      canaryDied = true;
      canary = new SoftReference<>(new Object());
    }
  }

  /**
   * Returns the heap as it was after the collections that have just been seen.
   *
   * @param whole whether one of them collected all of it at once
   * @param survivorBytes the samples' estimate of what has outlived a collection
   * @param newerBytes the same for what has not met one yet
   */
  public HeapUse read(boolean whole, boolean g1Cycle, double survivorBytes, double newerBytes) {
    long usedBytes;
    if (old == null) {
      // These collectors count what the program allocated while they worked.
      usedBytes = Jvm.heapBytesInUse() - (long) newerBytes;
    } else {
      usedBytes = withYoung(whole ? afterCollection(old) : old.getUsage());
    }
    if (g1Cycle && !whole) {
      // The cycle has found garbage that only the next collections will free.
      long deadBytes = (long) (lastSurvivorBytes - survivorBytes);
      usedBytes -= Math.max(0, deadBytes - Math.max(0, last.usedBytes() - usedBytes));
    }
    usedBytes = Math.max(0, usedBytes);
    lastSurvivorBytes = survivorBytes;
    long limitBytes = limitBytes();
    tend();
    // The program may have caught its error and let go of everything before we look.
    boolean crowded =
        usedBytes >= HeapUse.CROWDED * limitBytes || last.share() >= HeapUse.NEARLY_FULL;
    boolean exhausted = canaryDied && keepsSoftReferences && crowded;
    canaryDied = false;
    last = new HeapUse(usedBytes, Math.max(usedBytes, limitBytes), exhausted);
    return last;
  }

  /**
   * Returns the share of the limit that the latest whole collection left in use, or 0 unless {@link
   * #isExactAfterWhole()}. Any thread may call it.
   */
  public double shareAfterWhole() {
    return old == null ? 0 : (double) withYoung(afterCollection(old)) / limitBytes();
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
    if (old != null && hasFixedGenerations()) {
      for (MemoryPoolMXBean pool : young) {
        if (pool.getName().contains("Eden")) {
          return old.getUsage().getMax() + pool.getUsage().getMax();
        }
      }
    }
    return Runtime.getRuntime().maxMemory() - wasteBytes;
  }
}
