package dev.statmem.sampler;

import dev.statmem.Profile;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.HealthData;
import dev.statmem.internal.spi.Model;
import dev.statmem.sampler.aggregate.HealthMonitor;
import dev.statmem.sampler.aggregate.RunClock;
import dev.statmem.sampler.engine.Counters;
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
    HealthData health =
        monitor.read().toBuilder()
            .count(Counter.FAILED_SNAPSHOTS, 1)
            .build()
            .withNote("This profile is empty because the snapshot failed, or took over 20 s.");
    return Model.get().profile(clock.newLedger().snapshot(clock.timeNanos(), health));
  }
}
