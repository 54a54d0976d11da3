package dev.statmem.sampler.intake;

import dev.statmem.internal.model.Tally;
import dev.statmem.sampler.intake.region.PathBoard;
import dev.statmem.sampler.intake.region.RegionPath;
import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.sampler.jvm.Switches;
import dev.statmem.sampler.shim.GcEvents;
import dev.statmem.sampler.shim.KnownStacks;
import dev.statmem.sampler.shim.Shim;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One run's use of {@link KnownStacks}. It recognises nothing until the aggregator has opened it,
 * and wherever the walk is off or has not been tested. Its questions are safe inside a callback.
 */
public final class Recognizer {
  private static final String SWITCH_PROPERTY = "statmem.walk";

  /** The JDKs that the tests have run the walk on, for each processor under Linux. */
  private static final Map<String, Set<Integer>> TESTED =
      Map.of("amd64", Set.of(17, 21, 25), "aarch64", Set.of(17));

  /** Gives all stacks one hash, so that tests can see one being taken for another. */
  private static final boolean BLIND = Boolean.getBoolean("statmem.test.blindWalk");

  // Guarded by the class's lock. The JVM does not change, so there is at most one proof.
  private static @Nullable Boolean proved;

  private final boolean wanted;
  private final boolean follows;
  private final boolean budgeted;

  // Written by the aggregator; read by anyone.
  private volatile int run;
  private volatile boolean on;
  private volatile @Nullable Tally lastTaken = Tally.ZERO;
  private volatile List<String> notes = List.of();

  /** Makes one that stays off. */
  public Recognizer() {
    wanted = false;
    follows = false;
    budgeted = false;
  }

  /**
   * @param budgeted whether Java must see each sample, to charge it to a budget
   * @throws IllegalArgumentException if the switch is neither true nor false
   */
  public Recognizer(boolean follows, boolean budgeted) {
    this.wanted = Switches.isOn(SWITCH_PROPERTY);
    this.follows = follows;
    this.budgeted = budgeted;
  }

  /** Starts recognising, if that is safe here. The aggregator calls it, before its first round. */
  public void open(long pinningBytes) {
    if (run != 0 || !wanted || !isTested()) {
      return;
    }
    if (!isProved()) {
      stop("this JVM's frames were not found where it says they are");
      return;
    }
    KnownStacks.setDirect(false);
    KnownStacks.setComparedShare(1);
    run =
        KnownStacks.open(
            follows,
            Math.max(pinningBytes, Recorder.URGENT_BYTES),
            SampleQueue.WAKING_OBJECT_BYTES,
            ThreadLocalRandom.current().nextLong());
    // Links what callbacks call, since linking a native method runs Java code and takes a lock.
    Thread current = Thread.currentThread();
    KnownStacks.has(KnownStacks.take(current, null, Object.class, 0, 0));
    KnownStacks.hash(current, null);
    KnownStacks.postEpoch(run, 0, GcEvents.pauses());
    lastTaken = null;
    on = true;
    setListening(false);
  }

  private static boolean isTested() {
    return Shim.isLoaded()
        && Jvm.showsFlags()
        && !Jvm.isSet("ShowCarrierFrames")
        && System.getProperty("os.name", "").equals("Linux")
        && TESTED
            .getOrDefault(System.getProperty("os.arch", ""), Set.of())
            .contains(Runtime.version().feature());
  }

  private static synchronized boolean isProved() {
    if (proved == null) {
      Thread current = Thread.currentThread();
      String library = System.getProperty("java.home") + "/lib/libmanagement.so";
      proved =
          KnownStacks.idOf(current) != 0
              && KnownStacks.prove(
                  current,
                  PathBoard.places(),
                  PathBoard.cells(),
                  library,
                  Jvm.isSet("CheckJNICalls"));
    }
    return proved;
  }

  /** Stops recognising for the rest of the run. What is in the ring can still be drained. */
  public void stop(String reason) {
    notes =
        List.of(
            "Stacks are not recognised by their return addresses, so samples cost more: "
                + reason
                + ".");
    if (on) {
      on = false;
      KnownStacks.close(run);
    }
  }

  /** Hands the shim's table on to the next run. */
  public void close() {
    if (run != 0) {
      on = false;
      KnownStacks.close(run);
      lastTaken = taken();
    }
  }

  public boolean isOn() {
    return on;
  }

  /** Returns the run's number in the shim, or 0 if it was never opened. */
  public int run() {
    return run;
  }

  public List<String> notes() {
    return notes;
  }

  /** A listener needs each sample's thread and time, which only Java notes. */
  void setListening(boolean listening) {
    if (on) {
      KnownStacks.setDirect(!listening && !budgeted);
    }
  }

  /** Comes after an interval has changed, since the table holds those of each stack. */
  public void renew() {
    if (on) {
      KnownStacks.renew();
    }
  }

  /** As {@link KnownStacks#take}. */
  long take(@Nullable Object object, Class<?> type, long sizeBytes, long pickedAtBytes) {
    return on
        ? KnownStacks.take(Thread.currentThread(), object, type, sizeBytes, pickedAtBytes)
        : 0;
  }

  long stackHere(@Nullable Class<?> type) {
    return on ? KnownStacks.hash(Thread.currentThread(), type) : 0;
  }

  /** Returns a stack's key, as {@code known_take} makes it for the heap; or 0 for no stack. */
  static long keyOf(long stack, RegionPath regions, Channel channel) {
    long hash = BLIND ? 1 : stack & ~KnownStacks.FLAGS;
    return stack == 0 ? 0 : StackHasher.mix(hash, (long) regions.id() << 32 | channel.id());
  }

  /** Returns whether the JVM need not walk this stack. */
  boolean knows(long stack, long key) {
    return on && key != 0 && (stack & KnownStacks.COMPARE) == 0 && KnownStacks.has(key);
  }

  /** Returns the count of pauses to give {@link #postEpoch}, or one that never holds. */
  long pauses() {
    return on ? GcEvents.pauses() : -1;
  }

  void postEpoch(long number, long pauses) {
    if (on) {
      KnownStacks.postEpoch(run, number, pauses);
    }
  }

  /** Returns the samples that the shim has taken by itself. */
  Tally taken() {
    Tally last = lastTaken;
    if (last != null) {
      return last;
    }
    double[] sums = new double[6];
    KnownStacks.readSums(sums);
    return new Tally((long) sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]);
  }
}
