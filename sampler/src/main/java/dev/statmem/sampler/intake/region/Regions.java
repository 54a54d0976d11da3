package dev.statmem.sampler.intake.region;

import dev.statmem.Region;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.spi.Idle;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.intake.rate.IntervalControl;
import java.util.ArrayDeque;
import java.util.Deque;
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
  private final RegionPath root;

  // Set once any region has had an interval, so that until then entering looks for none.
  private volatile boolean tuned;

  /** With no chosen regions, everything is sampled. */
  public Regions(
      ThreadCells cells, IntervalControl control, Counters counters, Set<String> chosen) {
    this.cells = cells;
    this.control = control;
    this.counters = counters;
    this.paths = new RegionPaths(chosen, counters);
    this.root = new RegionPath(this, chosen.isEmpty());
  }

  /** Returns the regions open in a cell. It is safe inside a callback. */
  public RegionPath pathOf(@Nullable ThreadCell cell) {
    OpenRegion open = cell == null ? null : cell.open();
    return open == null ? root : open.path;
  }

  /** Returns the path with an id, or that of no regions. It looks at every path. */
  public RegionPath find(int id) {
    Deque<RegionPath> open = new ArrayDeque<>(List.of(root));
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
    return root;
  }

  public RegionPath current() {
    return pathOf(cells.find(Thread.currentThread()));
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

  public Region enter(String name) {
    return enter(name, root);
  }

  Region enter(RegionPath captured) {
    return enter(null, captured);
  }

  /** Enters a named region inside the open ones or, without a name, exactly a captured path. */
  private Region enter(@Nullable String name, RegionPath captured) {
    try {
      ThreadCell cell = cells.claim();
      if (cell == null) {
        counters.increment(Counter.REGION_OVERFLOWS);
        return Idle.INSTANCE;
      }
      OpenRegion outer = outerFor(cell);
      RegionPath path =
          name == null ? captured : child(cell, outer == null ? root : outer.path, name);
      OpenRegion region = new OpenRegion(this, cell, path, outer);
      cell.setInnermost(region);
      if (tuned) {
        applyInterval(region);
      }
      return region;
    } catch (Throwable failure) {
      counters.contain(failure);
      return Idle.INSTANCE;
    }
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

  @SuppressWarnings("ReferenceEquality") // Each path exists once.
  private RegionPath child(ThreadCell cell, RegionPath path, String name) {
    cell.muteDepth++;
    try {
      RegionPath child = paths.child(path, name);
      if (child != path && child.name != null && child.isSampled() && control.isSampling()) {
        child.name.entries.increment();
      }
      return child;
    } finally {
      cell.muteDepth--;
    }
  }

  private void applyInterval(OpenRegion region) {
    long intervalBytes = region.path.finestIntervalBytes();
    if (intervalBytes == IntervalControl.NONE) {
      return;
    }
    ThreadCell cell = region.cell;
    region.startedExactCounting =
        intervalBytes == 0
            && (region.outer == null || region.outer.path.finestIntervalBytes() != 0);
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
      if (Thread.currentThread() != cell.thread) {
        counters.increment(Counter.REGION_MISUSES);
        region.closedElsewhere = true;
        cell.noteClosedElsewhere();
        return;
      }
      if (region.closed || (region.linked && cell.innermost != region)) {
        counters.increment(Counter.REGION_MISUSES);
      }
      region.closed = true;
      if (region.linked) {
        unwind(cell, region.outer);
        if (region.startedExactCounting) {
          control.exactRegionLeft(cell.virtual);
        }
        cells.release(cell);
      }
    } catch (Throwable failure) {
      counters.contain(failure);
    }
  }

  private static void unwind(ThreadCell cell, @Nullable OpenRegion innermost) {
    for (OpenRegion open = cell.innermost; open != null && open != innermost; open = open.outer) {
      open.linked = false;
    }
    cell.setInnermost(innermost);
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
