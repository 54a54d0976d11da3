package dev.statmem.sampler.shim;

/**
 * Sleep that is safe inside an allocation callback: it leaves the thread's interrupt and its permit
 * to park alone, and doesn't unmount a virtual thread. {@link Shim#load()} must have succeeded.
 */
public final class Naps {
  private Naps() {}

  /** Sleeps for less than a second. */
  public static native void take(int nanos);
}
