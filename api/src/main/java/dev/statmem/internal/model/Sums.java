package dev.statmem.internal.model;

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
  private Sums() {}

  /**
   * Returns the profiles that add up without counting a sample twice. Of those that cover one run
   * from the same start only the latest stays, with the sites of all its views.
   */
  public static List<ProfileData> latestOfEachRun(List<ProfileData> profiles) {
    Map<String, ProfileData> latest = new LinkedHashMap<>();
    for (ProfileData profile : profiles) {
      // Differences that start at other times cover other parts of their run, and do add up.
      latest.merge(profile.run().id() + " from " + profile.run().fromNanos(), profile, Sums::later);
    }
    return List.copyOf(latest.values());
  }

  private static ProfileData later(ProfileData one, ProfileData other) {
    if (one.run().timeNanos() != other.run().timeNanos()) {
      return other.run().timeNanos() > one.run().timeNanos() ? other : one;
    }
    Map<Long, SiteData> sites = new TreeMap<>();
    for (ProfileData view : List.of(other, one)) {
      view.sites().forEach(site -> sites.put(site.id(), site));
    }
    SiteFilter joined = one.filter().beside(other.filter());
    boolean whole = joined.regions().isEmpty() && sites.size() >= joined.allSites();
    return one.withSites(new ArrayList<>(sites.values()), whole ? SiteFilter.NONE : joined);
  }

  /** Returns the sum of one or more profiles. A sum of several has no timeline. */
  public static ProfileData of(List<ProfileData> profiles) {
    if (profiles.size() == 1) {
      return profiles.get(0);
    }
    Map<SiteKey, SiteData> sites = new LinkedHashMap<>();
    List<MeasurementData> measurements = new ArrayList<>();
    for (ProfileData profile : profiles) {
      for (SiteData site : profile.sites()) {
        add(sites, site.key(), site.usage(), site.holders());
      }
      measurements.addAll(profile.measurements());
    }
    ProfileData sum = assemble("sum", profiles, sites, measurements);
    return sum.withHealth(sum.health().toBuilder().regionEntries(entries(profiles)).build());
  }

  /** Leaves out a region that has bytes from a profile which did not count its entries. */
  private static Map<String, Long> entries(List<ProfileData> profiles) {
    Map<String, Long> entries = new HashMap<>();
    for (ProfileData profile : profiles) {
      profile
          .health()
          .regionEntries()
          .forEach((name, count) -> entries.merge(name, count, Long::sum));
    }
    for (ProfileData profile : profiles) {
      if (profile.health().regionEntries().isEmpty()) {
        profile.sites().forEach(site -> site.key().regions().forEach(entries::remove));
      }
    }
    return entries;
  }

  /** Returns the change from one profile to another that shares no sample with it. */
  public static ProfileData difference(ProfileData earlier, ProfileData later) {
    Map<SiteKey, SiteData> sites = new LinkedHashMap<>();
    for (SiteData site : later.sites()) {
      add(sites, site.key(), site.usage(), site.holders());
    }
    for (SiteData site : earlier.sites()) {
      add(sites, site.key(), site.usage().negated(), List.of());
    }
    return assemble("difference", List.of(later, earlier), sites, List.of());
  }

  private static void add(
      Map<SiteKey, SiteData> sites, SiteKey key, UsageData usage, List<HolderData> holders) {
    SiteData known = sites.get(key);
    sites.put(
        key,
        known == null
            ? new SiteData(sites.size(), key, usage, List.of(), holders)
            : new SiteData(
                known.id(),
                key,
                known.usage().plus(usage),
                List.of(),
                merge(known.holders(), holders)));
  }

  private static List<HolderData> merge(List<HolderData> some, List<HolderData> others) {
    if (others.isEmpty()) {
      return some;
    }
    Map<HolderData, Tally> byPath = new LinkedHashMap<>();
    for (List<HolderData> holders : List.of(some, others)) {
      for (HolderData holder : holders) {
        byPath.merge(
            new HolderData(holder.path(), holder.soft(), Tally.ZERO), holder.live(), Tally::plus);
      }
    }
    return byPath.entrySet().stream()
        .map(
            entry -> new HolderData(entry.getKey().path(), entry.getKey().soft(), entry.getValue()))
        .sorted((a, b) -> Double.compare(b.live().bytes(), a.live().bytes()))
        .toList();
  }

  private static ProfileData assemble(
      String operation,
      List<ProfileData> parts,
      Map<SiteKey, SiteData> sites,
      List<MeasurementData> measurements) {
    Map<String, Tally> lost = new HashMap<>();
    double resolutionBytes = 0;
    long longestNanos = 0;
    long idHash = 0;
    for (ProfileData part : parts) {
      part.lost().forEach((kind, tally) -> lost.merge(kind, tally, Tally::plus));
      resolutionBytes = Math.max(resolutionBytes, part.resolutionBytes());
      longestNanos = Math.max(longestNanos, part.run().timeNanos() - part.run().fromNanos());
      idHash = idHash * 1_000_003 + part.run().id().hashCode();
    }
    String id = operation + "-" + Long.toHexString(idHash);
    return new ProfileData(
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
        List.copyOf(measurements),
        parts.stream().map(ProfileData::filter).reduce(SiteFilter::beside).orElseThrow());
  }

  private static HealthData health(List<ProfileData> parts, String note) {
    Map<String, Long> counters = new HashMap<>();
    Set<String> notes = new LinkedHashSet<>(List.of(note));
    double estimatedBytes = 0;
    long jvmBytes = 0;
    boolean counted = true;
    boolean tracking = true;
    boolean backed = true;
    double biasAllowance = 0;
    for (ProfileData part : parts) {
      HealthData health = part.health();
      health.counters().forEach((key, count) -> counters.merge(key, count, Long::sum));
      notes.addAll(health.notes());
      estimatedBytes += health.estimatedBytes();
      jvmBytes += health.jvmAllocatedBytes();
      counted &= health.jvmAllocatedBytes() > 0;
      tracking &= health.liveTracking();
      backed &= health.liveBackedByCollection();
      biasAllowance = Math.max(biasAllowance, health.biasAllowance());
    }
    return parts.get(0).health().toBuilder()
        .estimatedBytes(estimatedBytes)
        .jvmAllocatedBytes(counted ? jvmBytes : 0)
        .liveTracking(tracking)
        .liveBackedByCollection(backed)
        .biasAllowance(biasAllowance)
        .regionEntries(Map.of())
        .counters(counters)
        .notes(List.copyOf(notes))
        .build();
  }
}
