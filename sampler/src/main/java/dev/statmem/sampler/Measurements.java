package dev.statmem.sampler;

import dev.statmem.Measurement;
import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Task;
import dev.statmem.Usage;
import dev.statmem.internal.spi.Checks;
import dev.statmem.internal.spi.SnapshotRequest;
import dev.statmem.internal.spi.SnapshotRequest.Collect;
import dev.statmem.internal.spi.SnapshotRequest.Holders;
import dev.statmem.ledger.compare.Differences;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.region.Muted;
import dev.statmem.sampler.intake.region.Regions;
import dev.statmem.sampler.intake.region.ThreadCells;
import dev.statmem.sampler.jvm.Jvm;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs tasks in a region between two collections. */
final class Measurements {
  private final Snapshots snapshots;
  private final Aggregator aggregator;
  private final Regions regions;
  private final IntervalControl control;
  private final ThreadCells cells;
  private final AtomicInteger underWay = new AtomicInteger();

  Measurements(
      Snapshots snapshots,
      Aggregator aggregator,
      Regions regions,
      IntervalControl control,
      ThreadCells cells) {
    this.snapshots = snapshots;
    this.aggregator = aggregator;
    this.regions = regions;
    this.control = control;
    this.cells = cells;
  }

  /**
   * Under G1 a pin can only cost a full collection, and a measurement is about to run one anyway.
   */
  boolean letsExactSamplesPin() {
    return underWay.get() > 0 && !Jvm.hasGenerationalZgc();
  }

  <E extends Exception> Profile measure(String name, Task<E> task) throws E {
    String regionName;
    Profile before;
    try (Muted unused = cells.mute()) {
      regionName = Checks.shortName(name, "task name");
      Objects.requireNonNull(task, "task is null; pass the work to measure");
      before = snapshots.apply(SnapshotRequest.of(Collect.FULL, Holders.NEVER));
      control.prime();
    }
    underWay.incrementAndGet();
    try {
      boolean named;
      try (Region unused = regions.enter(regionName)) {
        named = regions.current().names().contains(regionName);
        task.run();
      }
      try (Muted unused = cells.mute()) {
        return measured(regionName, before, named);
      }
    } finally {
      underWay.decrementAndGet();
    }
  }

  /** Collects, and returns what a task's region has allocated and kept since {@code before}. */
  private Profile measured(String name, Profile before, boolean regionKeptItsName) {
    Profile after = snapshots.apply(SnapshotRequest.of(Collect.FULL, Holders.NEVER));
    if (before.health().failed() || after.health().failed()) {
      return before.health().failed() ? before : after;
    }
    Profile task = Differences.bornBetween(before, after).inRegion(name);
    if (!regionKeptItsName) {
      return task.withHealth(
          task.health()
              .withNotes(
                  List.of(
                      "Nothing was measured: there are too many region names to add '"
                          + name
                          + "'.")));
    }
    Usage usage = Usage.sum(task.sitesOf(null));
    Measurement listed =
        aggregator.call(tables -> tables.measured(name, usage, task.resolutionBytes()));
    return listed == null ? task : task.withMeasurements(List.of(listed));
  }
}
