package dev.statmem.sampler.jvmti;

import dev.statmem.Engine;
import dev.statmem.internal.Counter;
import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.engine.AllocationSink;
import dev.statmem.sampler.engine.EngineReport;
import dev.statmem.sampler.engine.EngineUnavailableException;
import dev.statmem.sampler.jvm.AllocationCounters;
import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.sampler.jvmti.NativeSampler.Statistic;
import dev.statmem.sampler.shim.Shim;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Samples through JVMTI's {@code SampledObjectAlloc} event. */
public final class JvmtiEngine implements AllocationEngine {
  private static final String UNSAFE_PROPERTY = "statmem.unsafeJvmtiOnGenerationalZgc";
  private static final int CAPABILITY_TAKEN = 98;
  private static final int FIRST_JDK_WITH_EXACT_COUNTING = 25;
  private static final long QUIET_THREAD_BYTES = 128 << 10;

  /** What is left of either of the JVM's biases under the shim's policy; see docs/estimates.md. */
  private static final double RESIDUAL_BIAS = 0.03;

  private static final long NEGLIGIBLE_SUSPECT_BYTES = 16 << 20;

  private final boolean skipsClones;

  // Guarded by this.
  private long intervalBytes;
  private boolean enabled;

  // Set once, at close, since the shim's statistics belong to the next run from then on.
  private volatile @Nullable EngineReport finalReport;

  private JvmtiEngine(long intervalBytes, boolean skipsClones) {
    this.intervalBytes = intervalBytes;
    this.skipsClones = skipsClones;
  }

  /**
   * Starts the engine, paused.
   *
   * @param byName whether the user asked for this engine, which the unsafe property needs
   * @throws EngineUnavailableException with the cause and the cure
   */
  public static AllocationEngine start(AllocationSink sink, long intervalBytes, boolean byName) {
    boolean unsafe = Jvm.hasGenerationalZgc();
    if (unsafe && !(byName && Boolean.getBoolean(UNSAFE_PROPERTY))) {
      throw new EngineUnavailableException(
          "JVMTI allocation sampling can corrupt the heap under generational ZGC (JDK-8383421). Use another collector or the bytecode engine, or ask for JVMTI by name with -D"
              + UNSAFE_PROPERTY
              + "=true.");
    }
    Shim.load();
    long[] quietThreadIds = AllocationCounters.threadsBelow(QUIET_THREAD_BYTES);
    // Links what the callback calls, while loading a class is still safe.
    NativeSampler.isAmong(quietThreadIds, NativeSampler.allocatedBytes());
    NativeSampler.target = new NativeSampler.Target(sink, quietThreadIds);
    boolean exactCounting = Runtime.version().feature() >= FIRST_JDK_WITH_EXACT_COUNTING;
    int error =
        NativeSampler.start(
            exactCounting ? 0 : Jvm.maxTlabBytes(), unsafe, ThreadLocalRandom.current().nextLong());
    if (error != 0) {
      NativeSampler.target = null;
      throw new EngineUnavailableException(
          error == CAPABILITY_TAKEN
              ? "Another agent, such as async-profiler or a second copy of Statmem, holds the JVM's one allocation sampling capability. Stop it first, or use the bytecode engine."
              : "This JVM refused allocation sampling with JVMTI error "
                  + error
                  + ". Use the bytecode engine.");
    }
    return new JvmtiEngine(intervalBytes, unsafe);
  }

  @Override
  public synchronized void setIntervalBytes(long meanBytes) {
    intervalBytes = meanBytes;
    setEnabled(enabled);
  }

  @Override
  public synchronized void setEnabled(boolean enabled) {
    this.enabled = enabled;
    if (finalReport == null) {
      NativeSampler.setWantedInterval(enabled ? intervalBytes : NativeSampler.PAUSED);
    }
  }

  @Override
  public void primeCurrentThread() {
    if (finalReport == null) {
      NativeSampler.prime(Thread.currentThread());
    }
  }

  @Override
  @SuppressWarnings("EnumOrdinal") // The order is the contract with the shim.
  public EngineReport report() {
    EngineReport last = finalReport;
    if (last != null) {
      return last;
    }
    long[] values = new long[Statistic.values().length];
    NativeSampler.readStatistics(values);
    List<String> causes = new ArrayList<>();
    if (values[Statistic.SUSPECT_BYTES.ordinal()] > NEGLIGIBLE_SUSPECT_BYTES) {
      causes.add("large objects before JDK 25");
    }
    if (values[Statistic.SCATTERED_THREADS.ordinal()] > 0) {
      causes.add("many thread starts");
    }
    List<String> notes = new ArrayList<>();
    if (!causes.isEmpty()) {
      notes.add(
          "The JVM's sampler is biased by "
              + String.join(" and by ", causes)
              + ". It ran at a finer interval to dilute that, and intervals are widened by "
              + Math.round(100 * RESIDUAL_BIAS)
              + "% for what remains.");
    }
    if (skipsClones) {
      notes.add(
          "JVMTI runs on generational ZGC, which is unsafe. Objects made by clone() are skipped.");
    }
    return new EngineReport(
        Engine.JVMTI,
        values[Statistic.JVM_INTERVAL_BYTES.ordinal()],
        values[Statistic.JUNK_BYTES.ordinal()],
        causes.isEmpty() ? 0 : RESIDUAL_BIAS,
        Map.of(
            Counter.ENGINE_EVENTS, values[Statistic.EVENTS.ordinal()],
            Counter.FINE_ENGINE_EVENTS, values[Statistic.FINE_EVENTS.ordinal()],
            Counter.FAILURES, values[Statistic.FAILURES.ordinal()],
            Counter.SKIPPED_CLONES, values[Statistic.SKIPPED_CLONES.ordinal()]),
        notes);
  }

  @Override
  public synchronized void close() {
    if (finalReport == null) {
      try {
        finalReport = report();
      } finally {
        NativeSampler.stop();
        NativeSampler.target = null;
      }
    }
  }
}
