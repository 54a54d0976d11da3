package dev.statmem.sampler.intake.region;

import dev.statmem.sampler.shim.KnownStacks;
import dev.statmem.sampler.shim.Shim;
import org.jspecify.annotations.Nullable;

/**
 * Where threads post their open regions, for the shim to read. A place holds a thread's id above
 * its path's, or 0 if no thread has posted there. Threads share places, and one that finds
 * another's id has Java look.
 *
 * <p>It outlasts each run. What an earlier one has left is harmless, since no two paths have the
 * same id.
 */
public final class PathBoard {
  /** Belongs to no thread. */
  static final long UNKNOWN = -1;

  static final long[] PLACES = new long[KnownStacks.BOARD_SLOTS * KnownStacks.BOARD_STRIDE];

  /** Beside each place, the cell of the thread that last had a sample there in a region. */
  static final @Nullable ThreadCell[] CELLS = new ThreadCell[KnownStacks.BOARD_SLOTS];

  private static final Module JAVA_BASE = Thread.class.getModule();

  private PathBoard() {}

  /** Returns the array itself, for the shim. */
  public static long[] places() {
    return PLACES;
  }

  /** Returns the array itself, for the shim. */
  public static @Nullable Object[] cells() {
    return CELLS;
  }

  /** Takes this thread's place back from any other. It is safe inside a callback. */
  public static void repost(@Nullable ThreadCell cell) {
    if (cell != null && cell.open() != null) {
      cell.repost();
      return;
    }
    long tag = tagOf(Thread.currentThread());
    int place = slotOf(tag) * KnownStacks.BOARD_STRIDE;
    // An empty place serves all threads that have no regions.
    if (PLACES[place] != 0) {
      PLACES[place] = tag;
    }
  }

  /** Returns what a thread posts, without its path. */
  static long tagOf(Thread thread) {
    boolean ownId = thread.getClass().getModule() == JAVA_BASE;
    return (ownId ? thread.getId() : Shim.isLoaded() ? KnownStacks.idOf(thread) : 0) << 32;
  }

  static int slotOf(long tag) {
    return (int) ((tag >>> 32) % KnownStacks.BOARD_SLOTS);
  }
}
