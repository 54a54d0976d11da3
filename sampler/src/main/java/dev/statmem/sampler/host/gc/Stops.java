package dev.statmem.sampler.host.gc;

/**
 * Times what keeps the program from its work besides collections: a holder search, and its exit. A
 * leak that waits for those has not levelled off. They may overlap.
 */
public final class Stops {
  // All guarded by this.
  private int underWay;
  private long sinceNanos;
  private long endedNanos;

  public synchronized void begin() {
    sinceNanos = underWay++ == 0 ? System.nanoTime() : sinceNanos;
  }

  public synchronized void end() {
    endedNanos += --underWay == 0 ? System.nanoTime() - sinceNanos : 0;
  }

  synchronized long nanos() {
    return endedNanos + (underWay > 0 ? System.nanoTime() - sinceNanos : 0);
  }
}
