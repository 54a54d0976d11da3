package dev.statmem.sampler;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.SamplerOptions;
import dev.statmem.internal.model.HealthData;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.spi.Model;
import dev.statmem.ledger.log.FoundHolders;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.aggregate.HolderTargets;
import dev.statmem.sampler.aggregate.LiveScope;
import dev.statmem.sampler.aggregate.Tables;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.host.gc.CollectionWatch;
import dev.statmem.sampler.host.listen.Listeners;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Asks the aggregator for profiles, and turns every failure into an empty one. Callers mute their
 * thread, so that the asking is not sampled.
 */
final class Snapshots {
  // The shares of a time limit by which a collection, and then a search, must have ended.
  private static final double COLLECTION_SHARE = 0.6;
  private static final double SEARCH_SHARE = 0.85;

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
      return search(aggregator.callAfterGc(null, Tables::holderTargets), options.holderPause());
    } catch (Throwable failure) {
      counters.contain(failure);
      return now(LiveScope.NOT_YET_COLLECTED);
    }
  }

  /** See {@code SamplerServices.snapshotWithin}. */
  Profile within(Duration limit, boolean findHolders) {
    long startNanos = System.nanoTime();
    try {
      long objects = Objects.requireNonNullElse(aggregator.call(Tables::heapObjects), 0L);
      boolean collects =
          CollectionWatch.expectedNanos(objects) < COLLECTION_SHARE * limit.toNanos();
      Profile profile;
      if (findHolders) {
        HolderTargets targets =
            collects
                ? aggregator.callAfterGc(null, Tables::holderTargets)
                : aggregator.call(tables -> tables.holderTargets(LiveScope.AS_OF_LAST_COLLECTION));
        long leftNanos = (long) (SEARCH_SHARE * limit.toNanos()) - (System.nanoTime() - startNanos);
        long pauseNanos = Math.min(leftNanos, NANOSECONDS.convert(options.holderPause()));
        profile = search(targets, Duration.ofNanos(Math.max(0, pauseNanos)));
      } else {
        profile = collects ? afterGc() : now(LiveScope.AS_OF_LAST_COLLECTION);
      }
      String note =
          "No collection was forced for this profile, since it might have taken too long.";
      return collects ? profile : Model.get().withNotes(profile, List.of(note));
    } catch (Throwable failure) {
      counters.contain(failure);
      return now(LiveScope.NOT_YET_COLLECTED);
    }
  }

  /** Collects, and returns a profile if that has left the heap nearly full. */
  @Nullable Profile ifNearlyFull(boolean findHolders) {
    LiveScope scope =
        aggregator.callAfterGc(null, (tables, shown) -> tables.confirmNearlyFull() ? shown : null);
    if (scope == null) {
      return null;
    }
    HolderTargets targets =
        findHolders ? aggregator.call(tables -> tables.holderTargets(scope)) : null;
    return targets != null ? search(targets, options.holderPause()) : now(scope);
  }

  private Profile search(@Nullable HolderTargets targets, Duration pause) {
    if (targets == null) {
      return orLast(null);
    }
    FoundHolders found = targets.search(pause, options.holderMemoryBytes());
    if (options.log().isPresent()) {
      aggregator.call(tables -> tables.logHolders(found));
    }
    return Model.get().profile(found.addTo(targets.profile()));
  }

  void endLog() {
    aggregator.call(Tables::endLog);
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
