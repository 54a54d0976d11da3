package dev.statmem.sampler.host;

import dev.statmem.internal.model.Resident;
import dev.statmem.sampler.jvm.SystemFile;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;

/** Reads the process's resident size. The housekeeper does that, since opening a file locks. */
public final class ResidentGauge {
  // Written by the housekeeper; read by anyone.
  private volatile Resident latest = Resident.NONE;

  public Resident latest() {
    return latest;
  }

  void read() {
    SystemFile status = SystemFile.read("/proc/self/status");
    long committedBytes = 0;
    long peakBytes = 0;
    long codeBytes = 0;
    boolean heapIsShared = false;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      MemoryUsage usage = pool.getUsage();
      if (pool.getType() == MemoryType.HEAP) {
        committedBytes += usage.getCommitted();
        peakBytes += pool.getPeakUsage().getUsed();
        heapIsShared |= pool.getName().startsWith("Z");
      } else if (!pool.getName().equals("Compressed Class Space")) { // Metaspace includes it.
        codeBytes += usage.getUsed();
      }
    }
    // A page stays resident once it is touched, until the collector gives it back. ZGC's heap is
    // shared memory, which the system counts for us.
    long heapBytes = heapIsShared ? status.bytes("RssShmem:") : Math.min(committedBytes, peakBytes);
    latest = new Resident(status.bytes("VmRSS:"), status.bytes("RssFile:"), heapBytes, codeBytes);
  }
}
