package dev.statmem.sampler.jvm;

/**
 * Times what keeps the program from its work besides collections: a walk of the heap, and its exit.
 * A leak that waits for those has not levelled off. They may overlap.
 */
public final class Stops {
  // All guarded by the class's lock.
  private static int underWay;
  private static long sinceNanos;
  private static long endedNanos;

  private Stops() {}

  public static synchronized void begin() {
    sinceNanos = underWay++ == 0 ? System.nanoTime() : sinceNanos;
  }

  public static synchronized void end() {
    endedNanos += --underWay == 0 ? System.nanoTime() - sinceNanos : 0;
  }

  public static synchronized long nanos() {
    return endedNanos + (underWay > 0 ? System.nanoTime() - sinceNanos : 0);
  }
}
