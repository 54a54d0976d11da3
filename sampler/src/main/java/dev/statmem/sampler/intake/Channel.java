package dev.statmem.sampler.intake;

import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.sampler.intake.rate.IntervalControl;
import org.jspecify.annotations.Nullable;

/** A stream of samples that is summed on its own: the heap, or one resource kind. */
public final class Channel {
  private static final long FINE_BYTES = 64 << 10;

  private final int id;
  private final @Nullable String resourceKind;
  private final boolean fine;
  private final AtomicTally lost = new AtomicTally();

  // Written by whoever tunes the sampler; read by anyone.
  private volatile long intervalBytes = IntervalControl.NONE;

  public Channel(int id, @Nullable String resourceKind) {
    this.id = id;
    this.resourceKind = resourceKind;
    fine = OffHeap.CLASS.equals(resourceKind) || OffHeap.THREAD.equals(resourceKind);
  }

  /** Returns 0 for the heap, and a small number for a kind. */
  public int id() {
    return id;
  }

  public @Nullable String resourceKind() {
    return resourceKind;
  }

  /**
   * Returns its interval by default, given the sampler's. Classes are few and leak slowly, and
   * threads are to be counted exactly. But each class has a deep stack of its own to keep.
   */
  public long defaultIntervalBytes(long samplerBytes) {
    return fine ? Math.min(samplerBytes, Math.max(FINE_BYTES, samplerBytes / 8)) : samplerBytes;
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
