package dev.statmem.sampler.host.gc;

import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.sampler.shim.GcEvents;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import javax.management.JMException;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Asks the JVM to collect its whole heap, as {@code System.gc()} does. Any thread may. */
public final class FullCollections {
  /**
   * A request is dropped while a thread is in a JNI critical section, as when it deflates. The JVM
   * then stops that thread as it leaves, for a young collection. Only a request that comes just
   * then finds the way clear, so requests follow one another at once, with a rare pause for a
   * thread that needs our core.
   */
  private static final long RETRY_NANOS = 1_500_000_000;

  private static final int ATTEMPTS_PER_PAUSE = 64;
  private static final long PAUSE_NANOS = 2_000_000;

  private final CollectionWatch watch;
  private volatile @Nullable String refusal;

  public FullCollections(CollectionWatch watch) {
    this.watch = watch;
  }

  /** Collects and waits. It goes round {@code -XX:+DisableExplicitGC} where it can. */
  public Forced collect() {
    boolean disabled = Jvm.isSet("DisableExplicitGC");
    if (Jvm.uses("Epsilon")) {
      return Forced.NOTHING;
    } else if (disabled && (Jvm.uses("Shenandoah") || !canGoRoundTheFlag())) {
      refusal =
          "No collection can be forced here, so live figures include garbage. Remove -XX:+DisableExplicitGC.";
      return Forced.NOTHING;
    }
    // Where no bean counts what was asked for, its first pause shows that it ran.
    boolean uncounted =
        !watch.countsWhole() || (Jvm.uses("G1") && Jvm.isSet("ExplicitGCInvokesConcurrent"));
    long before = count(uncounted);
    long deadline = System.nanoTime() + (Jvm.stopsTheWorld() ? RETRY_NANOS : 0);
    for (int attempt = 1; attempt == 1 || System.nanoTime() - deadline < 0; attempt++) {
      if (attempt % ATTEMPTS_PER_PAUSE == 0) {
        LockSupport.parkNanos(PAUSE_NANOS);
      }
      request(disabled);
      if (count(uncounted) > before) {
        refusal = null;
        return uncounted && !watch.followsOffHeap() ? Forced.UNTRUSTED : Forced.WHOLE_HEAP;
      }
    }
    refusal = "The JVM ignored the last request for a collection, so live figures include garbage.";
    return Forced.NOTHING;
  }

  private long count(boolean anyCollection) {
    return watch.wholeCount() + (anyCollection ? watch.partialCount() : 0);
  }

  /** Creating an MBean server would set up the JDK's logging before the host has chosen its own. */
  private boolean canGoRoundTheFlag() {
    return watch.followsOffHeap() || hasServer();
  }

  private static boolean hasServer() {
    return !MBeanServerFactory.findMBeanServer(null).isEmpty();
  }

  private void request(boolean disabled) {
    if (!disabled) {
      System.gc();
    } else if (watch.followsOffHeap()) {
      GcEvents.collect();
    } else {
      try {
        // What jcmd calls GC.run.
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcRun", null, null);
      } catch (JMException e) {
        throw new IllegalStateException("System.gc() is disabled, and GC.run failed.", e);
      }
    }
  }

  /** Returns sentences for the profile's health, such as why no collection could be forced. */
  public List<String> notes() {
    if (Jvm.uses("Epsilon")) {
      return List.of(
          "The Epsilon collector frees nothing, so all that was allocated counts as live.");
    }
    List<String> notes = new ArrayList<>();
    if (!watch.followsOffHeap()) {
      notes.add(
          "Without Statmem's native library, live figures may include garbage that young collections"
              + " and concurrent cycles have already freed. Only a full collection, which"
              + " -XX:+ExplicitGCInvokesConcurrent prevents, makes them true and can give a verdict.");
    }
    String reason = refusal;
    if (reason != null) {
      notes.add(reason);
    }
    return notes;
  }
}
