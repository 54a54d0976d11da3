package dev.statmem.sampler.intake;

import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.sampler.intake.rate.IntervalControl;
import org.jspecify.annotations.Nullable;

/** A stream of samples that is summed on its own: the heap, or one resource kind. */
public final class Channel {
  private final int id;
  private final @Nullable String resourceKind;
  private final int fineness;
  private final AtomicTally lost = new AtomicTally();

  // Written by whoever tunes the sampler; read by anyone.
  private volatile long intervalBytes = IntervalControl.NONE;

  public Channel(int id, @Nullable String resourceKind) {
    this.id = id;
    this.resourceKind = resourceKind;
    fineness = OffHeap.CLASS.equals(resourceKind) || OffHeap.THREAD.equals(resourceKind) ? 8 : 1;
  }

  /** Returns 0 for the heap, and a small number for a kind. */
  public int id() {
    return id;
  }

  public @Nullable String resourceKind() {
    return resourceKind;
  }

  /**
   * Returns how many times finer than the sampler's its interval is by default. Classes are few and
   * leak slowly, and threads are to be counted exactly.
   */
  public int fineness() {
    return fineness;
  }

  /** Returns the samples that did not fit the queue. */
  public AtomicTally lost() {
    return lost;
  }

  /** Returns a kind's own interval, or {@link IntervalControl#NONE}. */
  public long intervalBytes() {
    return intervalBytes;
  }

  public void setIntervalBytes(long meanBytes) {
    intervalBytes = meanBytes;
  }
}
