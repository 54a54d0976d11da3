package dev.statmem.jmh.common;

/** Runs work under a stack of a chosen depth. */
public final class Stacks {

  private Stacks() {}

  /** Returns the frames of the caller's stack. */
  public static int depth() {
    return new Throwable().getStackTrace().length - 1;
  }

  /** Runs the work under that many more frames, and at least one. */
  public static void descend(int frames, Runnable work) {
    if (frames > 1) {
      descend(frames - 1, work);
    } else {
      work.run();
    }
  }
}
