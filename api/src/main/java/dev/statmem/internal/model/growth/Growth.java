package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.Bounds;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.SiteData;
import dev.statmem.internal.model.UsageData;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Tests a profile's totals, regions and sites for growth. It doesn't change once it is built. */
public final class Growth {
  // The chances of a false alarm, each shared among its tests (Bonferroni). They add up to 1%.
  private static final double TOTALS_ALARM = 0.0025;
  private static final double REGIONS_ALARM = 0.0025;
  private static final double SITES_ALARM = 0.005;

  /** Growth below this share of the live bytes doesn't count, unless it reaches the next figure. */
  private static final double LEAST_SHARE = 0.001;

  private static final double ALWAYS_ENOUGH_BYTES = 1 << 20;

  private final ProfileData profile;
  private final Axis axis;

  /** By resource kind, or {@link ProfileData#HEAP}. */
  private final Map<String, List<SiteData>> totals = new TreeMap<>();

  private final Map<String, List<SiteData>> regions = new TreeMap<>();
  private final Map<String, Double> leastBytes = new HashMap<>();
  private final List<String> growingTotals;
  private final List<String> shrinkingTotals = new ArrayList<>();
  private final List<String> growingRegions;
  private final List<SiteData> growingSites;

  private Growth(ProfileData profile, Axis axis) {
    this.profile = profile;
    this.axis = axis;
    group();
    Map<String, Trend> totalTrends = new LinkedHashMap<>();
    totals.forEach(
        (total, sites) -> {
          Series series = series(sites);
          double least = Math.min(ALWAYS_ENOUGH_BYTES, LEAST_SHARE * series.liveBytes());
          Trend trend = Trend.of(series);
          leastBytes.put(total, least);
          totalTrends.put(total, trend);
          if (trend.shrinks(TOTALS_ALARM / totals.size(), least)) {
            shrinkingTotals.add(total);
          }
        });
    growingTotals = growing(totalTrends, TOTALS_ALARM, total -> total);
    Map<String, Trend> regionTrends = new LinkedHashMap<>();
    regions.forEach((region, sites) -> regionTrends.put(region, Trend.of(series(sites))));
    growingRegions = growing(regionTrends, REGIONS_ALARM, region -> ProfileData.HEAP);
    List<SiteData> sites = profile.sites();
    growingSites =
        growing(siteTrends(sites), SITES_ALARM, index -> totalOf(sites.get(index))).stream()
            .map(sites::get)
            .toList();
  }

  /** Returns the tests' results, or null if {@link Obstacles} names a reason why there are none. */
  public static @Nullable Growth of(ProfileData profile) {
    Axis axis = Axis.of(profile.timeline().points());
    if (Obstacles.find(profile, axis) != null) {
      return null;
    }
    Growth growth = new Growth(profile, axis);
    return growth.grows() && Obstacles.riseIsOutdated(profile, axis) ? null : growth;
  }

  private void group() {
    totals.put(ProfileData.HEAP, new ArrayList<>());
    for (SiteData site : profile.sites()) {
      totals.computeIfAbsent(totalOf(site), unused -> new ArrayList<>()).add(site);
      if (site.key().resourceKind() == null) {
        for (String region : Set.copyOf(site.key().regions())) {
          regions.computeIfAbsent(region, unused -> new ArrayList<>()).add(site);
        }
      }
    }
  }

  private static String totalOf(SiteData site) {
    String kind = site.key().resourceKind();
    return kind == null ? ProfileData.HEAP : kind;
  }

  /** Returns the trends of the sites that were ever live, by their index in the list. */
  private Map<Integer, Trend> siteTrends(List<SiteData> sites) {
    Map<Integer, Trend> trends = new LinkedHashMap<>();
    for (int index = 0; index < sites.size(); index++) {
      if (!profile.timeline().spansOf(sites.get(index).id()).isEmpty()) {
        trends.put(index, Trend.of(series(List.of(sites.get(index)))));
      }
    }
    return trends;
  }

  private Series series(List<SiteData> sites) {
    return new Series(axis, profile.timeline().spansOf(sites), /* mirrored= */ false);
  }

  /** Returns those of a family of tests that grow, fastest first. */
  private <K> List<K> growing(Map<K, Trend> trends, double alarm, Function<K, String> total) {
    long tests = Math.max(1, trends.values().stream().filter(Trend::testable).count());
    return trends.entrySet().stream()
        .filter(
            test ->
                test.getValue()
                    .grows(alarm / tests, leastBytes.getOrDefault(total.apply(test.getKey()), 0.0)))
        .sorted(Comparator.comparingDouble(test -> -test.getValue().pace()))
        .map(Map.Entry::getKey)
        .toList();
  }

  public boolean perMark() {
    return axis.perMark();
  }

  public boolean grows() {
    return !growingSites.isEmpty() || !growingRegions.isEmpty() || !growingTotals.isEmpty();
  }

  public List<SiteData> growingSites() {
    return growingSites;
  }

  public List<String> growingRegions() {
    return growingRegions;
  }

  /** Returns resource kinds, and {@link ProfileData#HEAP} for the heap. */
  public List<String> growingTotals() {
    return growingTotals;
  }

  /** Returns resource kinds, and {@link ProfileData#HEAP} for the heap. */
  public List<String> shrinkingTotals() {
    return List.copyOf(shrinkingTotals);
  }

  /** Returns the pace of a resource kind, or of {@link ProfileData#HEAP}. */
  public Bounds ofTotal(String total) {
    return pace(total.equals(ProfileData.HEAP) ? null : total, sitesOfTotal(total));
  }

  public Bounds ofRegion(String region) {
    return pace(null, sitesOfRegion(region));
  }

  public Bounds ofSite(SiteData site) {
    return pace(site.key().resourceKind(), List.of(site));
  }

  List<String> totals() {
    return List.copyOf(totals.keySet());
  }

  List<SiteData> sitesOfTotal(String total) {
    return totals.getOrDefault(total, List.of());
  }

  List<SiteData> sitesOfRegion(String region) {
    return regions.getOrDefault(region, List.of());
  }

  /** Returns the fastest of some sites, of which one at least has spans. */
  SiteData fastest(List<SiteData> sites) {
    return sites.get(
        siteTrends(sites).entrySet().stream()
            .max(Comparator.comparingDouble(test -> test.getValue().pace()))
            .orElseThrow()
            .getKey());
  }

  private Bounds pace(@Nullable String kind, List<SiteData> sites) {
    UsageData usage = UsageData.sum(sites);
    Doubt doubt = profile.doubt(kind, sites);
    double resolutionBytes = Math.max(usage.resolutionBytes(doubt), usage.thinnedBytes());
    return Trend.of(series(sites)).pace(resolutionBytes, doubt);
  }
}
