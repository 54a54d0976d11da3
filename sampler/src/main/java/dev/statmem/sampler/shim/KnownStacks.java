package dev.statmem.sampler.shim;

import org.jspecify.annotations.Nullable;

/**
 * The shim's table of known stacks and its ring of samples, in {@code known.c}. {@link Shim#load()}
 * must have succeeded. Only one run's aggregator at a time opens, learns, drains and closes.
 *
 * <p>A <em>stack</em> here is the hash of the machine frames and the type, with flags in its low
 * bits, or 0 if the frames were not understood. A <em>key</em> adds the regions and the kind.
 */
public final class KnownStacks {
  /** In place of a stack: the pick has been dealt with. */
  public static final long TAKEN = 1;

  /** A flag: the JVM must walk this stack too, known or not. */
  public static final long COMPARE = 2;

  /** A flag: the ring is full, or its weak references may hold much memory. */
  public static final long URGENT = 4;

  public static final long FLAGS = 7;

  public static final int CAPACITY = 65_536;
  public static final int RING_SLOTS = 4_096;
  public static final int BOARD_SLOTS = 1_024;

  /** So that no two threads write to one cache line. */
  public static final int BOARD_STRIDE = 8;

  public static final long MAX_INTERVAL_BYTES = 1L << 43;
  public static final long MAX_GAP_BYTES = (1 << 20) - 1;

  // The words of a sample, as drain gives them.
  public static final int KEY = 0;
  public static final int HANDLE = 1;
  public static final int SIZE = 2;
  public static final int INTERVAL = 3;
  public static final int EPOCH = 4;
  public static final int SAMPLE_WORDS = 5;

  private KnownStacks() {}

  /**
   * Tries the walk on this platform thread, once for the library.
   *
   * @param board where threads post their regions; the caller keeps it alive
   * @param cells where the entries of those are found; the caller keeps it alive too
   * @param managementLibrary the path of the JDK's library that counts unloaded classes
   * @param checksJni whether the JVM would refuse to read saved frames as fields
   */
  public static native boolean prove(
      Thread current,
      long[] board,
      @Nullable Object[] cells,
      String managementLibrary,
      boolean checksJni);

  /**
   * Begins to walk stacks, none of which is known, and returns the run's number.
   *
   * @param pinningBytes the size from which a weak reference may keep garbage from being freed
   * @param wakingBytes how much of such objects the ring may follow before it is drained
   */
  public static native int open(boolean follows, long pinningBytes, long wakingBytes, long seed);

  public static native void close(int run);

  /** Says whether {@link #take} may take samples, or Java must see each. */
  public static native void setDirect(boolean direct);

  public static native void setComparedShare(int oneIn);

  /** Gives every stack a new hash, so that nothing that was learnt holds any more. */
  public static native void renew();

  /** Tells the epoch of new samples, which holds until the collector's next pause. */
  public static native void postEpoch(int run, long number, long pauses);

  /** Samples a pick of the caller's and returns {@link #TAKEN}, or else returns its stack. */
  public static native long take(
      Thread current, @Nullable Object object, Class<?> type, long sizeBytes, long pickedAtBytes);

  /** Returns the caller's stack. */
  public static native long hash(Thread current, @Nullable Class<?> type);

  public static native boolean has(long key);

  /**
   * Adds a key, and returns the one that had to make room, or 0.
   *
   * @param intervalBytes what its picks are thinned to
   * @param gapBytes the interval of the gap after one
   */
  public static native long learn(long key, long intervalBytes, long gapBytes);

  public static native void forget(long key);

  /**
   * Moves the oldest samples into an array that holds whole ones, and returns their words.
   *
   * @param entries gets the entry of each sample that was taken in a region
   */
  public static native int drain(int run, long[] into, @Nullable Object[] entries);

  /** Reads the sums of the run's samples, in the order of a tally's components. */
  public static native void readSums(double[] into);

  /** Reads a thread's id, which its class can't override. */
  public static native long idOf(Thread thread);
}
