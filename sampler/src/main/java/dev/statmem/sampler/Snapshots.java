package dev.statmem.sampler;

import dev.statmem.Profile;
import dev.statmem.Usage;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Differences;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.MeasurementData;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.UsageData;
import dev.statmem.internal.spi.Model;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.aggregate.HolderTargets;
import dev.statmem.sampler.aggregate.Pipeline;
import dev.statmem.sampler.aggregate.Tables;
import dev.statmem.sampler.engine.AllocationEngine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks the aggregator for figures. Callers mute their thread, so that the asking is not sampled.
 */
final class Snapshots {
  private final Pipeline pipeline;
  private final Aggregator aggregator;
  private final AllocationEngine engine;

  Snapshots(Pipeline pipeline, Aggregator aggregator, AllocationEngine engine) {
    this.pipeline = pipeline;
    this.aggregator = aggregator;
    this.engine = engine;
  }

  /** Adds what is still queued, taken as live, to the aggregator's last totals. */
  Usage totals() {
    UsageData counted = aggregator.heapTotals();
    // A callback that was under way at close may have queued a sample that nobody will count.
    Tally recorded = aggregator.hasEnded() ? Tally.ZERO : pipeline.heap.recorded();
    Amount queued = Amount.of(recorded.minus(counted.allocated().added()));
    Amount queuedLive = pipeline.options.maxLiveSamples() > 0 ? queued : Amount.of(Tally.ZERO);
    UsageData totals = counted.plus(new UsageData(queued, queuedLive, Amount.ZERO, Amount.ZERO, 0));
    return Model.get()
        .usage(
            totals,
            new Doubt((double) pipeline.control.intervalBytes(), 0, 0, engine.biasAllowance()));
  }

  Profile now() {
    return Model.get().profile(orLast(aggregator.call(Tables::snapshot)));
  }

  Profile afterGc() {
    ProfileData data = orLast(aggregator.callAfterGc(null, Tables::snapshot));
    pipeline.listeners.awaitDelivery();
    return Model.get().profile(data);
  }

  Profile withHolders() {
    HolderTargets targets = aggregator.callAfterGc(null, Tables::holderTargets);
    if (targets == null) {
      return now();
    }
    try {
      return Model.get()
          .profile(
              targets.search(pipeline.options.holderPause(), pipeline.options.holderMemoryBytes()));
    } catch (Throwable failure) {
      pipeline.counters.contain(failure);
      return now();
    }
  }

  void mark(String label) {
    aggregator.callAfterGc(label, tables -> label);
  }

  /** Collects, and returns what a task's region has allocated and kept since {@code before}. */
  Profile measured(String name, Profile before, boolean regionKeptItsName) {
    ProfileData after = Model.get().data(afterGc());
    ProfileData task = Differences.bornBetween(Model.get().data(before), after).inRegion(name);
    if (!regionKeptItsName) {
      return Model.get()
          .profile(
              task.withHealth(
                  task.health()
                      .withNote(
                          "Nothing was measured: there are too many region names to add '"
                              + name
                              + "'.")));
    }
    UsageData usage = UsageData.sum(task.sitesOf(null));
    MeasurementData listed =
        aggregator.call(tables -> tables.measured(name, usage, task.resolutionBytes()));
    return Model.get().profile(listed == null ? task : task.withMeasurements(List.of(listed)));
  }

  private ProfileData orLast(@Nullable ProfileData data) {
    return data != null ? data : aggregator.profileOtherwise();
  }
}
