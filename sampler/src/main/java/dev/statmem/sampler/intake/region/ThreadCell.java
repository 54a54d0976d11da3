package dev.statmem.sampler.intake.region;

import dev.statmem.sampler.engine.Unsampled;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.jvm.Threads;
import org.jspecify.annotations.Nullable;

/** One thread's open regions, and whether it is doing our work. */
public final class ThreadCell implements Muted, Unsampled {
  private final ThreadCells table;
  final Thread thread;
  final boolean virtual;
  private final long boardTag;
  private final int boardPlace;

  // Only the thread itself writes this. It is volatile so that entering a region is ordered before
  // reading the engine's interval; see IntervalControl.review.
  volatile @Nullable OpenRegion innermost;

  // Set by another thread after it has flagged a region, so that whoever sees this sees the flag.
  volatile boolean anyClosedElsewhere;

  /**
   * Belongs to the thread itself. Whoever raises it lowers it in a {@code finally} before any call,
   * since a call that overflowed the stack would leave the thread muted for good.
   */
  public int muteDepth;

  ThreadCell(ThreadCells table, Thread thread) {
    this.table = table;
    this.thread = thread;
    this.virtual = Threads.isVirtual(thread);
    this.boardTag = PathBoard.tagOf(thread);
    this.boardPlace = PathBoard.placeOf(boardTag);
  }

  /** Makes no call, so that no overflow of the stack can come between the two writes. */
  void setInnermost(@Nullable OpenRegion region) {
    innermost = region;
    PathBoard.PLACES[boardPlace] =
        anyClosedElsewhere ? PathBoard.UNKNOWN : boardTag | (region == null ? 0 : region.path.id);
  }

  /** Comes from another thread, after it has flagged one of this thread's regions. */
  void noteClosedElsewhere() {
    anyClosedElsewhere = true;
    PathBoard.PLACES[boardPlace] = PathBoard.UNKNOWN;
  }

  /** Returns whether the thread's allocations are ours at the moment. Only it may ask. */
  public boolean isMuted() {
    return muteDepth > 0;
  }

  /** Ends one {@link ThreadCells#mute()}. */
  @Override
  public void close() {
    muteDepth--;
    table.release(this);
  }

  /** Returns the innermost region that is really open. It changes nothing, so anyone may ask. */
  @Nullable OpenRegion open() {
    return anyClosedElsewhere ? outsideClosedOnes() : innermost;
  }

  long finestIntervalBytes() {
    long finest = IntervalControl.NONE;
    for (OpenRegion region = open(); region != null; region = region.outer) {
      finest = Math.min(finest, region.path.finestIntervalBytes());
    }
    return finest;
  }

  @Nullable OpenRegion outsideClosedOnes() {
    OpenRegion open = innermost;
    for (OpenRegion region = open; region != null; region = region.outer) {
      if (region.closedElsewhere) {
        open = region.outer;
      }
    }
    return open;
  }
}
