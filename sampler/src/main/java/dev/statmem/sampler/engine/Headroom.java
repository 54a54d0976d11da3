package dev.statmem.sampler.engine;

/**
 * Makes sure that a guard can be cleared by a call. Having set it by a call proves nothing: the JIT
 * may have inlined that one and not the other, or take the caller's frame apart in between.
 *
 * <p>It costs about a microsecond. Frequent code clears its guard without a call instead.
 */
public final class Headroom {
  /**
   * Compiled, these take 4 KiB or more. The JIT inlines 15 calls deep, and each may become a frame
   * of some 200 bytes.
   */
  private static final int FRAMES = 256;

  private Headroom() {}

  /** Overflows the stack now, if the caller's later calls could. */
  public static void require() {
    descend(FRAMES);
  }

  private static void descend(int frames) {
    if (frames > 0) {
      descend(frames - 1);
    }
  }
}
