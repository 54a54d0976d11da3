package dev.statmem.sampler;

import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.SamplerOptions;
import dev.statmem.internal.model.HealthData;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.spi.Model;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.aggregate.HolderTargets;
import dev.statmem.sampler.aggregate.LiveScope;
import dev.statmem.sampler.aggregate.Tables;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.host.listen.Listeners;
import org.jspecify.annotations.Nullable;

/**
 * Asks the aggregator for profiles, and turns every failure into an empty one. Callers mute their
 * thread, so that the asking is not sampled.
 */
final class Snapshots {
  private final SamplerOptions options;
  private final Aggregator aggregator;
  private final FailedProfiles failed;
  private final Listeners listeners;
  private final Counters counters;

  Snapshots(
      SamplerOptions options,
      Aggregator aggregator,
      FailedProfiles failed,
      Listeners listeners,
      Counters counters) {
    this.options = options;
    this.aggregator = aggregator;
    this.failed = failed;
    this.listeners = listeners;
    this.counters = counters;
  }

  Profile now(LiveScope scope) {
    try {
      return orLast(aggregator.call(tables -> tables.snapshot(scope)));
    } catch (Throwable failure) {
      return failedBy(failure);
    }
  }

  Health health() {
    try {
      HealthData health = aggregator.call(Tables::health);
      return health != null ? Model.get().health(health) : orLast(null).health();
    } catch (Throwable failure) {
      return failedBy(failure).health();
    }
  }

  Profile afterGc() {
    try {
      Profile profile = orLast(aggregator.callAfterGc(null, Tables::snapshot));
      listeners.awaitDelivery();
      return profile;
    } catch (Throwable failure) {
      return failedBy(failure);
    }
  }

  Profile withHolders() {
    try {
      HolderTargets targets = aggregator.callAfterGc(null, Tables::holderTargets);
      return orLast(
          targets == null
              ? null
              : targets.search(options.holderPause(), options.holderMemoryBytes()));
    } catch (Throwable failure) {
      counters.contain(failure);
      return now(LiveScope.NOT_YET_COLLECTED);
    }
  }

  void mark(String label) {
    aggregator.callAfterGc(label, (tables, scope) -> label);
  }

  private Profile orLast(@Nullable ProfileData data) {
    ProfileData known = data != null ? data : aggregator.lastProfile();
    return known != null ? Model.get().profile(known) : failed.get();
  }

  private Profile failedBy(Throwable failure) {
    counters.contain(failure);
    return failed.get();
  }
}
