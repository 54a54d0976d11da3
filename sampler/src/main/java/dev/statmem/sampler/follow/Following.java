package dev.statmem.sampler.follow;

import dev.statmem.Region;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.region.HandOffs;
import dev.statmem.sampler.intake.region.Regions;
import dev.statmem.sampler.intake.region.ThreadCells;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Begins to follow work when the first region opens, and ends that with the run. */
public final class Following implements Runnable, AutoCloseable {
  /** The weaving has a thread of its own, in case it needs a lock that the caller holds. */
  private static final long WAIT_MILLIS = 5_000;

  private final Regions regions;
  private final ThreadCells cells;
  private final Counters counters;

  // Guarded by this.
  private @Nullable OwnThread thread;
  private boolean closed;

  // Written by that thread.
  private volatile @Nullable HandOffs handOffs;
  private volatile @Nullable TaskWeaving weaving;

  // Written by any thread that finds one.
  private volatile @Nullable String gap;

  public Following(boolean wanted, Regions regions, ThreadCells cells, Counters counters) {
    this.regions = regions;
    this.cells = cells;
    this.counters = counters;
    if (wanted) {
      regions.beforeFirstRegion(this);
    } else {
      gap = "following is switched off";
    }
  }

  /** Returns why some work is not followed, or null. Any thread may ask. */
  public @Nullable String gap() {
    return gap;
  }

  /** Starts the weaving, unless that is under way, and waits for it. */
  @Override
  public void run() {
    OwnThread weaver;
    synchronized (this) {
      if (thread == null && !closed) {
        thread = OwnThread.create("statmem-weaver", this::weave);
        thread.start();
      }
      weaver = thread;
    }
    if (weaver != null) {
      weaver.awaitEnd(WAIT_MILLIS);
    }
  }

  private void weave() {
    try {
      rehearse();
      HandOffs made = new HandOffs(regions, cells, counters);
      TaskWeaving connected = new TaskWeaving(cells, why -> gap = why);
      if (!connected.connect(new Follower(made, counters))) {
        gap = "another copy of Statmem has woven this JVM";
        return;
      }
      handOffs = made;
      weaving = connected;
      connected.apply();
    } catch (Throwable failure) {
      gap = "the JDK's classes could not be woven (" + failure + ")";
    }
  }

  /** Runs each event on throwaway tables, so that none loads a class in the middle of the JDK's. */
  private static void rehearse() {
    Counters counters = new Counters();
    ThreadCells cells = new ThreadCells(counters, 1);
    Regions regions = new Regions(cells, new IntervalControl(0, null, cells), counters, Set.of());
    HandOffs handOffs = new HandOffs(regions, cells, counters);
    Follower follower = new Follower(handOffs, counters);
    try (Region unused = regions.enter("rehearsal")) {
      for (int event = 0; event <= StatmemTasks.ENDS; event++) {
        follower.accept(Thread.currentThread(), event);
      }
    }
  }

  /** Comes about once a second. */
  public void sweep() {
    HandOffs current = handOffs;
    if (current != null) {
      current.sweep();
    }
  }

  @Override
  public void close() throws ReflectiveOperationException {
    synchronized (this) {
      closed = true;
    }
    run();
    TaskWeaving woven;
    synchronized (this) {
      woven = weaving;
      weaving = null;
      handOffs = null;
    }
    if (woven != null) {
      woven.undo();
    }
  }
}
