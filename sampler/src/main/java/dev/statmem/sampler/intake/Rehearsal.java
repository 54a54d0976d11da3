package dev.statmem.sampler.intake;

import dev.statmem.Region;
import dev.statmem.sampler.engine.AllocationSink;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.rate.SampleBudget;
import dev.statmem.sampler.intake.region.Muted;
import dev.statmem.sampler.intake.region.Regions;
import dev.statmem.sampler.intake.region.ThreadCells;
import dev.statmem.sampler.shim.KnownStacks;
import java.util.Set;

/**
 * Runs every branch of the callback on throwaway tables, so that the real one never loads,
 * initialises or links a class. A class that first initialises near a stack overflow stays broken.
 */
public final class Rehearsal {
  private static final int CAPACITY = 2;

  private Rehearsal() {}

  public static void run(StackHasher hasher) {
    Counters counters = new Counters();
    ThreadCells cells = new ThreadCells(counters, 1);
    IntervalControl control = new IntervalControl(0, new SampleBudget(1, System.nanoTime()), cells);
    Regions regions = new Regions(cells, control, counters, Set.of());
    SampleQueue queue = new SampleQueue(CAPACITY, Long.MAX_VALUE, 0);
    SiteCache sites = new SiteCache(1);
    Recognizer off = new Recognizer();
    Epochs epochs = new Epochs(off);
    HeapIntake intake =
        new HeapIntake(
            cells,
            regions,
            control,
            new Recorder(queue, sites, hasher, off, epochs, counters, true));
    Object object = new Object();

    // A large object; then the budget thins; then an exact region fills the queue, waits and loses.
    intake.offer(object, Object.class, 1L << 40, 0, KnownStacks.URGENT | 1 << 3);
    intake.offer(object, Object.class, 16, 0, AllocationSink.NOT_WALKED);
    regions.setInterval("exact", 0);
    try (Region unused = regions.enter("exact")) {
      for (int i = 0; i <= CAPACITY; i++) {
        intake.offer(object, Object.class, 16, 0, AllocationSink.NOT_WALKED);
      }
      intake.nextIntervalBytes();
    }
    try (Muted unused = cells.mute()) {
      intake.offer(object, Object.class, 16, 0, AllocationSink.NOT_WALKED);
    }
    queue.discardAll();
    epochs.renew();
  }
}
