package dev.statmem.sampler.intake.resource;

import dev.statmem.sampler.shim.Shortages;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicLong;

/** Estimates a class's metaspace from its file, and scales that by how metaspace really grows. */
public final class ClassSizes {
  /** The JVM's record of any class, with its tables of methods. */
  private static final long FIXED_BYTES = 900;

  /** A scale rests on about the last megabyte of classes. */
  private static final double MEMORY_BYTES = 1 << 20;

  /** The JIT's profiles are metaspace too, and must not all go to a few classes. */
  private static final double MAX_SCALE = 4;

  private final AtomicLong definedClasses = new AtomicLong();
  private final AtomicLong definedBytes = new AtomicLong();

  // Written by the housekeeper; read by anyone.
  private volatile double scale = 1;

  // These belong to the housekeeper.
  private double weightBytes;
  private long lastUsedBytes;
  private long lastLoaded;
  private long lastUnloaded = -1;

  long sizeOf(int fileBytes) {
    definedClasses.incrementAndGet();
    definedBytes.addAndGet(FIXED_BYTES + fileBytes);
    return (long) (scale * (FIXED_BYTES + fileBytes));
  }

  /** Compares the classes since the last call with what metaspace has gained. */
  public void calibrate() {
    if (definedClasses.get() == 0) {
      return;
    }
    ClassLoadingMXBean jvm = ManagementFactory.getClassLoadingMXBean();
    long usedBytes = Shortages.metaspace().getUsed();
    long loaded = jvm.getTotalLoadedClassCount();
    long unloaded = jvm.getUnloadedClassCount();
    double classes = (double) definedClasses.getAndSet(0);
    double bytes = (double) definedBytes.getAndSet(0);
    // The JVM also loads classes by itself, and one that it unloads hides as much again.
    if (unloaded == lastUnloaded
        && usedBytes > lastUsedBytes
        && classes > 0.9 * (loaded - lastLoaded)) {
      double seen = Math.min(MAX_SCALE, (usedBytes - lastUsedBytes) / Math.max(1, bytes));
      scale = (scale * weightBytes + seen * bytes) / Math.max(1, weightBytes + bytes);
      weightBytes = Math.min(MEMORY_BYTES, weightBytes + bytes);
    }
    lastUsedBytes = usedBytes;
    lastLoaded = loaded;
    lastUnloaded = unloaded;
  }
}
