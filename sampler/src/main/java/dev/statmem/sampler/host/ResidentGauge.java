package dev.statmem.sampler.host;

import dev.statmem.internal.model.Resident;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.nio.charset.StandardCharsets;

/** Reads the process's resident size. The housekeeper does that, since opening a file locks. */
public final class ResidentGauge {
  /** Tests name another file, to stand in for other systems. */
  private final String statusFile = System.getProperty("statmem.test.status", "/proc/self/status");

  // Written by the housekeeper; read by anyone.
  private volatile Resident latest = Resident.NONE;

  public Resident latest() {
    return latest;
  }

  void read() {
    String status = status();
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
    long heapBytes = heapIsShared ? bytes(status, "RssShmem") : Math.min(committedBytes, peakBytes);
    latest = new Resident(bytes(status, "VmRSS"), bytes(status, "RssFile"), heapBytes, codeBytes);
  }

  /** Returns nothing where there is no such file, or no permission to read it. */
  private String status() {
    try {
      // Asked first, since the exception would show in the program's own monitoring.
      if (File.separatorChar != '/' || !new File(statusFile).exists()) {
        return "";
      }
      try (InputStream in = new FileInputStream(statusFile)) {
        return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
      }
    } catch (IOException | SecurityException e) {
      return "";
    }
  }

  /** Reads a line such as {@code VmRSS: 1234 kB}, or returns 0. */
  private static long bytes(String status, String key) {
    int start = status.indexOf('\n' + key + ':');
    int end = start < 0 ? -1 : status.indexOf("kB", start);
    return end < 0
        ? 0
        : 1024 * Long.parseLong(status.substring(start + key.length() + 2, end).strip());
  }
}
