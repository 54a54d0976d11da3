package dev.statmem.internal.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The raw form of {@code Profile}.
 *
 * @param sites heap and virtual alike, by rising id
 * @param resolutionBytes the interval to assume where this view has no sample
 * @param lost the lost samples of the unfiltered profile, by resource kind or {@link #HEAP}
 */
public record ProfileData(
    Run run,
    List<SiteData> sites,
    double resolutionBytes,
    Map<String, Tally> lost,
    HealthData health,
    TimelineData timeline,
    List<MeasurementData> measurements,
    SiteFilter filter) {

  /** Stands for the heap where kinds are keys. No kind is empty. */
  public static final String HEAP = "";

  /** Makes a profile that leaves nothing out. */
  public ProfileData(
      Run run,
      List<SiteData> sites,
      double resolutionBytes,
      Map<String, Tally> lost,
      HealthData health,
      TimelineData timeline,
      List<MeasurementData> measurements) {
    this(run, sites, resolutionBytes, lost, health, timeline, measurements, SiteFilter.NONE);
  }

  /** Returns a new list of the sites of one kind; null means the heap. */
  public List<SiteData> sitesOf(@Nullable String kind) {
    List<SiteData> matching = new ArrayList<>();
    for (SiteData site : sites) {
      if (Objects.equals(site.key().resourceKind(), kind)) {
        matching.add(site);
      }
    }
    return matching;
  }

  public ProfileData keeping(Predicate<SiteData> keep) {
    List<SiteData> kept = sites.stream().filter(keep).toList();
    return kept.size() == sites.size()
        ? this
        : withSites(kept, filter.then(new SiteFilter(List.of(), true, sites.size())));
  }

  public ProfileData inRegion(String name) {
    Long own = health.regionIntervalBytes().get(name);
    return new ProfileData(
        run,
        sites.stream().filter(site -> site.key().regions().contains(name)).toList(),
        own == null ? resolutionBytes : own.doubleValue(),
        lost,
        // Nothing tells how many of another region's entries lay in this one.
        health.toBuilder()
            .regionEntries(Map.of(name, health.regionEntries().getOrDefault(name, 0L)))
            .build(),
        timeline,
        measurements.stream().filter(task -> task.name().equals(name)).toList(),
        filter.then(new SiteFilter(List.of(name), false, sites.size())));
  }

  public ProfileData withSites(List<SiteData> other) {
    return withSites(other, filter);
  }

  ProfileData withSites(List<SiteData> other, SiteFilter otherFilter) {
    return new ProfileData(
        run,
        Collections.unmodifiableList(other),
        resolutionBytes,
        lost,
        health,
        timeline,
        measurements,
        otherFilter);
  }

  public ProfileData withMeasurements(List<MeasurementData> other) {
    return new ProfileData(run, sites, resolutionBytes, lost, health, timeline, other, filter);
  }

  public ProfileData withHealth(HealthData other) {
    return new ProfileData(
        run, sites, resolutionBytes, lost, other, timeline, measurements, filter);
  }

  public ProfileData withTimeline(TimelineData other) {
    return new ProfileData(run, sites, resolutionBytes, lost, health, other, measurements, filter);
  }

  public ProfileData withoutTicks() {
    return withTimeline(timeline.withoutTicks());
  }

  /** Returns whether this view may lack some sites. */
  public boolean isNarrowed() {
    return !filter.equals(SiteFilter.NONE);
  }

  /** Returns this profile with other packages as the user's own, unless none is named. */
  public ProfileData withOwnPackages(List<String> packages) {
    return packages.isEmpty() ? this : withHealth(health.toBuilder().ownPackages(packages).build());
  }

  /** Returns what widens one site's intervals. */
  public Doubt doubt(SiteData site) {
    return doubt(site.key().resourceKind(), List.of(site));
  }

  /** Returns what widens the intervals of a sum of sites of one kind. */
  public Doubt doubt(@Nullable String kind, List<SiteData> summed) {
    Tally outside = lost.getOrDefault(kind == null ? HEAP : kind, Tally.ZERO);
    if (outside.samples() > 0 && summed.stream().anyMatch(site -> site.key().isLost())) {
      outside = Tally.ZERO;
    }
    Long own = kind == null ? null : health.resourceIntervalBytes().get(kind);
    return new Doubt(
        own == null ? resolutionBytes : own.doubleValue(),
        outside.bytes(),
        outside.objects(),
        kind == null ? health.biasAllowance() : 0);
  }
}
