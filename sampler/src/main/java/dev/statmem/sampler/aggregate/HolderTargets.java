package dev.statmem.sampler.aggregate;

import dev.statmem.Profile;
import dev.statmem.sampler.holders.HolderSearch;
import dev.statmem.sampler.holders.SearchTarget;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongPredicate;

/**
 * A snapshot, and the references of the followed samples for a search off the aggregator's thread.
 */
public final class HolderTargets {
  /** The snapshot, with the holders of an earlier search if any were kept. */
  public final Profile profile;

  public final long heapObjects;

  final Profile bare;

  // The ids of the snapshot's samples, by what is known of them.
  final Set<Long> ownerless = new HashSet<>();
  final Set<Long> mayBeGarbage = new HashSet<>();
  final Set<Long> metACollection = new HashSet<>();

  private final double mostPriorBytes;

  HolderTargets(
      Profile profile, Profile bare, LiveTable live, long heapObjects, double mostPriorBytes) {
    this.profile = profile;
    this.bare = bare;
    this.heapObjects = heapObjects;
    this.mostPriorBytes = mostPriorBytes;
    for (Followed sample : live.samples()) {
      if (sample.capture.mayBeGarbage()) {
        mayBeGarbage.add(sample.entry.id());
      } else if (sample.capture.referent() == null) {
        // So is a buffer that was collected while its memory stays.
        ownerless.add(sample.entry.id());
      }
    }
    live.samples(LiveScope.AS_OF_LAST_COLLECTION)
        .forEach(sample -> metACollection.add(sample.entry.id()));
  }

  /** Copies the references, since the aggregator may delete its own during the search. */
  static List<SearchTarget> of(LiveTable live, LongPredicate wanted) {
    List<SearchTarget> targets = new ArrayList<>();
    for (Followed sample : live.samples()) {
      Object referent = wanted.test(sample.entry.id()) ? sample.capture.referent() : null;
      if (referent != null) {
        targets.add(
            new SearchTarget(
                new WeakReference<>(referent),
                sample.entry.sample(),
                sample.entry.site().key().resourceKind()));
      }
    }
    return targets;
  }

  /** Returns what one search needs. */
  public HolderSearch.Samples samples(Aggregator aggregator, boolean explainsPriorHeap) {
    return new HolderSearch.Samples() {
      private long lastId = -1;

      @Override
      public List<SearchTarget> next() {
        long afterId = lastId;
        List<SearchTarget> targets =
            Objects.requireNonNull(
                aggregator.call(tables -> tables.targets(id -> id > afterId)),
                "the sampler has been closed, or gave no answer");
        targets.forEach(target -> lastId = Math.max(lastId, target.sample().id()));
        return targets;
      }

      @Override
      public long intervalBytes() {
        return (long) bare.resolutionBytes();
      }

      @Override
      public double mostPriorBytes() {
        return explainsPriorHeap ? mostPriorBytes : 0;
      }
    };
  }
}
