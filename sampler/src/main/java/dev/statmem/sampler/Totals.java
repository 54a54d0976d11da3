package dev.statmem.sampler;

import dev.statmem.Usage;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Tally;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.aggregate.Tables;
import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.intake.HeapIntake;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.jvm.Jvm;

/** Gives the heap totals without waiting for the aggregator. */
final class Totals {
  private final Aggregator aggregator;
  private final HeapIntake heap;
  private final IntervalControl control;
  private final AllocationEngine engine;
  private final boolean follows;
  private final boolean survivalKnown = !Jvm.hasGenerationalZgc();

  Totals(
      Aggregator aggregator,
      HeapIntake heap,
      IntervalControl control,
      AllocationEngine engine,
      boolean follows) {
    this.aggregator = aggregator;
    this.heap = heap;
    this.control = control;
    this.engine = engine;
    this.follows = follows;
  }

  /** Adds what is still queued, taken as live, to the aggregator's last totals. */
  Usage now() {
    Usage counted = aggregator.heapTotals();
    // A callback that was under way at close may have queued a sample that nobody will count.
    Tally recorded = aggregator.hasEnded() ? Tally.ZERO : heap.recorded();
    Amount queued = Amount.of(recorded.minus(counted.allocated().added()));
    Amount queuedLive = follows ? queued : Amount.ZERO;
    Usage totals = counted.plus(new Usage(queued, queuedLive, Amount.ZERO, Amount.ZERO, 0));
    return usage(totals);
  }

  /** Waits for the aggregator, and gives {@link #now} if that has ended. */
  Usage asOfLastCollection() {
    Usage totals = aggregator.call(Tables::totalsAsOfLastCollection);
    return totals == null ? now() : usage(totals);
  }

  private Usage usage(Usage totals) {
    return (survivalKnown ? totals : totals.withoutFates())
        .with(new Doubt((double) control.intervalBytes(), 0, 0, engine.biasAllowance()));
  }
}
