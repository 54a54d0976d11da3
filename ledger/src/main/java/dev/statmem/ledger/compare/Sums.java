package dev.statmem.ledger.compare;

import dev.statmem.Health;
import dev.statmem.Holder;
import dev.statmem.Measurement;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.internal.model.HeavyEntry;
import dev.statmem.internal.model.Peak;
import dev.statmem.internal.model.Run;
import dev.statmem.internal.model.SiteFilter;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TimelineData;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Adds and subtracts profiles of different runs: sites match by key, and variances add. */
public final class Sums {
  private static final String DIFFERENCE = "difference";

  private Sums() {}

  /**
   * Returns the profiles that add up without counting a sample twice. Of those that cover one run
   * from the same start only the latest stays, with the sites of all its views.
   */
  public static List<Profile> latestOfEachRun(List<Profile> profiles) {
    Map<String, Profile> latest = new LinkedHashMap<>();
    for (Profile profile : profiles) {
      // Differences that start at other times cover other parts of their run, and do add up.
      latest.merge(profile.run().id() + " from " + profile.run().fromNanos(), profile, Sums::later);
    }
    return List.copyOf(latest.values());
  }

  private static Profile later(Profile one, Profile other) {
    if (one.run().timeNanos() != other.run().timeNanos()) {
      return other.run().timeNanos() > one.run().timeNanos() ? other : one;
    }
    Map<Long, Site> sites = new TreeMap<>();
    for (Profile view : List.of(other, one)) {
      view.rows().forEach(site -> sites.put(site.id(), site));
    }
    SiteFilter joined = one.view().beside(other.view());
    boolean whole = joined.regions().isEmpty() && sites.size() >= joined.allSites();
    return one.withSites(new ArrayList<>(sites.values()), whole ? SiteFilter.NONE : joined);
  }

  /** Returns the sum of one or more profiles. A sum of several has no timeline. */
  public static Profile of(List<Profile> profiles) {
    if (profiles.size() == 1) {
      return profiles.get(0);
    }
    Map<SiteKey, Site> sites = new LinkedHashMap<>();
    List<Measurement> measurements = new ArrayList<>();
    for (Profile profile : profiles) {
      for (Site site : profile.rows()) {
        // A cut's bytes are those of one heap, and only the largest holders of each have one.
        List<Holder> holders = site.holders().stream().map(holder -> holder.with(null)).toList();
        add(sites, site.withHolders(holders));
      }
      measurements.addAll(profile.measurements());
    }
    Map<String, Long> entries = entries(profiles);
    Map<String, Long> unfollowed = new HashMap<>();
    List<HeavyEntry> heaviest = new ArrayList<>();
    for (Profile profile : profiles) {
      profile
          .health()
          .unfollowedBytes()
          .forEach((name, bytes) -> unfollowed.merge(name, bytes, Long::sum));
      Map<Long, Long> newIds = new HashMap<>();
      for (Site site : profile.heaviest().isEmpty() ? List.<Site>of() : profile.rows()) {
        newIds.put(site.id(), sites.getOrDefault(site.key(), site).id());
      }
      for (HeavyEntry entry : profile.heaviest()) {
        heaviest.add(entry.moved(entries.getOrDefault(entry.region(), entry.among()), newIds));
      }
    }
    Profile sum = assemble("sum", profiles, sites, sumOfPeaks(profiles), measurements, heaviest);
    return sum.withHealth(
        HealthBuilder.from(sum.health())
            .regionEntries(entries)
            .unfollowedBytes(unfollowed)
            .build());
  }

  /** Leaves out a region that has bytes from a profile which did not count its entries. */
  private static Map<String, Long> entries(List<Profile> profiles) {
    Map<String, Long> entries = new HashMap<>();
    for (Profile profile : profiles) {
      profile
          .health()
          .regionEntries()
          .forEach((name, count) -> entries.merge(name, count, Long::sum));
    }
    for (Profile profile : profiles) {
      if (profile.health().regionEntries().isEmpty()) {
        profile.rows().forEach(site -> site.key().regions().forEach(entries::remove));
      }
    }
    return entries;
  }

  /** Returns the change from one profile to another that shares no sample with it. */
  public static Profile difference(Profile earlier, Profile later) {
    Map<SiteKey, Site> sites = new LinkedHashMap<>();
    for (Site site : later.rows()) {
      add(sites, new Site(site.id(), site.key(), site.usage(), List.of(), site.holders()));
    }
    for (Site site : earlier.rows()) {
      add(sites, new Site(site.id(), site.key(), site.usage().negated(), List.of(), List.of()));
    }
    return assemble(DIFFERENCE, List.of(later, earlier), sites, Peak.NONE, List.of(), List.of());
  }

  /** Returns whether a profile is the {@link #difference} of two runs. */
  public static boolean isDifference(Profile profile) {
    return profile.run().id().startsWith(DIFFERENCE + "-");
  }

  /** Half of a sum would mislead, so it has a peak only if every part has. */
  private static Peak sumOfPeaks(List<Profile> parts) {
    return parts.stream().allMatch(part -> part.peak().isKnown())
        ? new Peak(Peak.Sight.SUM, 0, parts.stream().allMatch(part -> part.peak().shown()))
        : Peak.NONE;
  }

  private static void add(Map<SiteKey, Site> sites, Site site) {
    Site known =
        sites.getOrDefault(
            site.key(), new Site(sites.size(), site.key(), Usage.ZERO, List.of(), List.of()));
    sites.put(
        site.key(),
        new Site(
            known.id(),
            site.key(),
            known.usage().plus(site.usage()),
            List.of(),
            merge(known.holders(), site.holders()),
            known.peak().plus(site.peak()),
            known.lifetimes().plus(site.lifetimes())));
  }

  private static List<Holder> merge(List<Holder> some, List<Holder> others) {
    if (some.isEmpty() || others.isEmpty()) {
      return some.isEmpty() ? others : some;
    }
    Map<Holder, Tally> byPath = new LinkedHashMap<>();
    for (List<Holder> holders : List.of(some, others)) {
      for (Holder holder : holders) {
        byPath.merge(
            new Holder(holder.path(), holder.softlyHeld(), Tally.ZERO), holder.live(), Tally::plus);
      }
    }
    return byPath.entrySet().stream()
        .map(
            entry ->
                new Holder(entry.getKey().path(), entry.getKey().softlyHeld(), entry.getValue()))
        .sorted((a, b) -> Double.compare(b.live().bytes(), a.live().bytes()))
        .toList();
  }

  private static Profile assemble(
      String operation,
      List<Profile> parts,
      Map<SiteKey, Site> sites,
      Peak peak,
      List<Measurement> measurements,
      List<HeavyEntry> heaviest) {
    Map<String, Tally> lost = new HashMap<>();
    double resolutionBytes = 0;
    long longestNanos = 0;
    long idHash = 0;
    for (Profile part : parts) {
      part.lost().forEach((kind, tally) -> lost.merge(kind, tally, Tally::plus));
      resolutionBytes = Math.max(resolutionBytes, part.resolutionBytes());
      longestNanos = Math.max(longestNanos, part.run().timeNanos() - part.run().fromNanos());
      idHash = idHash * 1_000_003 + part.run().id().hashCode();
    }
    String id = operation + "-" + Long.toHexString(idHash);
    return new Profile(
        new Run(id, parts.get(0).run().startEpochMillis(), 0, longestNanos, true),
        List.copyOf(sites.values()),
        resolutionBytes,
        Map.copyOf(lost),
        health(
            parts,
            "This is the "
                + operation
                + " of "
                + parts.size()
                + " profiles. Engine and intervals are those of the first."),
        TimelineData.EMPTY,
        peak,
        List.copyOf(measurements),
        List.copyOf(heaviest),
        parts.stream().map(Profile::view).reduce(SiteFilter::beside).orElseThrow(),
        parts.get(0).operations());
  }

  private static Health health(List<Profile> parts, String note) {
    Map<String, Long> counters = new HashMap<>();
    Set<String> notes = new LinkedHashSet<>(List.of(note));
    double estimatedBytes = 0;
    long jvmBytes = 0;
    boolean counted = true;
    boolean tracking = true;
    boolean backed = true;
    double biasAllowance = 0;
    for (Profile part : parts) {
      Health health = part.health();
      health.counters().forEach((key, count) -> counters.merge(key, count, Long::sum));
      notes.addAll(health.notes());
      estimatedBytes += health.estimatedBytes();
      jvmBytes += health.jvmAllocatedBytes();
      counted &= health.jvmAllocatedBytes() > 0;
      tracking &= health.liveTracking();
      backed &= health.liveBackedByCollection();
      biasAllowance = Math.max(biasAllowance, health.biasAllowance());
    }
    return HealthBuilder.from(parts.get(0).health())
        .estimatedBytes(estimatedBytes)
        .jvmAllocatedBytes(counted ? jvmBytes : 0)
        .liveTracking(tracking)
        .liveBackedByCollection(backed)
        .biasAllowance(biasAllowance)
        .regionEntries(Map.of())
        .unfollowedBytes(Map.of())
        .counters(counters)
        .notes(List.copyOf(notes))
        .build();
  }
}
