package dev.statmem.internal.model;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Subtracts one profile from another. */
public final class Differences {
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
    Map<Integer, SiteData> before = new HashMap<>();
    for (SiteData site : earlier.sites()) {
      before.put(site.id(), site);
    }
    List<SiteData> sites = new ArrayList<>();
    for (SiteData site : later.sites()) {
      SiteData old = before.get(site.id());
      UsageData change = old == null ? site.usage() : change(old, site, countDeaths);
      if (change.hasSamples()) {
        sites.add(new SiteData(site.id(), site.key(), change, List.of(), site.holders()));
      }
    }
    Map<String, Tally> lost = new HashMap<>(later.lost());
    lost.replaceAll((kind, tally) -> tally.minus(earlier.lost().getOrDefault(kind, Tally.ZERO)));
    lost.values().removeIf(tally -> tally.samples() == 0);
    HealthData then = earlier.health();
    HealthData now = later.health();
    return new ProfileData(
        new Run(to.id(), to.startEpochMillis(), from.timeNanos(), to.timeNanos(), true),
        List.copyOf(sites),
        Math.max(earlier.resolutionBytes(), later.resolutionBytes()),
        Map.copyOf(lost),
        now.toBuilder()
            .estimatedBytes(now.estimatedBytes() - then.estimatedBytes())
            .jvmAllocatedBytes(Math.max(0, now.jvmAllocatedBytes() - then.jvmAllocatedBytes()))
            .liveBackedByCollection(now.liveBackedByCollection() && then.liveBackedByCollection())
            .build(),
        later.timeline().after(from.timeNanos()),
        later.measurements().stream().filter(task -> task.timeNanos() > from.timeNanos()).toList());
  }

  private static UsageData change(SiteData earlier, SiteData later, boolean countDeaths) {
    UsageData then = earlier.usage();
    UsageData now = later.usage();
    return new UsageData(
        grown(then.allocated(), now.allocated()),
        liveChange(earlier.liveSamples(), later.liveSamples(), countDeaths),
        grown(then.survived(), now.survived()),
        grown(then.shortLived(), now.shortLived()),
        now.thinnedBytes());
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
      // Ids rise with time, so whatever is new comes after every sample of the earlier list.
      LiveSample kept =
          next < later.size() && later.get(next).id() == old.id() ? later.get(next++) : null;
      if (kept == null) {
        removed.addSample(old.sizeBytes(), old.chance(), old.intervalBytes());
      } else if (countDeaths && kept.chance() < old.chance()) {
        double count = 1 / kept.chance();
        double variance = count * count * (1 - kept.chance() / old.chance());
        added.addWeighted(
            kept.sizeBytes(), count - 1 / old.chance(), variance, kept.intervalBytes());
      }
    }
    for (LiveSample born : later.subList(next, later.size())) {
      added.addSample(born.sizeBytes(), born.chance(), born.intervalBytes());
    }
    return new Amount(added.build(), countDeaths ? removed.build() : Tally.ZERO);
  }
}
