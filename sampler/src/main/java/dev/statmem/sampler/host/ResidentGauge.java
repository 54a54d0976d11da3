package dev.statmem.sampler.host;

import dev.statmem.internal.model.Resident;
import dev.statmem.sampler.intake.resource.SampledBlocks;
import dev.statmem.sampler.jvm.CpuTimes;
import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.sampler.jvm.MemoryRoom;
import dev.statmem.sampler.jvm.SystemFile;
import dev.statmem.sampler.shim.ResidentPages;
import dev.statmem.sampler.shim.Shim;
import dev.statmem.sampler.shim.Shortages;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;

/** Reads the process's resident size. The housekeeper does that, since opening a file locks. */
public final class ResidentGauge {
  // The gap grows with the run's age, as that of the timeline's points does, and with its own cost.
  private static final long LEAST_GAP_NANOS = 450_000_000;
  private static final long MOST_GAP_NANOS = 10_000_000_000L;
  private static final int GAPS_PER_AGE = 100;
  private static final int GAPS_PER_COST = 100;

  // Written by the housekeeper; read by anyone.
  private volatile Resident latest = Resident.NONE;

  // These belong to the housekeeper.
  private final long startNanos = System.nanoTime();
  private long dueNanos = startNanos;

  /** Returns the latest reading, with the JVM's own counts as they are now. */
  public Resident latest() {
    Resident read = latest;
    if (!read.wasRead()) {
      return read;
    }
    long threads = ManagementFactory.getThreadMXBean().getThreadCount();
    return read.with(
        new Resident.Counts(
            Shortages.metaspace().getUsed(),
            Shortages.metaspaceLimitBytes(),
            threads,
            threads * SampledBlocks.usualStackBytes()));
  }

  void readIfDue() {
    long nowNanos = System.nanoTime();
    if (nowNanos - dueNanos >= 0) {
      long cpuNanos = CpuTimes.currentThreadNanos();
      read();
      long costNanos = CpuTimes.currentThreadNanos() - cpuNanos;
      // The first readings cost what their classes do.
      long gapNanos = Math.min(GAPS_PER_COST * costNanos, (nowNanos - startNanos) / 10);
      gapNanos = Math.max(gapNanos, (nowNanos - startNanos) / GAPS_PER_AGE);
      dueNanos = nowNanos + Math.max(LEAST_GAP_NANOS, Math.min(MOST_GAP_NANOS, gapNanos));
    }
  }

  private void read() {
    long committedBytes = 0;
    long peakBytes = 0;
    long codeBytes = 0;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getType() == MemoryType.HEAP) {
        committedBytes += pool.getUsage().getCommitted();
        peakBytes += pool.getPeakUsage().getUsed();
      } else if (!pool.getName().equals("Compressed Class Space")) { // Metaspace includes it.
        codeBytes += pool.getUsage().getUsed();
      }
    }
    long stackBytes = Shim.isLoaded() ? ResidentPages.ofStacks() : 0;
    long heapBytes = Shim.isLoaded() && !Jvm.uses("Z") ? ResidentPages.ofHeap() : -1;
    SystemFile status = SystemFile.read("/proc/self/status");
    if (heapBytes < 0) {
      // ZGC's heap is shared memory, which the system counts. Else a page stays once it is touched.
      heapBytes = Jvm.uses("Z") ? status.bytes("RssShmem:") : Math.min(committedBytes, peakBytes);
    }
    latest =
        new Resident(
            status.bytes("VmRSS:"),
            status.bytes("RssFile:"),
            heapBytes,
            codeBytes,
            stackBytes,
            MemoryRoom.read().containerLimitBytes(),
            Resident.Counts.NONE);
  }
}
