package dev.statmem.sampler.intake.rate;

import dev.statmem.sampler.engine.AllocationEngine;
import org.jspecify.annotations.Nullable;

/**
 * Knows the sampler's interval, and keeps the engine's shared one as fine as the open regions of
 * threads that share their gaps need.
 */
public final class IntervalControl {
  /** The interval of a region or kind that has none of its own. */
  public static final long NONE = Long.MAX_VALUE;

  /**
   * A thread meets a new interval only when its gap ends, and the next profiler inherits the gap.
   * So gaps stay this short, and coarser intervals are reached by thinning.
   */
  private static final long MAX_DRAW_BYTES = 512 << 10;

  /** Under a budget the events of thinned picks would be most of the cost. */
  private static final long MAX_BUDGET_DRAW_BYTES = 4 << 20;

  /** Looks at every thread's open regions, so it is slow. */
  public interface OpenRegions {
    /** Returns their finest interval, or {@link #NONE}. */
    long finestIntervalBytes(boolean virtualThreadsOnly);
  }

  private final @Nullable SampleBudget budget;
  private final OpenRegions openRegions;

  // Written under this object's lock; read by anyone.
  private volatile @Nullable AllocationEngine engine;
  private volatile long setBytes;
  private volatile long regionBytes = NONE;
  private volatile boolean sampling;

  public IntervalControl(
      long intervalBytes, @Nullable SampleBudget budget, OpenRegions openRegions) {
    this.setBytes = intervalBytes;
    this.budget = budget;
    this.openRegions = openRegions;
  }

  /** Takes charge of an engine. Null lets go of it. */
  public synchronized void attach(@Nullable AllocationEngine started) {
    engine = started;
    apply(regionBytes);
  }

  /** Returns the interval outside regions that have their own. It is safe inside a callback. */
  public long intervalBytes() {
    return budget == null ? setBytes : Math.max(setBytes, budget.intervalBytes());
  }

  /**
   * Returns the interval at which to draw a gap, for a thread whose finest open region has this
   * one, or {@link #NONE}. It is safe inside a callback.
   */
  public long drawIntervalBytes(long finestRegionBytes) {
    long ownBytes = Math.min(setBytes, MAX_DRAW_BYTES);
    long budgetBytes = budget == null ? 0 : Math.min(budget.intervalBytes(), MAX_BUDGET_DRAW_BYTES);
    return Math.min(finestRegionBytes, Math.max(ownBytes, budgetBytes));
  }

  public boolean hasBudget() {
    return budget != null;
  }

  public boolean isSampling() {
    return sampling;
  }

  /** Charges a sample to the budget. It is safe inside a callback. */
  public void charge(double estimatedBytes) {
    if (budget != null) {
      budget.add(estimatedBytes, System.nanoTime());
    }
  }

  public void setIntervalBytes(long meanBytes) {
    synchronized (this) {
      setBytes = meanBytes;
      apply(regionBytes);
    }
    prime();
  }

  public void setSampling(boolean on) {
    synchronized (this) {
      sampling = on;
      AllocationEngine current = engine;
      if (current != null) {
        current.setEnabled(on);
      }
    }
    prime();
  }

  /** Makes a region's interval hold for this thread, which must have published the region. */
  public void regionEntered(long intervalBytes, boolean virtualThread) {
    if (intervalBytes < regionBytes && sharesGaps(virtualThread)) {
      synchronized (this) {
        apply(Math.min(regionBytes, intervalBytes));
      }
    }
    prime();
  }

  /** A shared interval of 0 slows other threads, so it ends now. Others wait for the next tick. */
  public void exactRegionLeft(boolean virtualThread) {
    if (sharesGaps(virtualThread)) {
      review();
    }
  }

  /** Looks at the open regions again, after one has closed or changed its interval. */
  public synchronized void review() {
    // Reset before the scan. A thread that enters meanwhile is either seen by the scan, or sees the
    // reset and waits for this lock. Otherwise the engine could go coarse under an exact region.
    regionBytes = NONE;
    apply(sharesGaps(true) ? openRegions.finestIntervalBytes(!sharesGaps(false)) : NONE);
  }

  /** Lets the budget's interval fall, and drops that of regions that have closed since. */
  public synchronized void tick(long nowNanos) {
    if (budget != null) {
      budget.add(0, nowNanos);
    }
    if (regionBytes != NONE) {
      review();
    } else {
      apply(NONE);
    }
  }

  public void prime() {
    AllocationEngine current = engine;
    if (current != null && sampling) {
      current.primeCurrentThread();
    }
  }

  private boolean sharesGaps(boolean virtualThread) {
    AllocationEngine current = engine;
    return current != null && current.sharesGaps(virtualThread);
  }

  private synchronized void apply(long openRegionBytes) {
    AllocationEngine current = engine;
    if (current != null) {
      current.setIntervalBytes(drawIntervalBytes(openRegionBytes));
    }
    // Last, so that a thread that sees it, and takes no lock, finds the engine fine already.
    regionBytes = openRegionBytes;
  }
}
