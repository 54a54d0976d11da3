package dev.statmem.sampler;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.Verdict;
import dev.statmem.internal.spi.SnapshotRequest;
import dev.statmem.internal.spi.SnapshotRequest.Collect;
import dev.statmem.internal.spi.SnapshotRequest.Holders;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.aggregate.HolderTargets;
import dev.statmem.sampler.aggregate.LiveScope;
import dev.statmem.sampler.aggregate.Outlook;
import dev.statmem.sampler.aggregate.Tables;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.holders.ProcessCopy;
import dev.statmem.sampler.holders.SearchBudget;
import dev.statmem.sampler.host.listen.Listeners;
import dev.statmem.sampler.shim.Shortages;
import dev.statmem.sampler.watch.Rounds;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks the aggregator for profiles, and turns every failure into an empty one. Callers mute their
 * thread, so that the asking is not sampled.
 */
final class Snapshots implements Function<SnapshotRequest, Profile> {
  // The shares of a time limit by which a collection, and then a search, must have ended.
  private static final double COLLECTION_SHARE = 0.6;
  private static final double SEARCH_SHARE = 0.85;

  private final Searches searches;
  private final Aggregator aggregator;
  private final Rounds rounds;
  private final FailedProfiles failed;
  private final Listeners listeners;
  private final Counters counters;

  Snapshots(
      Searches searches,
      Aggregator aggregator,
      Rounds rounds,
      FailedProfiles failed,
      Listeners listeners,
      Counters counters) {
    this.searches = searches;
    this.aggregator = aggregator;
    this.rounds = rounds;
    this.failed = failed;
    this.listeners = listeners;
    this.counters = counters;
  }

  @Override
  public Profile apply(SnapshotRequest request) {
    Shortages.borrowMetaspace();
    try {
      return take(request);
    } catch (Throwable failure) {
      counters.contain(failure);
      return request.holders() == Holders.NEVER
          ? failed.get()
          : apply(SnapshotRequest.AS_OF_LAST_COLLECTION);
    } finally {
      Shortages.returnMetaspace();
      if (request.endsLog()) {
        aggregator.call(Tables::endLog);
      }
    }
  }

  private Profile take(SnapshotRequest request) {
    if (request.holders() == Holders.NEVER) {
      Profile profile = orLast(after(request, Tables::snapshot));
      if (request.collect() == Collect.FULL) {
        listeners.awaitDelivery();
      }
      return profile;
    }
    long limitNanos = (long) (SEARCH_SHARE * NANOSECONDS.convert(request.limit()));
    long startNanos = System.nanoTime();
    LongSupplier leftNanos = () -> limitNanos - (System.nanoTime() - startNanos);
    boolean always = request.holders() == Holders.ALWAYS;
    // What a user asks for once says only how things are now. The rest is kept for later.
    boolean keeps =
        request.collect() == Collect.LAST || !request.limit().equals(SnapshotRequest.NO_LIMIT);
    if (!always && request.holders() != Holders.IF_COPIED_OR_BRIEF) {
      return inProcess(request, leftNanos, keeps, List.of());
    }
    try {
      // Planned twice, since a collection may take long, and is not to be made for nothing.
      searches.planCopy(leftNanos.getAsLong(), !always);
      HolderTargets targets =
          after(request, (tables, scope) -> tables.holderTargets(LiveScope.NOT_YET_COLLECTED));
      return targets == null || !targets.profile.health().liveTracking()
          ? orLast(targets == null ? null : targets.profile)
          : searches.inCopy(targets, searches.planCopy(leftNanos.getAsLong(), !always), keeps);
    } catch (ProcessCopy.Unavailable e) {
      String note = "No copy of the process searched for holders, since " + e.getMessage() + ".";
      // A heap that is nearly full gets no collection from us.
      boolean collects = request.collect() != Collect.LAST;
      return e.fallsBack
          ? inProcess(
              collects ? request.with(Collect.FULL) : request, leftNanos, keeps, List.of(note))
          : take(request.withoutHolders());
    }
  }

  private Profile inProcess(
      SnapshotRequest request, LongSupplier leftNanos, boolean keeps, List<String> notes) {
    HolderTargets targets = after(request, Tables::holderTargets);
    Profile profile = orLast(targets == null ? null : targets.profile);
    if (targets == null
        || !profile.health().liveTracking()
        || (request.holders() == Holders.OF_A_LEAK
            && profile.verdict().kind() != Verdict.Kind.GROWING)) {
      return profile;
    }
    long pauseNanos = Math.max(0, Math.min(searches.pauseNanos(), leftNanos.getAsLong()));
    if (request.holders() != Holders.ALWAYS) {
      pauseNanos = Math.min(pauseNanos, SnapshotRequest.BRIEF.toNanos());
      if (SearchBudget.expectedNanos(targets.heapObjects) > pauseNanos) {
        String note =
            "Holders were not searched for now, since that might pause the program for over "
                + pauseNanos / 1_000_000
                + " ms."
                + (notes.isEmpty() ? " The agent's holders=true allows it." : "");
        return profile.withNotes(notes).withNotes(List.of(note));
      }
    }
    return searches.inProcess(targets, pauseNanos, keeps, notes);
  }

  /** Has the aggregator do some work, after the collection that a request allows. */
  private <T> @Nullable T after(SnapshotRequest request, BiFunction<Tables, LiveScope, T> read) {
    BiFunction<Tables, LiveScope, T> work =
        request.endsLog() ? (tables, scope) -> read.apply(tables.holdPoints(), scope) : read;
    Collect collect = request.collect();
    if (collect == Collect.NONE || collect == Collect.LAST) {
      LiveScope scope =
          collect == Collect.NONE ? LiveScope.NOT_YET_COLLECTED : LiveScope.AS_OF_LAST_COLLECTION;
      return aggregator.call(tables -> work.apply(tables, scope));
    } else if (collect == Collect.FULL && request.limit().equals(SnapshotRequest.NO_LIMIT)) {
      return aggregator.callAfterGc(null, cut -> rounds.full(), work);
    }
    long limitNanos = NANOSECONDS.convert(request.limit());
    Outlook outlook = aggregator.call(Tables::outlook);
    if (outlook == null) {
      return null;
    }
    boolean full =
        collect == Collect.FULL
            ? rounds.fullNanos(outlook) < COLLECTION_SHARE * limitNanos
            : collect == Collect.BRIEF_OR_ROUND && rounds.fullIsBrief(outlook);
    return full
        ? aggregator.callAfterGc(null, cut -> rounds.full(), work)
        : rounds.callAfterRound(outlook, (long) (SEARCH_SHARE * limitNanos), work);
  }

  Health health() {
    try {
      Health health = aggregator.call(Tables::health);
      return health != null ? health : orLast(null).health();
    } catch (Throwable failure) {
      counters.contain(failure);
      return failed.get().health();
    }
  }

  void mark(String label) {
    aggregator.callAfterGc(label, cut -> rounds.full(), (tables, scope) -> label);
  }

  private Profile orLast(@Nullable Profile profile) {
    Profile known = profile != null ? profile : aggregator.lastProfile();
    return known != null ? known : failed.get();
  }
}
