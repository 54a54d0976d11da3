package dev.statmem.sampler.jvm;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The JVM's version, collector and flags. */
public final class Jvm {
  private static final boolean SHOWS_FLAGS = findsFlags();
  private static final String COLLECTOR = findCollector();

  /** A class of its own, since some JVMs lack the bean's very interface. */
  private static final class Flags {
    static final @Nullable HotSpotDiagnosticMXBean BEAN =
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
  }

  private Jvm() {}

  private static boolean findsFlags() {
    try {
      return Flags.BEAN != null;
    } catch (LinkageError missing) {
      return false;
    }
  }

  /** Returns false for a JVM that is not HotSpot, or hides its flags. Its collector is unknown. */
  public static boolean showsFlags() {
    return SHOWS_FLAGS;
  }

  /** Returns a flag's value, or "" if this JVM doesn't have it. */
  public static String flag(String name) {
    try {
      return SHOWS_FLAGS ? Objects.requireNonNull(Flags.BEAN).getVMOption(name).getValue() : "";
    } catch (IllegalArgumentException unknown) {
      return "";
    }
  }

  public static boolean isSet(String flag) {
    return flag(flag).equals("true");
  }

  /** Sets one of the flags that may change while the JVM runs. */
  public static void setFlag(String name, String value) {
    Objects.requireNonNull(Flags.BEAN).setVMOption(name, value);
  }

  /** Takes the name in a flag such as {@code -XX:+UseG1GC}, which there is {@code G1}. */
  public static boolean uses(String collector) {
    return COLLECTOR.length() == collector.length() + 2 && COLLECTOR.startsWith(collector);
  }

  /** Returns whether young and full collections stop the program. */
  public static boolean stopsTheWorld() {
    return uses("G1") || uses("Parallel") || uses("Serial");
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
    return uses("Z") && (Runtime.version().feature() >= 24 || isSet("ZGenerational"));
  }

  public static boolean hasGenerationalShenandoah() {
    return uses("Shenandoah") && flag("ShenandoahGCMode").equals("generational");
  }

  /** Returns the size of G1's regions, or 0 under another collector. */
  public static long g1RegionBytes() {
    return uses("G1") ? numericFlag("G1HeapRegionSize", 0) : 0;
  }

  /** Returns the bytes of the heap that are in use now, garbage included. */
  public static long heapBytesInUse() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  private static String findCollector() {
    for (String name :
        List.of("G1GC", "SerialGC", "ParallelGC", "ZGC", "ShenandoahGC", "EpsilonGC")) {
      if (isSet("Use" + name)) {
        return name;
      }
    }
    return "unknown collector";
  }

  /** Returns whether the shutdown hooks have begun, when unweaving would only delay the exit. */
  public static boolean isExiting() {
    try {
      Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
      return false;
    } catch (IllegalStateException exiting) {
      return true;
    } catch (SecurityException unknown) {
      return false;
    }
  }
}
