package dev.statmem.sampler.intake.region;

import dev.statmem.Region;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.spi.Checks;
import dev.statmem.internal.spi.Idle;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.intake.rate.IntervalControl;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Enters and leaves regions. Misuse is counted and never thrown. */
public final class Regions {
  private static final int MAX_DEPTH = 256;

  private final ThreadCells cells;
  private final IntervalControl control;
  private final Counters counters;
  private final RegionPaths paths;
  final EntryContext none;

  // Set before the first region, and cleared once it has run.
  private volatile @Nullable Runnable beforeFirst;

  // Set once any region has had an interval, so that until then entering looks for none.
  private volatile boolean tuned;

  /** With no chosen regions, everything is sampled. */
  public Regions(
      ThreadCells cells, IntervalControl control, Counters counters, Set<String> chosen) {
    this.cells = cells;
    this.control = control;
    this.counters = counters;
    this.paths = new RegionPaths(chosen, counters);
    this.none = new EntryContext(this, new RegionPath(chosen.isEmpty()), null);
  }

  /** Has each thread run some work before its region opens, until one has done so. */
  public void beforeFirstRegion(Runnable work) {
    beforeFirst = work;
  }

  /** Returns the regions open in a cell. It is safe inside a callback. */
  public EntryContext contextOf(@Nullable ThreadCell cell) {
    OpenRegion open = cell == null ? null : cell.open();
    return open == null ? none : open.current();
  }

  /** Returns the path with an id, or that of no regions. It looks at every path. */
  public RegionPath find(int id) {
    Deque<RegionPath> open = new ArrayDeque<>(List.of(none.path));
    while (!open.isEmpty()) {
      RegionPath path = open.pop();
      if (path.id == id) {
        return path;
      }
      for (RegionPath child : path.children.values()) {
        if (child.id > path.id) {
          open.push(child);
        }
      }
    }
    return none.path;
  }

  public EntryContext context() {
    return contextOf(cells.find(Thread.currentThread()));
  }

  public RegionPath current() {
    return context().path;
  }

  /** Returns the interval that this thread's regions ask for, or {@link IntervalControl#NONE}. */
  public long currentIntervalBytes() {
    return tuned ? current().intervalBytes() : IntervalControl.NONE;
  }

  /**
   * Returns the finest interval of any region open on this thread. It is safe inside a callback.
   */
  public long finestOpenIntervalBytes() {
    ThreadCell cell = tuned ? cells.find(Thread.currentThread()) : null;
    return cell == null ? IntervalControl.NONE : cell.finestIntervalBytes();
  }

  /** Enters a named region inside the open ones. */
  public Region enter(String name) {
    try {
      prepare();
      ThreadCell cell = claim();
      if (cell == null) {
        return Idle.INSTANCE;
      }
      OpenRegion outer = outerFor(cell);
      EntryContext lent = outer == null ? null : outer.lent();
      EntryContext around = outer == null ? none : outer.current();
      OpenRegion region;
      cell.muteDepth++;
      try {
        region = new OpenRegion(this, cell, entryOf(name, around), outer, /* task= */ null);
        region.name = name;
        region.beganEntry = region.entry != around;
        if (outer != null && lent != null) {
          region.lender = lent;
          region.alone = entryOf(name, outer.alone == null ? none : outer.alone);
        }
        RegionName entered = region.entry.path.name;
        if (region.beganEntry
            && entered != null
            && region.entry.path.isSampled()
            && control.isSampling()) {
          entered.entries.increment();
        }
      } finally {
        cell.muteDepth--;
      }
      return open(region);
    } catch (Throwable failure) {
      counters.contain(failure);
      return Idle.INSTANCE;
    }
  }

  private void prepare() {
    Runnable work = beforeFirst;
    if (work != null) {
      try (Muted unused = cells.mute()) {
        work.run();
        beforeFirst = null;
      }
    }
  }

  /**
   * A name that is open already is no new entry. One whose entry has closed is, or all rounds of a
   * task that hands itself on would be one.
   */
  @SuppressWarnings("ReferenceEquality") // Each path exists once.
  private EntryContext entryOf(String name, EntryContext around) {
    RegionPath path = paths.child(around.path, name);
    if (path != around.path) {
      return around.inner(path);
    }
    EntryContext earlier = around.of(Checks.shorten(name));
    return earlier.isNone() || earlier.isOpen() ? around : around.inner(earlier.path);
  }

  /** Puts this thread in exactly some regions, for a task or else for the program. */
  Region enter(EntryContext captured, @Nullable Object task) {
    try {
      ThreadCell cell = claim();
      return cell == null
          ? Idle.INSTANCE
          : open(new OpenRegion(this, cell, captured, outerFor(cell), task));
    } catch (Throwable failure) {
      counters.contain(failure);
      return Idle.INSTANCE;
    }
  }

  private @Nullable ThreadCell claim() {
    ThreadCell cell = cells.claim();
    if (cell == null) {
      counters.increment(Counter.REGION_OVERFLOWS);
    }
    return cell;
  }

  private OpenRegion open(OpenRegion region) {
    region.cell.setInnermost(region);
    applyInterval(region);
    return region;
  }

  private @Nullable OpenRegion outerFor(ThreadCell cell) {
    if (cell.anyClosedElsewhere) {
      // Cleared first, so that a close that comes during the walk is not forgotten.
      cell.anyClosedElsewhere = false;
      unwind(cell, cell.outsideClosedOnes());
    }
    OpenRegion outer = cell.innermost;
    if (outer != null && outer.depth >= MAX_DEPTH) {
      // Regions are leaking, most likely. The newest takes the innermost's place, so it still
      // works.
      counters.increment(Counter.REGION_MISUSES);
      unwind(cell, outer.outer);
      return outer.outer;
    }
    return outer;
  }

  void applyInterval(OpenRegion region) {
    long intervalBytes = tuned ? region.current().path.finestIntervalBytes() : IntervalControl.NONE;
    if (intervalBytes == IntervalControl.NONE) {
      return;
    }
    ThreadCell cell = region.cell;
    region.startedExactCounting =
        intervalBytes == 0
            && (region.outer == null || region.outer.current().path.finestIntervalBytes() != 0);
    cell.muteDepth++;
    try {
      control.regionEntered(intervalBytes, cell.virtual);
    } catch (Throwable failure) {
      counters.contain(failure);
    } finally {
      cell.muteDepth--;
    }
  }

  void leave(OpenRegion region) {
    try {
      ThreadCell cell = region.cell;
      boolean here = Thread.currentThread() == cell.thread;
      if ((!here || !region.linked) && leaveInCoroutine(region)) {
        return;
      }
      if (!here) {
        counters.increment(Counter.REGION_MISUSES);
        region.end();
        region.closedElsewhere = true;
        cell.noteClosedElsewhere();
        return;
      }
      if (region.closed || (region.linked && cell.innermost != region)) {
        counters.increment(Counter.REGION_MISUSES);
      }
      region.closed = true;
      if (region.linked) {
        finish(region);
      }
    } catch (Throwable failure) {
      counters.contain(failure);
    }
  }

  /** A coroutine that has been suspended inside a region closes it wherever it was resumed. */
  private boolean leaveInCoroutine(OpenRegion region) {
    ThreadCell cell = cells.find(Thread.currentThread());
    OpenRegion resumed = cell == null ? null : cell.innermost;
    if (resumed == null || !resumed.isCoroutine || resumed.entry != region.entry) {
      return false;
    }
    region.end();
    resumed.entry = region.outer == null ? none : region.outer.current();
    resumed.cell.setInnermost(resumed);
    return true;
  }

  /** Ends one of this thread's stretches, and any that are still open inside it. */
  void finish(OpenRegion region) {
    ThreadCell cell = region.cell;
    boolean wasExact = false;
    for (OpenRegion open = cell.innermost;
        open != null && open != region.outer;
        open = open.outer) {
      wasExact |= open.startedExactCounting;
      // What is open in a coroutine goes on when that does.
      if (open == region || !region.isCoroutine) {
        open.end();
      }
    }
    unwind(cell, region.outer);
    if (wasExact) {
      control.exactRegionLeft(cell.virtual);
    }
    cells.release(cell);
  }

  private static void unwind(ThreadCell cell, @Nullable OpenRegion innermost) {
    for (OpenRegion open = cell.innermost; open != null && open != innermost; open = open.outer) {
      open.linked = false;
    }
    cell.setInnermost(innermost);
  }

  /** Returns the regions that any thread is in. It looks at every thread. */
  public Set<String> openNames() {
    Set<String> names = new HashSet<>();
    cells.addOpenRegions(names);
    return names;
  }

  /** Gives a region its own interval; {@link IntervalControl#NONE} takes it away. */
  public void setInterval(String name, long meanBytes) {
    tuned = true;
    paths.setInterval(name, meanBytes);
    control.review();
    control.prime();
  }

  public Map<String, Long> entries() {
    return paths.entries();
  }

  public Map<String, Long> intervals() {
    return paths.intervals();
  }
}
