package dev.statmem.jmh.common;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * The memory that this JVM uses.
 *
 * @param heapBytes what a full collection leaves on the heap
 * @param nativeBytes the resident size less the heap: compiled code, classes, stacks, and malloc
 */
public record Footprint(long heapBytes, long nativeBytes) {
  /** Returns the flags that a reading needs: a resident heap, which collections compact fully. */
  public static List<String> flags(int heapMib) {
    return List.of(
        "-Xms" + heapMib + "m",
        "-Xmx" + heapMib + "m",
        "-XX:+AlwaysPreTouch",
        "-XX:MarkSweepDeadRatio=0");
  }

  /** Collects, and reads Linux's {@code /proc}. */
  public static Footprint measure() throws IOException {
    return withHeap(heapBytesAfterGc());
  }

  /** Forces nothing: the heap is as the last full collection left it. It needs SerialGC. */
  public static Footprint asLastCollected() throws IOException {
    return withHeap(collectedBytes(pool -> pool.getName().equals("Tenured Gen")));
  }

  private static Footprint withHeap(long heapBytes) throws IOException {
    trimNativeHeap();
    for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
      if (line.startsWith("VmRSS:")) {
        long residentBytes = Long.parseLong(line.replaceAll("\\D", "")) << 10;
        return new Footprint(heapBytes, residentBytes - Runtime.getRuntime().totalMemory());
      }
    }
    throw new IOException("/proc/self/status has no VmRSS.");
  }

  public static long heapBytesAfterGc() {
    System.gc();
    return collectedBytes(pool -> pool.getType() == MemoryType.HEAP);
  }

  private static long collectedBytes(Predicate<MemoryPoolMXBean> pools) {
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pools)
        .map(MemoryPoolMXBean::getCollectionUsage)
        .mapToLong(usage -> usage.getUsed())
        .sum();
  }

  /** Makes malloc give back what is free, which would otherwise look like use. */
  private static void trimNativeHeap() throws IOException {
    try {
      ManagementFactory.getPlatformMBeanServer()
          .invoke(
              new ObjectName("com.sun.management:type=DiagnosticCommand"),
              "systemTrimNativeHeap",
              new Object[0],
              new String[0]);
    } catch (JMException e) {
      throw new IOException("Measuring native memory needs System.trim_native_heap.", e);
    }
  }
}
