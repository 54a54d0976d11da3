package dev.statmem.sampler.shim;

/** Asks Linux which pages are in RAM. {@link Shim#load()} must have succeeded. */
public final class ResidentPages {
  private ResidentPages() {}

  /** Returns the heap's resident bytes, or -1 if they can't be told. */
  public static native long ofHeap();

  /** Returns about how many bytes of all threads' stacks are resident, or 0. */
  public static native long ofStacks();
}
