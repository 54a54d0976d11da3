package dev.statmem.ledger.compare;

import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.LiveSample;
import dev.statmem.internal.model.Peak;
import dev.statmem.internal.model.Run;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TallyBuilder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Subtracts one profile from another. */
public final class Differences {
  private static final Comparator<LiveSample> BY_ID = Comparator.comparingLong(LiveSample::id);

  private Differences() {}

  /** Returns the change from one profile to the other, as {@code Profile.since} describes it. */
  public static Profile between(Profile earlier, Profile later) {
    if (!earlier.run().id().equals(later.run().id())) {
      return Sums.difference(sampled(earlier), sampled(later));
    }
    if (earlier.run().derived() || later.run().derived()) {
      throw new IllegalArgumentException(
          "One of the profiles is already a difference; call since() on two snapshots.");
    }
    return withinRun(earlier, later, /* countDeaths= */ true);
  }

  /** Returns what was allocated between two snapshots and, as live, how much of that is left. */
  public static Profile bornBetween(Profile earlier, Profile later) {
    return withinRun(earlier, later, /* countDeaths= */ false);
  }

  /** Only a search sees what was allocated before sampling, so a change in that says nothing. */
  private static Profile sampled(Profile profile) {
    return profile.rows().stream().noneMatch(Site::allocatedBeforeSampling)
        ? profile
        : profile.withSites(
            profile.rows().stream().filter(site -> !site.allocatedBeforeSampling()).toList());
  }

  private static Profile withinRun(Profile earlier, Profile later, boolean countDeaths) {
    Run from = earlier.run();
    Run to = later.run();
    if (from.timeNanos() > to.timeNanos()) {
      throw new IllegalArgumentException(
          "The profiles are in reversed order: the argument was taken after this one. Call later.since(earlier).");
    }
    List<Site> sites = changedSites(sampled(earlier), sampled(later), countDeaths);
    Map<String, Tally> lost = new HashMap<>(later.lost());
    lost.replaceAll((kind, tally) -> tally.minus(earlier.lost().getOrDefault(kind, Tally.ZERO)));
    lost.values().removeIf(tally -> tally.samples() == 0);
    Health then = earlier.health();
    Health now = later.health();
    long fromMicros = 1_000 * from.startEpochMillis() + from.timeNanos() / 1_000;
    return new Profile(
        new Run(to.id(), to.startEpochMillis(), from.timeNanos(), to.timeNanos(), true),
        sites,
        Math.max(earlier.resolutionBytes(), later.resolutionBytes()),
        Map.copyOf(lost),
        HealthBuilder.from(now)
            .regionEntries(added(then.regionEntries(), now.regionEntries()))
            .unfollowedBytes(added(then.unfollowedBytes(), now.unfollowedBytes()))
            .estimatedBytes(now.estimatedBytes() - then.estimatedBytes())
            .jvmAllocatedBytes(Math.max(0, now.jvmAllocatedBytes() - then.jvmAllocatedBytes()))
            .liveBackedByCollection(now.liveBackedByCollection() && then.liveBackedByCollection())
            .count(
                Counter.FAILED_SNAPSHOTS,
                then.count(Counter.FAILED_SNAPSHOTS) + now.count(Counter.FAILED_SNAPSHOTS))
            .build(),
        later.history().after(from.timeNanos()),
        Peak.NONE,
        later.measurements().stream().filter(task -> task.timeNanos() > from.timeNanos()).toList(),
        later.heaviest().stream().filter(entry -> entry.startEpochMicros() >= fromMicros).toList(),
        later.view().beside(earlier.view()),
        later.operations());
  }

  private static Map<String, Long> added(Map<String, Long> then, Map<String, Long> now) {
    Map<String, Long> added = new HashMap<>(now);
    added.replaceAll((region, count) -> Math.max(0, count - then.getOrDefault(region, 0L)));
    return added;
  }

  private static List<Site> changedSites(Profile earlier, Profile later, boolean countDeaths) {
    Map<Long, Usage> usageBefore = new HashMap<>();
    Map<Long, List<LiveSample>> liveBefore = new HashMap<>();
    for (Site site : earlier.rows()) {
      usageBefore.put(site.id(), site.usage());
      liveBefore.put(site.id(), site.liveSamples());
    }
    List<Site> sites = new ArrayList<>();
    if (later.health().count(Counter.EVICTED_SITES)
        > earlier.health().count(Counter.EVICTED_SITES)) {
      Evictions evictions = new Evictions(later);
      Map<Long, List<LiveSample>> moved = new HashMap<>();
      for (Site gone : evictions.among(earlier.rows())) {
        // What it had allocated is not new in its overflow row.
        Site row = evictions.rowOf(gone);
        if (row != null) {
          usageBefore.merge(row.id(), gone.usage(), Usage::plus);
        }
        if (row != null && sharesASample(gone, row)) {
          // Nor is what it had live, and what has died of that is the row's loss.
          moved
              .computeIfAbsent(
                  row.id(), id -> new ArrayList<>(liveBefore.getOrDefault(id, List.of())))
              .addAll(gone.liveSamples());
        } else {
          Amount died = liveChange(gone.liveSamples(), List.of(), countDeaths);
          Usage change = new Usage(Amount.ZERO, died, Amount.ZERO, Amount.ZERO, 0);
          sites.add(new Site(gone.id(), gone.key(), change, List.of(), List.of()));
        }
      }
      moved.values().forEach(samples -> samples.sort(BY_ID));
      liveBefore.putAll(moved);
    }
    for (Site site : later.rows()) {
      Usage then = usageBefore.get(site.id());
      Usage now = site.usage();
      Usage change =
          then == null
              ? now
              : new Usage(
                  grown(then.allocated(), now.allocated()),
                  liveChange(
                      liveBefore.getOrDefault(site.id(), List.of()),
                      site.liveSamples(),
                      countDeaths),
                  grown(then.survived(), now.survived()),
                  grown(then.shortLived(), now.shortLived()),
                  now.thinnedBytes());
      sites.add(new Site(site.id(), site.key(), change, List.of(), site.holders()));
    }
    return sites.stream()
        .filter(site -> site.usage().hasSamples())
        .sorted(Comparator.comparingLong(Site::id))
        .toList();
  }

  private static boolean sharesASample(Site earlier, Site later) {
    return earlier.liveSamples().stream()
        .anyMatch(sample -> Collections.binarySearch(later.liveSamples(), sample, BY_ID) >= 0);
  }

  private static Amount grown(Amount earlier, Amount later) {
    return Amount.of(later.added().minus(earlier.added()));
  }

  /** Walks both lists by id. A shared sample cancels, but for what thinning added to its weight. */
  private static Amount liveChange(
      List<LiveSample> earlier, List<LiveSample> later, boolean countDeaths) {
    TallyBuilder added = new TallyBuilder();
    TallyBuilder removed = new TallyBuilder();
    int next = 0;
    for (LiveSample old : earlier) {
      // The earlier profile may have left out samples that had not met a collection.
      for (; next < later.size() && later.get(next).id() < old.id(); next++) {
        later.get(next).addTo(added);
      }
      LiveSample kept =
          next < later.size() && later.get(next).id() == old.id() ? later.get(next++) : null;
      if (kept == null) {
        old.addTo(removed);
      } else if (countDeaths && kept.chance() < old.chance()) {
        double count = 1 / kept.chance();
        double variance = count * count * (1 - kept.chance() / old.chance());
        added.addWeighted(
            kept.sizeBytes(), count - 1 / old.chance(), variance, kept.intervalBytes());
      }
    }
    for (LiveSample born : later.subList(next, later.size())) {
      born.addTo(added);
    }
    return new Amount(added.build(), countDeaths ? removed.build() : Tally.ZERO);
  }
}
