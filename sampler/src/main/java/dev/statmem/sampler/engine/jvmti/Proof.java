package dev.statmem.sampler.engine.jvmti;

import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.jvm.AllocationCounters;
import org.jspecify.annotations.Nullable;

/** Decides whether the JVM's sampler may be aimed, by running {@code proof.c} on our own thread. */
final class Proof implements Runnable {
  /** What was found. The first six are in the order of the shim's {@code proof_outcome}. */
  enum Outcome {
    NO_TABLES("this JVM does not export the layout of HotSpot's threads"),
    WRONG_POSITION("a thread's allocated bytes were not where this JVM says they are"),
    WRONG_PREDICTION("the word taken for its countdown did not predict its events"),
    WRONG_RESPONSE("its events did not follow a countdown that was written"),
    COUNTS_FROM_CALLBACK_END(null),
    COUNTS_FROM_LAST_EVENT(null),
    SWITCHED_OFF("-D" + AIM_PROPERTY + "=false is set"),
    UNFINISHED("the trial of it did not finish");

    /** Why the JVM's sampler is not aimed, or null if it is. */
    final @Nullable String obstacle;

    Outcome(@Nullable String obstacle) {
      this.obstacle = obstacle;
    }
  }

  static final String AIM_PROPERTY = "statmem.aim";

  /** Misplaces the countdown by that many bytes, so that tests can see the proof fail. */
  private static final String SKEW_PROPERTY = "statmem.test.countdownSkewBytes";

  /** Keeps the proof to some 200 KB of small objects. */
  private static final int JVM_INTERVAL_BYTES = 16 << 10;

  /** It takes about a millisecond, once its thread has a core. */
  private static final long PATIENCE_MILLIS = 10_000;

  // Guarded by the class's lock. The JVM does not change, so there is at most one proof.
  private static @Nullable Proof only;

  private final long skewBytes = Long.getLong(SKEW_PROPERTY, 0);
  private final Outcome[] outcomes = Outcome.values();
  private volatile Outcome outcome = Outcome.UNFINISHED;

  private Proof() {}

  /** Returns what this JVM is seen to do. Events must be flowing, paused. */
  static synchronized Outcome outcome() {
    if (only == null) {
      Proof proof = new Proof();
      NativeSampler.setIntervals(NativeSampler.PAUSED, JVM_INTERVAL_BYTES);
      AllocationCounters.currentThreadBytes(); // Initialises what every thread of ours uses.
      OwnThread thread = OwnThread.create("statmem-proof", proof);
      thread.start();
      only = proof;
      thread.awaitEnd(PATIENCE_MILLIS);
    }
    return only.outcome;
  }

  /** Loads no class, since the thread that waits for it may hold our class loader's lock. */
  @Override
  public void run() {
    outcome = outcomes[NativeSampler.prove(Thread.currentThread(), skewBytes)];
  }
}
