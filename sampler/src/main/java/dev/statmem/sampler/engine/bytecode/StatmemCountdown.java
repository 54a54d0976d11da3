package dev.statmem.sampler.engine.bytecode;

import java.lang.instrument.Instrumentation;
import java.util.function.BiPredicate;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Each thread's bytes until its next sample. This is a template for {@link JavaBase}. The engine
 * can't name the copy, so it drives an instance through the JDK's interfaces: see {@link
 * Countdown}.
 *
 * <p>Gaps are exponential, so an object of {@code s} bytes ends one with chance {@code 1 -
 * exp(-s/R)} whatever came before. A thread can therefore lose its gap and draw another without
 * bias. That makes the table a cache: a new thread takes its slot from whoever had it, and nothing
 * needs to know when a thread ends, or whether it is virtual.
 */
public final class StatmemCountdown
    implements Runnable, IntSupplier, IntConsumer, LongSupplier, AutoCloseable {
  private static final int SLOTS = 2048;
  private static final int PROBES = 8;

  /** 128 bytes, so that no two threads write to one cache line. */
  private static final int SLOT_WORDS = 16;

  /** The thread's id; its complement while the slot is held, which is the re-entry guard; or 0. */
  private static final int OWNER = 0;

  private static final int REMAINING_BYTES = 1;
  private static final int INTERVAL_BYTES = 2;
  private static final int DRAWN_FOR = 3;
  private static final int RANDOM = 4;

  private static final int HELD_ALREADY = -1;
  private static final int NO_SLOT = -2;
  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

  /**
   * A slot changes hands by compare-and-set on its owner, and never while it is held. A thread that
   * loses its slot in the middle of {@link #count} may still write its remainder once, which hands
   * the new owner one gap as random as its own.
   */
  private static final long[] TABLE = new long[SLOTS * SLOT_WORDS];

  private static final JdkUnsafe UNSAFE = JdkUnsafe.getUnsafe();
  private static final long TABLE_OFFSET = tableOffset();

  /** Read directly, because a subclass may override {@code Thread.getId}. */
  private static final long THREAD_ID_OFFSET = UNSAFE.objectFieldOffset(Thread.class, "tid");

  // Both written under the class's lock.
  static volatile @Nullable StatmemCountdown running;
  static volatile @Nullable Instrumentation sizes;

  /** Raised without a call, as the stack may be full. A race loses a count, but never the first. */
  static int failures;

  final BiPredicate<Class<?>, @Nullable String> reachesObjectClone;
  final UnaryOperator<byte[]> weaver;
  private final ObjLongConsumer<Object> sampled;
  private final LongSupplier intervalBytes;

  /**
   * Starts counting.
   *
   * @param intervalBytes gives the current thread's interval, and allocates nothing
   * @param sampled takes an object that ended a gap, and the interval that drew the gap
   * @throws IllegalStateException if another instance is running
   */
  @SuppressWarnings("StaticAssignmentInConstructor") // The hooks are static.
  public StatmemCountdown(
      Instrumentation instrumentation,
      LongSupplier intervalBytes,
      ObjLongConsumer<Object> sampled,
      BiPredicate<Class<?>, @Nullable String> reachesObjectClone,
      UnaryOperator<byte[]> weaver) {
    this.intervalBytes = intervalBytes;
    this.sampled = sampled;
    this.reachesObjectClone = reachesObjectClone;
    this.weaver = weaver;
    synchronized (StatmemCountdown.class) {
      if (running != null) {
        throw new IllegalStateException();
      }
      long seed = System.nanoTime();
      for (int slot = 0; slot < TABLE.length; slot += SLOT_WORDS) {
        TABLE[slot + RANDOM] = mix(seed + slot);
        TABLE[slot + DRAWN_FOR] = 0;
        swapOwner(slot, Math.max(0, TABLE[slot + OWNER]), 0);
      }
      failures = 0;
      sizes = instrumentation;
      running = this;
    }
  }

  /** The path of every allocation. */
  static void count(Object object, long sizeBytes) {
    long threadId = threadId();
    int slot = home(threadId);
    long remainingBytes = TABLE[slot + REMAINING_BYTES] - sizeBytes;
    if (TABLE[slot + OWNER] == threadId && remainingBytes > 0) {
      TABLE[slot + REMAINING_BYTES] = remainingBytes;
    } else {
      countSlowly(object, sizeBytes, threadId);
    }
  }

  @JdkDontInline
  @SuppressWarnings("removal")
  private static void countSlowly(Object object, long sizeBytes, long threadId) {
    StatmemCountdown countdown = running;
    if (countdown == null) {
      return;
    }
    int slot = hold(threadId);
    if (slot < 0) {
      if (slot == NO_SLOT) {
        failures++;
      }
      return;
    }
    try {
      if (TABLE[slot + DRAWN_FOR] != threadId) {
        countdown.draw(slot, threadId);
      }
      TABLE[slot + REMAINING_BYTES] -= sizeBytes;
      if (TABLE[slot + REMAINING_BYTES] <= 0) {
        long drawnAtBytes = TABLE[slot + INTERVAL_BYTES];
        // Away from home the slot is given up, so that the thread can try for the fast path again.
        countdown.draw(slot, slot == home(threadId) ? threadId : 0);
        countdown.sampled.accept(object, drawnAtBytes);
      }
    } catch (ThreadDeath stop) {
      throw stop;
    } catch (Throwable e) {
      failures++;
    } finally {
      // No call here: one that overflowed the stack would leave the guard set.
      TABLE[slot + OWNER] = TABLE[slot + DRAWN_FOR] == threadId ? threadId : 0;
    }
  }

  /** Sets the guard, and returns the thread's slot or a negative reason. */
  private static int hold(long threadId) {
    if (threadId == 0) {
      return HELD_ALREADY; // A native thread that is attaching, and has no id yet.
    }
    for (int probe = 0; probe < PROBES; probe++) {
      int slot = slot(threadId, probe);
      long owner = TABLE[slot + OWNER];
      if (owner == ~threadId) {
        return HELD_ALREADY;
      }
      if (owner == threadId && swapOwner(slot, owner, ~threadId)) {
        return slot;
      }
    }
    // Now and then a thread spares its home's owner, or two busy threads would take turns for ever.
    boolean spare = TABLE[home(threadId) + OWNER] != 0 && (mix(System.nanoTime()) & 7) == 0;
    for (int probe = spare ? 1 : 0; probe <= PROBES; probe++) {
      int slot = slot(threadId, probe % PROBES);
      long owner = TABLE[slot + OWNER];
      if (owner >= 0 && swapOwner(slot, owner, ~threadId)) {
        return slot;
      }
    }
    return NO_SLOT;
  }

  private void draw(int slot, long threadId) {
    long meanBytes = intervalBytes.getAsLong();
    TABLE[slot + RANDOM] += GOLDEN_RATIO;
    double uniform = ((mix(TABLE[slot + RANDOM]) >>> 11) + 1) * 0x1p-53;
    // Sizes are whole, so rounding up changes no comparison.
    TABLE[slot + REMAINING_BYTES] = (long) (-Math.log(uniform) * meanBytes) + 1;
    TABLE[slot + INTERVAL_BYTES] = meanBytes;
    TABLE[slot + DRAWN_FOR] = threadId;
  }

  /** Drops this thread's gap if another interval drew it. */
  @Override
  public void run() {
    long threadId = threadId();
    int home = home(threadId);
    if (TABLE[home + OWNER] == threadId
        && TABLE[home + INTERVAL_BYTES] == intervalBytes.getAsLong()) {
      return;
    }
    int slot = hold(threadId);
    if (slot >= 0) {
      TABLE[slot + DRAWN_FOR] = 0;
      TABLE[slot + OWNER] = 0;
    }
  }

  /** Stops counting on this thread, and returns the token that resumes it. */
  @Override
  public int getAsInt() {
    return hold(threadId());
  }

  /** Resumes counting on this thread. */
  @Override
  public void accept(int token) {
    if (token >= 0) {
      long threadId = ~TABLE[token + OWNER];
      if (TABLE[token + DRAWN_FOR] != threadId) {
        TABLE[token + DRAWN_FOR] = 0;
      }
      TABLE[token + OWNER] = TABLE[token + DRAWN_FOR];
    }
  }

  /** Returns how many allocations were missed through a failure. */
  @Override
  public long getAsLong() {
    return Integer.toUnsignedLong(failures);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void close() {
    synchronized (StatmemCountdown.class) {
      if (running == this) {
        running = null;
      }
    }
  }

  private static long threadId() {
    return UNSAFE.getLong(Thread.currentThread(), THREAD_ID_OFFSET);
  }

  private static int home(long threadId) {
    return ((int) threadId & (SLOTS - 1)) * SLOT_WORDS;
  }

  /** Probes are far apart, since ids are dealt in order and the next slots are likely in use. */
  private static int slot(long threadId, int probe) {
    return home(threadId + probe * 773L);
  }

  private static boolean swapOwner(int slot, long expected, long owner) {
    long offset = TABLE_OFFSET + (long) (slot + OWNER) * Long.BYTES;
    return UNSAFE.compareAndSetLong(TABLE, offset, expected, owner);
  }

  /** The output function of SplitMix64. */
  private static long mix(long bits) {
    bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
    return bits ^ (bits >>> 31);
  }

  private static long tableOffset() {
    try {
      // By reflection, because the field is an int on JDK 17 and a long on 25.
      return JdkUnsafe.class.getField("ARRAY_LONG_BASE_OFFSET").getLong(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
