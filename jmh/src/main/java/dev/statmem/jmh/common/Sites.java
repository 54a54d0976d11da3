package dev.statmem.jmh.common;

/** Makes as many distinct stacks as wanted. They part near the root, so they share few frames. */
public final class Sites {
  private static final int BRANCHING_FRAMES = 21;

  private Sites() {}

  /** Runs the work under that many more frames, in one of a million stacks. */
  public static void at(int site, int frames, Runnable work) {
    branch(site, BRANCHING_FRAMES, frames - BRANCHING_FRAMES - 1, work);
  }

  @SuppressWarnings("DuplicateBranches") // Their line numbers differ.
  private static void branch(int bits, int levels, int padding, Runnable work) {
    if (levels == 1) {
      Stacks.descend(padding, work);
    } else if ((bits & 1) == 0) {
      branch(bits >> 1, levels - 1, padding, work);
    } else {
      branch(bits >> 1, levels - 1, padding, work);
    }
  }
}
