package dev.statmem.sampler;

import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.internal.model.Counter;
import dev.statmem.ledger.compare.HealthBuilder;
import dev.statmem.sampler.aggregate.HealthMonitor;
import dev.statmem.sampler.aggregate.RunClock;
import dev.statmem.sampler.engine.Counters;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the empty profile that stands for a snapshot that failed. */
final class FailedProfiles {
  private final HealthMonitor monitor;
  private final RunClock clock;
  private final Counters counters;

  // Written once, by the aggregator.
  private volatile @Nullable Profile spare;

  FailedProfiles(HealthMonitor monitor, RunClock clock, Counters counters) {
    this.monitor = monitor;
    this.clock = clock;
    this.counters = counters;
  }

  /** Makes one in advance, for when the heap has no room even for that. */
  void setOneAside() {
    spare = make();
  }

  Profile get() {
    try {
      return make();
    } catch (VirtualMachineError stillShort) {
      counters.contain(stillShort);
      Profile ready = spare;
      if (ready == null) {
        throw stillShort;
      }
      return ready;
    }
  }

  private Profile make() {
    Health health =
        HealthBuilder.from(monitor.read())
            .count(Counter.FAILED_SNAPSHOTS, 1)
            .build()
            .withNotes(
                List.of("This profile is empty because the snapshot failed, or took over 20 s."));
    return clock.newLedger().snapshot(clock.timeNanos(), health);
  }
}
