package dev.statmem.sampler.intake.region;

import dev.statmem.sampler.shim.KnownStacks;
import dev.statmem.sampler.shim.Shim;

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

  private static final Module JAVA_BASE = Thread.class.getModule();

  private PathBoard() {}

  /** Returns the array itself, for the shim. */
  public static long[] places() {
    return PLACES;
  }

  /** Takes this thread's place back from any other. It is safe inside a callback. */
  public static void repost(RegionPath path) {
    long tag = tagOf(Thread.currentThread());
    // An empty place serves all threads that have no regions.
    if (PLACES[placeOf(tag)] != 0) {
      PLACES[placeOf(tag)] = tag | path.id;
    }
  }

  /** Returns what a thread posts, without its path. */
  static long tagOf(Thread thread) {
    boolean ownId = thread.getClass().getModule() == JAVA_BASE;
    return (ownId ? thread.getId() : Shim.isLoaded() ? KnownStacks.idOf(thread) : 0) << 32;
  }

  static int placeOf(long tag) {
    return (int) ((tag >>> 32) % KnownStacks.BOARD_SLOTS) * KnownStacks.BOARD_STRIDE;
  }
}
