package dev.statmem.sampler.jvm;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JVM's version, collector and flags. */
public final class Jvm {
  private static final @Nullable HotSpotDiagnosticMXBean FLAGS =
      ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
  private static final String COLLECTOR = findCollector();
  private static final long ZGC_MAX_TLAB_BYTES = 256 << 10;

  private Jvm() {}

  /** Returns a flag's value, or "" if this JVM doesn't have it. */
  public static String flag(String name) {
    try {
      return FLAGS == null ? "" : FLAGS.getVMOption(name).getValue();
    } catch (IllegalArgumentException unknown) {
      return "";
    }
  }

  public static long numericFlag(String name, long otherwise) {
    String value = flag(name);
    return value.isEmpty() ? otherwise : Long.parseLong(value);
  }

  public static String description() {
    return System.getProperty("java.vm.name")
        + " "
        + System.getProperty("java.version")
        + ", "
        + COLLECTOR;
  }

  public static boolean hasGenerationalZgc() {
    return COLLECTOR.equals("ZGC")
        && (Runtime.version().feature() >= 24 || flag("ZGenerational").equals("true"));
  }

  /** Returns the size of G1's regions, or 0 under another collector. */
  public static long g1RegionBytes() {
    return COLLECTOR.equals("G1GC") ? numericFlag("G1HeapRegionSize", 0) : 0;
  }

  /** Returns the largest thread-local allocation buffer that the collector hands out. */
  public static long maxTlabBytes() {
    if (COLLECTOR.equals("ZGC") || COLLECTOR.equals("ShenandoahGC")) {
      return ZGC_MAX_TLAB_BYTES;
    }
    long regionBytes = g1RegionBytes();
    return regionBytes > 0 ? regionBytes / 2 : Long.MAX_VALUE;
  }

  private static String findCollector() {
    for (String name :
        List.of("G1GC", "SerialGC", "ParallelGC", "ZGC", "ShenandoahGC", "EpsilonGC")) {
      if (flag("Use" + name).equals("true")) {
        return name;
      }
    }
    return "unknown collector";
  }
}
