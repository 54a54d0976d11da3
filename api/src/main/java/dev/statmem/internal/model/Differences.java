package dev.statmem.internal.model;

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
  public static ProfileData between(ProfileData earlier, ProfileData later) {
    if (!earlier.run().id().equals(later.run().id())) {
      return Sums.difference(earlier, later);
    }
    if (earlier.run().derived() || later.run().derived()) {
      throw new IllegalArgumentException(
          "One of the profiles is already a difference; call since() on two snapshots.");
    }
    return withinRun(earlier, later, /* countDeaths= */ true);
  }

  /** Returns what was allocated between two snapshots and, as live, how much of that is left. */
  public static ProfileData bornBetween(ProfileData earlier, ProfileData later) {
    return withinRun(earlier, later, /* countDeaths= */ false);
  }

  private static ProfileData withinRun(
      ProfileData earlier, ProfileData later, boolean countDeaths) {
    Run from = earlier.run();
    Run to = later.run();
    if (from.timeNanos() > to.timeNanos()) {
      throw new IllegalArgumentException(
          "The profiles are in reversed order: the argument was taken after this one. Call later.since(earlier).");
    }
    List<SiteData> sites = changedSites(earlier, later, countDeaths);
    Map<String, Tally> lost = new HashMap<>(later.lost());
    lost.replaceAll((kind, tally) -> tally.minus(earlier.lost().getOrDefault(kind, Tally.ZERO)));
    lost.values().removeIf(tally -> tally.samples() == 0);
    HealthData then = earlier.health();
    HealthData now = later.health();
    Map<String, Long> entries = new HashMap<>(now.regionEntries());
    entries.replaceAll(
        (region, count) -> Math.max(0, count - then.regionEntries().getOrDefault(region, 0L)));
    return new ProfileData(
        new Run(to.id(), to.startEpochMillis(), from.timeNanos(), to.timeNanos(), true),
        sites,
        Math.max(earlier.resolutionBytes(), later.resolutionBytes()),
        Map.copyOf(lost),
        now.toBuilder()
            .regionEntries(entries)
            .estimatedBytes(now.estimatedBytes() - then.estimatedBytes())
            .jvmAllocatedBytes(Math.max(0, now.jvmAllocatedBytes() - then.jvmAllocatedBytes()))
            .liveBackedByCollection(now.liveBackedByCollection() && then.liveBackedByCollection())
            .count(
                Counter.FAILED_SNAPSHOTS,
                then.count(Counter.FAILED_SNAPSHOTS) + now.count(Counter.FAILED_SNAPSHOTS))
            .build(),
        later.timeline().after(from.timeNanos()),
        later.measurements().stream().filter(task -> task.timeNanos() > from.timeNanos()).toList(),
        later.filter().beside(earlier.filter()));
  }

  private static List<SiteData> changedSites(
      ProfileData earlier, ProfileData later, boolean countDeaths) {
    Map<Long, UsageData> usageBefore = new HashMap<>();
    Map<Long, List<LiveSample>> liveBefore = new HashMap<>();
    for (SiteData site : earlier.sites()) {
      usageBefore.put(site.id(), site.usage());
      liveBefore.put(site.id(), site.liveSamples());
    }
    List<SiteData> sites = new ArrayList<>();
    if (later.health().count(Counter.EVICTED_SITES)
        > earlier.health().count(Counter.EVICTED_SITES)) {
      Evictions evictions = new Evictions(later);
      Map<Long, List<LiveSample>> moved = new HashMap<>();
      for (SiteData gone : evictions.among(earlier.sites())) {
        // What it had allocated is not new in its overflow row.
        SiteData row = evictions.rowOf(gone);
        if (row != null) {
          usageBefore.merge(row.id(), gone.usage(), UsageData::plus);
        }
        if (row != null && sharesASample(gone, row)) {
          // Nor is what it had live, and what has died of that is the row's loss.
          moved
              .computeIfAbsent(
                  row.id(), id -> new ArrayList<>(liveBefore.getOrDefault(id, List.of())))
              .addAll(gone.liveSamples());
        } else {
          Amount died = liveChange(gone.liveSamples(), List.of(), countDeaths);
          UsageData change = new UsageData(Amount.ZERO, died, Amount.ZERO, Amount.ZERO, 0);
          sites.add(new SiteData(gone.id(), gone.key(), change, List.of(), List.of()));
        }
      }
      moved.values().forEach(samples -> samples.sort(BY_ID));
      liveBefore.putAll(moved);
    }
    for (SiteData site : later.sites()) {
      UsageData then = usageBefore.get(site.id());
      UsageData now = site.usage();
      UsageData change =
          then == null
              ? now
              : new UsageData(
                  grown(then.allocated(), now.allocated()),
                  liveChange(
                      liveBefore.getOrDefault(site.id(), List.of()),
                      site.liveSamples(),
                      countDeaths),
                  grown(then.survived(), now.survived()),
                  grown(then.shortLived(), now.shortLived()),
                  now.thinnedBytes());
      sites.add(new SiteData(site.id(), site.key(), change, List.of(), site.holders()));
    }
    return sites.stream()
        .filter(site -> site.usage().hasSamples())
        .sorted(Comparator.comparingLong(SiteData::id))
        .toList();
  }

  private static boolean sharesASample(SiteData earlier, SiteData later) {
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
