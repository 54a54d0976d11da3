package dev.statmem.sampler.engine.jvmti;

import dev.statmem.Engine;
import dev.statmem.internal.model.Counter;
import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.engine.AllocationSink;
import dev.statmem.sampler.engine.EngineReport;
import dev.statmem.sampler.engine.jvmti.NativeSampler.Statistic;
import dev.statmem.sampler.engine.jvmti.Proof.Outcome;
import dev.statmem.sampler.jvm.AllocationCounters;
import dev.statmem.sampler.jvm.EngineUnavailableException;
import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.sampler.jvm.Switches;
import dev.statmem.sampler.jvm.Threads;
import dev.statmem.sampler.shim.Shim;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Samples through JVMTI's {@code SampledObjectAlloc} event, aimed where {@link Proof} allows. */
public final class JvmtiEngine implements AllocationEngine {
  private static final String UNSAFE_PROPERTY = "statmem.unsafeJvmtiOnGenerationalZgc";
  private static final int CAPABILITY_TAKEN = 98;
  private static final int FIRST_JDK_WITH_EXACT_COUNTING = 25;
  private static final long QUIET_THREAD_BYTES = 128 << 10;

  /**
   * When aiming, the JVM draws a gap itself only after an event that it does not post, as while it
   * makes an array class or saves a virtual thread's stack. Any longer one would hide objects.
   */
  private static final int STRAY_INTERVAL_BYTES = 0;

  final AllocationSink sink;
  private final Outcome outcome;
  private final boolean unsafe;
  private final boolean guarded;
  private final boolean countsExactly;
  private final long[] olderThreadIds;

  // Written under this object's lock; read by anyone.
  private volatile long intervalBytes;

  // Set by any callback.
  volatile boolean sawValueObjects;

  // Guarded by this.
  private boolean enabled;

  // Set once, at close, since the shim's statistics belong to the next run from then on.
  private volatile @Nullable EngineReport finalReport;

  private JvmtiEngine(AllocationSink sink, Outcome outcome, boolean unsafe, boolean guarded) {
    this.sink = sink;
    this.intervalBytes = sink.nextIntervalBytes();
    this.outcome = outcome;
    this.unsafe = unsafe;
    this.guarded = guarded;
    this.countsExactly =
        isAimed()
            ? outcome == Outcome.COUNTS_FROM_LAST_EVENT
            : Runtime.version().feature() >= FIRST_JDK_WITH_EXACT_COUNTING;
    // Since JDK 25 a thread's first gap includes what it allocated before we started.
    this.olderThreadIds =
        AllocationCounters.threadsBelow(countsExactly ? QUIET_THREAD_BYTES : Long.MAX_VALUE);
  }

  /**
   * Starts the engine, paused.
   *
   * @param byName whether the user asked for this engine, which the unsafe property needs
   * @throws EngineUnavailableException with the cause and the cure
   */
  @SuppressWarnings("EnumOrdinal") // The order is the contract with the shim.
  public static AllocationEngine start(AllocationSink sink, boolean byName) {
    boolean aim = Switches.isOn(Proof.AIM_PROPERTY);
    String hazard = hazard();
    boolean allowed = byName && Boolean.getBoolean(UNSAFE_PROPERTY);
    boolean guards =
        aim
            && Jvm.hasGenerationalZgc()
            && Runtime.version().feature() >= FIRST_JDK_WITH_EXACT_COUNTING;
    if (hazard != null && !guards && !allowed) {
      throw refusal(hazard);
    }
    Shim.load();
    open(Jvm.hasGenerationalZgc() && !guards, guards);
    boolean guarded = false;
    try {
      Outcome outcome = aim ? Proof.outcome() : Outcome.SWITCHED_OFF;
      guarded = guards && outcome == Outcome.COUNTS_FROM_LAST_EVENT && CloneGuard.set(true);
      if (hazard != null && !guarded && !allowed) {
        throw refusal(hazard);
      }
      JvmtiEngine engine = new JvmtiEngine(sink, outcome, hazard != null && !guarded, guarded);
      // Links what the callback calls, while loading a class is still safe.
      engine.countsFirstEventOf(NativeSampler.allocatedBytes());
      engine.nextIntervalBytes();
      boolean unused = NativeSampler.isOnCarrier();
      NativeSampler.engine = engine;
      engine.setEnabled(false);
      NativeSampler.begin(outcome.ordinal());
      return engine;
    } catch (RuntimeException | Error failure) {
      release(guarded);
      throw failure;
    }
  }

  private static void release(boolean guarded) {
    NativeSampler.close();
    NativeSampler.engine = null;
    if (guarded) {
      CloneGuard.set(false);
    }
  }

  private static EngineUnavailableException refusal(String hazard) {
    return new EngineUnavailableException(
        hazard
            + " or the bytecode engine, or ask for JVMTI by name with -D"
            + UNSAFE_PROPERTY
            + "=true.");
  }

  /** Returns why JVMTI's event may harm this JVM, and the beginning of the cure; or null. */
  private static @Nullable String hazard() {
    if (!Jvm.showsFlags()) {
      return "This JVM has no HotSpotDiagnosticMXBean to name its collector, and JVMTI allocation sampling can corrupt the heap under some. Use a HotSpot JVM";
    } else if (Jvm.hasGenerationalZgc()) {
      return "JVMTI allocation sampling can corrupt the heap under generational ZGC (JDK-8383421), unless it is aimed on JDK 25 or later. Use another collector";
    } else if (Jvm.hasGenerationalShenandoah()) {
      return "JVMTI allocation sampling can corrupt the heap under generational Shenandoah. Use another collector";
    }
    return null;
  }

  private static void open(boolean skipClones, boolean eventsWait) {
    int error = NativeSampler.open(skipClones, eventsWait, ThreadLocalRandom.current().nextLong());
    if (error != 0) {
      throw new EngineUnavailableException(
          error == CAPABILITY_TAKEN
              ? "Another agent, such as async-profiler or a second copy of Statmem, holds the JVM's one allocation sampling capability. Stop it first, or use the bytecode engine."
              : "This JVM refused allocation sampling with JVMTI error "
                  + error
                  + ". Use the bytecode engine.");
    }
  }

  private boolean isAimed() {
    return outcome.obstacle == null;
  }

  /** Returns whether the JVM's own first gap of that thread lies within this run. */
  boolean countsFirstEventOf(long threadId) {
    // Asked once for each thread, so a sort would cost the start more than it saved.
    for (long id : olderThreadIds) {
      if (id == threadId) {
        return true;
      }
    }
    return false;
  }

  /** Returns the interval for the current thread's next gap. It is safe inside a callback. */
  long nextIntervalBytes() {
    long ownBytes = sink.nextIntervalBytes();
    return Threads.isVirtualOrCarrier(Thread.currentThread())
        ? Math.min(ownBytes, intervalBytes)
        : ownBytes;
  }

  /** Gaps belong to carriers, and a virtual thread may move to any of them. */
  @Override
  public boolean sharesGaps(boolean virtualThread) {
    return virtualThread || !isAimed();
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
      NativeSampler.setIntervals(
          enabled ? intervalBytes : NativeSampler.PAUSED, jvmIntervalBytes());
    }
  }

  private int jvmIntervalBytes() {
    if (isAimed()) {
      return STRAY_INTERVAL_BYTES;
    }
    return enabled ? plainIntervalBytes() : NativeSampler.DEFAULT_INTERVAL_BYTES;
  }

  private int plainIntervalBytes() {
    return (int) Math.min(intervalBytes, NativeSampler.DEFAULT_INTERVAL_BYTES);
  }

  @Override
  public void primeCurrentThread() {
    long dueBytes = isAimed() ? sink.nextIntervalBytes() : plainIntervalBytes();
    if (finalReport == null) {
      NativeSampler.prime(Thread.currentThread(), dueBytes);
    }
  }

  @SuppressWarnings("EnumOrdinal") // The order is the contract with the shim.
  private static long count(Statistic statistic) {
    return NativeSampler.count(statistic.ordinal());
  }

  @Override
  public double biasAllowance() {
    EngineReport last = finalReport;
    if (last != null) {
      return last.biasAllowance();
    }
    return isAimed()
        ? Bias.allowanceWhenAimed(count(Statistic.AIMED), count(Statistic.LATE))
        : Bias.allowanceWhenPlain(countsExactly, count(Statistic.THREAD_STARTS));
  }

  @Override
  public EngineReport report() {
    EngineReport last = finalReport;
    if (last != null) {
      return last;
    }
    double allowance = biasAllowance();
    List<String> notes =
        new ArrayList<>(
            outcome.obstacle == null
                ? Bias.notesWhenAimed(allowance)
                : Bias.notesWhenPlain(outcome.obstacle, countsExactly, allowance));
    if (unsafe) {
      notes.add(
          Jvm.hasGenerationalZgc()
              ? "JVMTI runs on generational ZGC, which is unsafe. Objects made by clone() are skipped."
              : "JVMTI runs on a collector where it may be unsafe.");
    }
    if (sawValueObjects) {
      notes.add(
          "Value objects have no identity to follow, so they count as allocated and never as live.");
    }
    return new EngineReport(
        Engine.JVMTI,
        isAimed() ? intervalBytes : plainIntervalBytes(),
        count(Statistic.JUNK_BYTES),
        allowance,
        Map.of(
            Counter.ENGINE_EVENTS, count(Statistic.EVENTS),
            Counter.AIMED_SAMPLES, count(Statistic.AIMED),
            Counter.LATE_SAMPLES, count(Statistic.LATE),
            Counter.FAILURES, count(Statistic.FAILURES),
            Counter.SKIPPED_CLONES, count(Statistic.SKIPPED_CLONES)),
        notes);
  }

  @Override
  public synchronized void close() {
    if (finalReport == null) {
      try {
        finalReport = report();
      } finally {
        release(guarded);
      }
    }
  }
}
