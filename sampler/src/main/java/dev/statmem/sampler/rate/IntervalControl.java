package dev.statmem.sampler.rate;

import dev.statmem.sampler.engine.AllocationEngine;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the engine only as finely as the sampler's interval and the finest open region need, now.
 */
public final class IntervalControl {
  /** The interval of a region or kind that has none of its own. */
  public static final long NONE = Long.MAX_VALUE;

  private final @Nullable SampleBudget budget;
  private final LongSupplier finestOpenRegionBytes;

  // Written under this object's lock; read by anyone.
  private volatile @Nullable AllocationEngine engine;
  private volatile long setBytes;
  private volatile long regionBytes = NONE;
  private volatile long engineBytes;
  private volatile boolean sampling;
  private volatile long generation = 1;

  /** The supplier looks at every thread's open regions, so it is slow. */
  public IntervalControl(
      long intervalBytes, @Nullable SampleBudget budget, LongSupplier finestOpenRegionBytes) {
    this.setBytes = intervalBytes;
    this.engineBytes = intervalBytes;
    this.budget = budget;
    this.finestOpenRegionBytes = finestOpenRegionBytes;
  }

  /** Takes charge of an engine that was started at the first interval. Null lets go of it. */
  public synchronized void attach(@Nullable AllocationEngine started) {
    engine = started;
  }

  /** Returns the interval outside regions that have their own. It is safe inside a callback. */
  public long intervalBytes() {
    return budget == null ? setBytes : Math.max(setBytes, budget.intervalBytes());
  }

  /** Returns the engine's interval. No open region asks for a finer one. */
  public long engineIntervalBytes() {
    return engineBytes;
  }

  public boolean isSampling() {
    return sampling;
  }

  /** Charges a heap sample to the budget, and returns whether the engine lags far behind it. */
  public boolean charge(double estimatedBytes) {
    if (budget == null) {
      return false;
    }
    budget.add(estimatedBytes, System.nanoTime());
    return regionBytes == NONE && budget.intervalBytes() / 8 > engineBytes;
  }

  public void setIntervalBytes(long meanBytes) {
    synchronized (this) {
      setBytes = meanBytes;
      apply();
    }
    prime();
  }

  public void setSampling(boolean on) {
    synchronized (this) {
      sampling = on;
      generation++;
      AllocationEngine current = engine;
      if (current != null) {
        current.setEnabled(on);
      }
    }
    prime();
  }

  /**
   * Makes a region's interval hold for this thread, which must have published the region already.
   *
   * @param primedGeneration what the last call on this platform thread returned, or 0
   */
  public long regionEntered(long intervalBytes, long primedGeneration) {
    if (intervalBytes < regionBytes) {
      synchronized (this) {
        apply(Math.min(regionBytes, intervalBytes));
      }
    }
    long current = generation;
    if (current != primedGeneration) {
      prime();
    }
    return current;
  }

  /** Looks at the open regions again, after one has closed or changed its interval. */
  public synchronized void review() {
    // Reset before the scan. A thread that enters meanwhile is either seen by the scan, or sees the
    // reset and waits for this lock. Otherwise the engine could go coarse under an exact region.
    regionBytes = NONE;
    long openBytes = finestOpenRegionBytes.getAsLong();
    apply(openBytes);
  }

  /** Lets the budget's interval fall, and drops that of regions that have closed since. */
  public synchronized void tick(long nowNanos) {
    if (budget != null) {
      budget.add(0, nowNanos);
    }
    if (regionBytes != NONE) {
      review();
    } else {
      apply();
    }
  }

  /** Moves the engine to the budget's interval, after {@link #charge} has asked for it. */
  public void followBudget() {
    if (budget != null) {
      apply();
    }
  }

  public void prime() {
    AllocationEngine current = engine;
    if (current != null && sampling) {
      current.primeCurrentThread();
    }
  }

  private synchronized void apply() {
    apply(regionBytes);
  }

  private synchronized void apply(long openRegionBytes) {
    // Under a budget the engine moves in powers of two, and capture thins the rest of the way.
    long dueBytes =
        Math.min(openRegionBytes, Math.max(setBytes, Long.highestOneBit(intervalBytes())));
    AllocationEngine current = engine;
    if (dueBytes != engineBytes && current != null) {
      current.setIntervalBytes(dueBytes);
      engineBytes = dueBytes;
      generation++;
    }
    // Last, so that a thread that sees it, and takes no lock, finds the engine fine already.
    regionBytes = openRegionBytes;
  }
}
