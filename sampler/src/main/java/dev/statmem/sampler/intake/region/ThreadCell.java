package dev.statmem.sampler.intake.region;

import dev.statmem.sampler.engine.Unsampled;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.jvm.Threads;
import dev.statmem.sampler.shim.KnownStacks;
import org.jspecify.annotations.Nullable;

/** One thread's open regions, and whether it is doing our work. */
public final class ThreadCell implements Muted, Unsampled {
  private final ThreadCells table;
  final Thread thread;
  final boolean virtual;
  private final long boardTag;
  private final int boardSlot;

  // What the thread has posted, and the entries that go with it. The shim reads them on that
  // thread.
  @SuppressWarnings("UnusedVariable")
  private long posted;

  @SuppressWarnings("UnusedVariable")
  private @Nullable EntryContext entry;

  @SuppressWarnings("UnusedVariable")
  private @Nullable EntryContext lender;

  /** The next fork-join task is called, not taken from a queue. It belongs to the thread itself. */
  boolean callsNextTask;

  /** Its thread may be about to start. After the cell is added it belongs to the sweep. */
  boolean isNew = true;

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
    this.boardSlot = PathBoard.slotOf(boardTag);
  }

  void setInnermost(@Nullable OpenRegion region) {
    post(region, /* changed= */ true);
  }

  /** Shows the shim this thread's entries, which it asks for at their first sample. */
  void repost() {
    post(open(), /* changed= */ false);
    PathBoard.CELLS[boardSlot] = this;
  }

  /** Keeps the board from holding a thread that has ended. */
  void withdraw() {
    if (PathBoard.CELLS[boardSlot] == this) {
      PathBoard.CELLS[boardSlot] = null;
    }
  }

  /** Makes no call between its writes, so that no overflow of the stack can part them. */
  private void post(@Nullable OpenRegion region, boolean changed) {
    // The lender first: if it closes in between, the shim sees that and asks again.
    EntryContext lent = region == null ? null : region.lent();
    EntryContext now = region == null ? null : region.current();
    entry = now;
    lender = lent;
    posted = boardTag | (now == null ? 0 : now.path.id);
    if (changed) {
      innermost = region;
    }
    PathBoard.PLACES[boardSlot * KnownStacks.BOARD_STRIDE] =
        changed && anyClosedElsewhere ? PathBoard.UNKNOWN : posted;
  }

  /** Comes from another thread, after it has flagged one of this thread's regions. */
  void noteClosedElsewhere() {
    anyClosedElsewhere = true;
    PathBoard.PLACES[boardSlot * KnownStacks.BOARD_STRIDE] = PathBoard.UNKNOWN;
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
      finest = Math.min(finest, region.current().path.finestIntervalBytes());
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
