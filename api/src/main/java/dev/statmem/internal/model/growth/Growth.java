package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.Bounds;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.OffHeap;
import dev.statmem.internal.model.OwnCode;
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
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tests a profile's totals, regions, lines and sites for growth. It doesn't change once built. */
public final class Growth {
  // The chances of a false alarm, each shared among its tests (Bonferroni). They add up to 1%.
  private static final double TOTALS_ALARM = 0.002;
  private static final double REGIONS_ALARM = 0.002;
  private static final double LINES_ALARM = 0.002;
  private static final double SITES_ALARM = 0.004;

  /** Takes a 95% interval's upper end to one that a true pace exceeds once in a thousand times. */
  private static final double BOUND_REACH = 1.6;

  /** Growth below this share of the live bytes doesn't count, unless it reaches the next figure. */
  private static final double LEAST_SHARE = 0.001;

  static final double ALWAYS_ENOUGH_BYTES = 1 << 20;

  private final ProfileData profile;
  private final Axis axis;
  private final Predicate<SiteData> tested;

  /** By resource kind, or {@link ProfileData#HEAP}. */
  private final Map<String, List<SiteData>> totals = new TreeMap<>();

  private final Map<String, List<SiteData>> regions = new TreeMap<>();
  private final Map<String, Double> leastBytes = new HashMap<>();
  private final List<String> growingTotals;
  private final List<String> shrinkingTotals = new ArrayList<>();
  private final List<String> growingRegions;
  private final List<SiteData> growingSites;
  private final List<Line> growingLines;

  Growth(ProfileData profile, Axis axis, OwnCode own) {
    this(profile, axis, own, site -> true);
  }

  /**
   * @param tested the sites that the axis can judge. What the others gain may all be garbage.
   */
  Growth(ProfileData profile, Axis axis, OwnCode own, Predicate<SiteData> tested) {
    this.profile = profile;
    this.tested = tested;
    this.axis = axis;
    group();
    Map<String, Trend> totalTrends = new LinkedHashMap<>();
    totals.forEach(
        (total, sites) -> {
          Series series = series(everLive(sites));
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
    regions.forEach((region, sites) -> regionTrends.put(region, Trend.of(series(everLive(sites)))));
    growingRegions = growing(regionTrends, REGIONS_ALARM, region -> ProfileData.HEAP);
    List<SiteData> sites = everLive(profile.sites());
    growingSites =
        growing(trends(sites, List::of), SITES_ALARM, index -> totalOf(sites.get(index))).stream()
            .map(sites::get)
            .sorted(Comparator.comparing(Growth::isNettys))
            .toList();
    // A line with one site has been tested as that site.
    List<Line> lines =
        Line.of(sites.stream().filter(site -> !isNettys(site)).toList(), own).stream()
            .filter(line -> line.sites().size() > 1)
            .toList();
    growingLines =
        growing(trends(lines, Line::sites), LINES_ALARM, i -> totalOf(lines.get(i).sites().get(0)))
            .stream()
            .map(lines::get)
            .toList();
  }

  /** The line that happens to make a pool take its next chunk is not to blame for that. */
  static boolean isNettys(SiteData site) {
    return OffHeap.backing(site.key()) != null;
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

  /** Returns those that are tested and have been live at some point. */
  private List<SiteData> everLive(List<SiteData> sites) {
    return sites.stream()
        .filter(tested)
        .filter(site -> !profile.timeline().spansOf(site.id()).isEmpty())
        .toList();
  }

  /** Returns the trends of some parts of the profile, by their index in the list. */
  private <T> Map<Integer, Trend> trends(List<T> parts, Function<T, List<SiteData>> sitesOf) {
    Map<Integer, Trend> trends = new LinkedHashMap<>();
    for (int index = 0; index < parts.size(); index++) {
      trends.put(index, Trend.of(series(sitesOf.apply(parts.get(index)))));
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
    return !growingSites.isEmpty()
        || !growingLines.isEmpty()
        || !growingRegions.isEmpty()
        || !growingTotals.isEmpty();
  }

  /** Returns the lines that have several sites and grow, fastest first. */
  public List<Line> growingLines() {
    return growingLines;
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
    Bounds pace = pace(total.equals(ProfileData.HEAP) ? null : total, sitesOfTotal(total));
    double high = pace.value() + BOUND_REACH * (pace.high() - pace.value());
    return grows()
        ? pace
        : new Bounds(pace.value(), pace.low(), high, pace.standardError(), pace.sampleCount());
  }

  public Bounds ofLine(Line line) {
    return pace(line.kind(), line.sites());
  }

  /**
   * Returns how fast the heap fills, in bytes a second, or 0 if no part of it was found to grow.
   */
  double heapBytesPerSecond() {
    Stream<Bounds> paces =
        growingTotals.contains(ProfileData.HEAP)
            ? Stream.of(ofTotal(ProfileData.HEAP))
            : Stream.of(
                    growingRegions.stream().map(this::ofRegion),
                    growingLines.stream().filter(line -> line.kind() == null).map(this::ofLine),
                    growingSites.stream()
                        .filter(site -> site.key().resourceKind() == null)
                        .map(this::ofSite))
                .flatMap(family -> family.limit(1));
    double fastest = paces.mapToDouble(Bounds::value).max().orElse(0);
    return perSecond(fastest);
  }

  /** Converts a pace from marks or minutes. */
  public double perSecond(double pace) {
    return pace * axis.distance(axis.warmStop(), axis.lastStop()) / axis.judgedSeconds();
  }

  /**
   * Returns the stop after which the heap rose, without its growing or being seen to stay at the
   * new level for as long as the rise may have taken. It is -1 if there is no such rise.
   */
  int stopBeforeOpenRise() {
    Series heap = series(sitesOfTotal(ProfileData.HEAP));
    Trend trend = Trend.of(heap);
    int step = trend.oneTimeRise();
    if (step != Series.NO_STEP
        && heap.stepBytes(step) > ALWAYS_ENOUGH_BYTES
        && axis.distance(step + 1, axis.lastStop()) < axis.distance(step, step + 1)) {
      return step;
    }
    return trend.risesFitfully(TOTALS_ALARM, ALWAYS_ENOUGH_BYTES) ? axis.warmStop() : -1;
  }

  /**
   * Returns the sites of the first finding, or none if a resource kind has a part in the growth.
   */
  List<SiteData> fastestIfOnlyTheHeapGrows() {
    if (growingTotals.stream().anyMatch(total -> !total.equals(ProfileData.HEAP))
        || growingLines.stream().anyMatch(line -> line.kind() != null)
        || growingSites.stream().anyMatch(site -> site.key().resourceKind() != null)) {
      return List.of();
    } else if (!growingSites.isEmpty()) {
      return growingSites.subList(0, 1);
    } else if (!growingLines.isEmpty()) {
      return growingLines.get(0).sites();
    }
    return growingRegions.isEmpty()
        ? sitesOfTotal(ProfileData.HEAP)
        : sitesOfRegion(growingRegions.get(0));
  }

  Axis axis() {
    return axis;
  }

  public Bounds ofRegion(String region) {
    return pace(null, sitesOfRegion(region));
  }

  public Bounds ofSite(SiteData site) {
    return pace(site.key().resourceKind(), List.of(site));
  }

  /** Returns the heap, and then the resource kinds. */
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
    List<SiteData> candidates = everLive(sites);
    return candidates.get(
        trends(candidates, List::of).entrySet().stream()
            .max(Comparator.comparingDouble(test -> test.getValue().pace()))
            .orElseThrow()
            .getKey());
  }

  private Bounds pace(@Nullable String kind, List<SiteData> sites) {
    UsageData usage = UsageData.sum(sites);
    Doubt doubt = profile.doubt(kind, sites);
    double resolutionBytes = Math.max(usage.resolutionBytes(doubt), usage.thinnedBytes());
    Bounds pace = Trend.of(series(sites)).pace(resolutionBytes, doubt);
    return sites.stream().allMatch(tested)
        ? pace
        : new Bounds(
            pace.value(),
            Math.min(0, pace.low()),
            pace.high(),
            pace.standardError(),
            pace.sampleCount());
  }
}
