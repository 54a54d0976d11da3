package dev.statmem.sampler.intake.region;

import dev.statmem.internal.model.Counter;
import dev.statmem.sampler.engine.Counters;
import org.jspecify.annotations.Nullable;

/**
 * Carries regions along with work that changes threads. Each method runs on the program's thread.
 */
public final class HandOffs {
  /** Stands for the task that a pool's worker runs, since it runs one at a time. */
  private static final Object POOL_TASK = new Object();

  private final Regions regions;
  private final ThreadCells cells;
  private final Counters counters;
  private final Tickets tickets = new Tickets();

  public HandOffs(Regions regions, ThreadCells cells, Counters counters) {
    this.regions = regions;
    this.cells = cells;
    this.counters = counters;
  }

  /** Gives one more run of a task the regions that are open here. */
  public void queue(Object task, int queue) {
    EntryContext entry = regions.context();
    if (!entry.isNone() && !tickets.add(task, queue, entry)) {
      counters.increment(Counter.UNFOLLOWED_TASKS);
    }
  }

  /** As {@link #queue}, for a task that can wait only once at a time. */
  public void queueOnce(Object task, int queue) {
    if (isInRegion()) {
      withdraw(task, queue, /* oldest= */ true);
      queue(task, queue);
    }
  }

  public boolean isInRegion() {
    return !regions.context().isNone();
  }

  /** Forgets one run of a task. */
  public void withdraw(Object task, int queue, boolean oldest) {
    tickets.take(task, queue, oldest);
  }

  /** A pool's worker begins a task. With no regions of its own, that has those of the worker. */
  public void beginInPool(Object task, int queue) {
    if (stretchOf(POOL_TASK) == null) {
      EntryContext entry = tickets.take(task, queue, /* oldest= */ true);
      if (entry != null) {
        regions.enter(entry, POOL_TASK);
      }
    }
  }

  public void endInPool() {
    end(POOL_TASK);
  }

  /** Says that the next fork-join task is run as a method would be, in the caller's regions. */
  public void callNext() {
    ThreadCell cell = cells.find(Thread.currentThread());
    if (cell != null && cell.innermost != null) {
      cell.callsNextTask = true;
    }
  }

  /**
   * Begins a task that any thread may run in passing, so it has exactly its own regions.
   *
   * @param again whether it may begin once more, until it is withdrawn
   */
  public void begin(Object task, int queue, boolean again) {
    ThreadCell cell = cells.find(Thread.currentThread());
    if (cell != null && cell.callsNextTask) {
      cell.callsNextTask = false;
      return;
    }
    EntryContext entry = again ? tickets.peek(task, queue) : tickets.take(task, queue, true);
    entry = entry == null ? regions.none : entry;
    if (entry != regions.contextOf(cell)) {
      regions.enter(entry, task);
    }
  }

  /** As {@link #begin}, for a coroutine, which may leave regions open when it is suspended. */
  public void resume(Object continuation, int queue) {
    EntryContext entry = tickets.take(continuation, queue, /* oldest= */ true);
    if (regions.enter(entry == null ? regions.none : entry, continuation)
        instanceof OpenRegion stretch) {
      stretch.isCoroutine = true;
    }
  }

  /** Puts the thread back in the regions that it had before a task began. */
  public void end(Object task) {
    OpenRegion stretch = stretchOf(task);
    if (stretch != null) {
      regions.finish(stretch);
    }
  }

  private @Nullable OpenRegion stretchOf(Object task) {
    ThreadCell cell = cells.find(Thread.currentThread());
    OpenRegion stretch = cell == null ? null : cell.innermost;
    while (stretch != null && stretch.task != task) {
      stretch = stretch.outer;
    }
    return stretch;
  }

  /**
   * Puts a thread that is about to start in the regions that are open here.
   *
   * @param isTask whether it stays in them after their entries have closed
   */
  public void pass(Thread thread, boolean isTask) {
    EntryContext entry = isTask ? regions.context() : regions.context().stillOpen();
    if (entry.isNone()) {
      return;
    }
    ThreadCell cell = cells.claim(thread);
    if (cell == null) {
      counters.increment(Counter.UNFOLLOWED_TASKS);
    } else if (cell.innermost == null) {
      OpenRegion stretch = new OpenRegion(regions, cell, entry, null, thread);
      stretch.lender = isTask ? null : entry;
      cell.setInnermost(stretch);
    }
  }

  /** Gives a virtual thread that has just begun the interval of its regions. */
  public void threadBegins() {
    OpenRegion stretch = stretchOf(Thread.currentThread());
    if (stretch != null) {
      regions.applyInterval(stretch);
    }
  }

  /** Takes a pool's new worker out of the regions that it was started in. */
  public void disown() {
    ThreadCell cell = cells.find(Thread.currentThread());
    if (cell != null) {
      for (OpenRegion stretch = cell.innermost; stretch != null; stretch = stretch.outer) {
        stretch.lender = stretch.lender == null ? null : regions.none;
      }
      cell.setInnermost(cell.innermost);
    }
  }

  /** Drops what is kept for tasks that have been collected. */
  public void sweep() {
    tickets.sweep();
  }
}
