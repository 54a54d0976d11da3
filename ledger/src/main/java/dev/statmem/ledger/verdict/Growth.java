package dev.statmem.ledger.verdict;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;

import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.Verdict;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Intervals;
import dev.statmem.internal.model.TimelineData.Span;
import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.ledger.naming.OwnCode;
import dev.statmem.ledger.verdict.Rise.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tests the parts of a profile for growth along one axis. It doesn't change once built. */
public final class Growth implements Verdict.Paces {
  /** The ways in which sites are put together. */
  public enum Family {
    /** The heap, or a resource kind. */
    TOTAL,
    REGION,
    LINE,
    /** The frames that allocate. An array that keeps being outgrown may change its line. */
    ALLOCATOR,
    SITE
  }

  /** The sites of one kind that have a name in common, which is null for a total. */
  record Part(Family family, @Nullable String kind, @Nullable Object name) {}

  private static final double FALSE_ALARM_CHANCE = 0.01;

  /** A rise counts from this share of its kind's live bytes, or from the next figure. */
  private static final double LEAST_SHARE = 0.001;

  static final double ALWAYS_ENOUGH_BYTES = 1 << 20;

  static final Comparator<Finding> FASTEST_FIRST =
      comparing((Finding found) -> !found.sites().isEmpty() && isNettys(found.sites().get(0)))
          .thenComparingDouble(found -> -found.gravity());

  final Axis axis;
  final double sigmas;

  private final Profile profile;
  private final Predicate<Site> tested;
  private final Map<Part, List<Site>> parts = new LinkedHashMap<>();
  private final Map<Part, Finding> findings = new LinkedHashMap<>();
  private @Nullable Window common;

  /** Groups the sites that the axis can judge. What the others gain may all be garbage. */
  Growth(Profile profile, Axis axis, OwnCode own, Predicate<Site> tested) {
    this.profile = profile;
    this.axis = axis;
    this.tested = tested;
    parts.put(total(null), new ArrayList<>());
    for (Site site : profile.rows()) {
      if (OffHeap.isLoadedOnce(site.key())) {
        continue;
      }
      String kind = site.key().resourceKind();
      List<Frame> stack = site.key().stack();
      add(total(kind), site);
      if (kind == null) {
        site.key().regions().stream().distinct().forEach(name -> add(region(name), site));
      }
      if (!profile.history().spansOf(site.id()).isEmpty()) {
        add(new Part(Family.SITE, kind, site.id()), site);
        if (!isNettys(site)) {
          boolean named = !stack.isEmpty();
          add(new Part(Family.LINE, kind, named ? own.namingFrame(stack) : site.id()), site);
          add(
              new Part(
                  Family.ALLOCATOR,
                  kind,
                  named ? stack.subList(0, Math.min(2, stack.size())) : site.id()),
              site);
        }
      }
    }
    long tests = parts.keySet().stream().filter(this::isTestable).count();
    // Bonferroni's rule. Windows whose lengths lie within a factor of two are nearly one test.
    sigmas = sigmasFor(FALSE_ALARM_CHANCE / Math.max(1, tests) / log2(axis.stops.size()));
  }

  /** The line that happens to make a pool take its next chunk is not to blame for that. */
  private static boolean isNettys(Site site) {
    return OffHeap.backing(site.key()) != null;
  }

  private static Part total(@Nullable String kind) {
    return new Part(Family.TOTAL, kind, null);
  }

  private static Part region(String name) {
    return new Part(Family.REGION, null, name);
  }

  private void add(Part part, Site site) {
    parts.computeIfAbsent(part, unused -> new ArrayList<>()).add(site);
  }

  private List<Site> sitesOf(Part part) {
    return parts.getOrDefault(part, List.of()).stream().filter(tested).toList();
  }

  /** A part with too few new samples ever to pass is no test, and takes no share of the chance. */
  private boolean isTestable(Part part) {
    List<Site> sites = sitesOf(part);
    if (sites.size() < (part.family == Family.LINE || part.family == Family.ALLOCATOR ? 2 : 1)) {
      return false;
    }
    double bytes = 0;
    double variance = 0;
    for (Span span : profile.spansOf(sites)) {
      if (axis.stopsBefore(span.firstPoint()) > 0
          && axis.stopsBefore(span.lastPoint() + 1) > axis.lastStop() - Rise.LET_GO_STOPS) {
        bytes += span.bytes();
        variance += span.bytesVariance();
      }
    }
    return bytes > Rise.SIGMAS * Math.sqrt(variance);
  }

  private static double log2(int count) {
    return Math.log(Math.max(2, count)) / Math.log(2);
  }

  /** Inverts the normal tail, by formula 26.2.22 of Abramowitz and Stegun. */
  private static double sigmasFor(double chance) {
    double t = Math.sqrt(-2 * Math.log(chance));
    return t - (2.30753 + 0.27061 * t) / (1 + 0.99229 * t + 0.04481 * t * t);
  }

  /** Runs the tests, and returns whether anything grows. */
  boolean findRises(boolean briefCounts) {
    Map<Part, Double> leastBytes = new LinkedHashMap<>();
    for (Part part : parts.keySet().stream().filter(this::isTestable).toList()) {
      double least = leastBytes.computeIfAbsent(total(part.kind), this::leastBytes);
      Window window = Rise.find(series(sitesOf(part)), sigmas, from -> least, briefCounts);
      if (window != null) {
        Finding found = finding(part, sitesOf(part), window);
        Site first = found.sites().get(0);
        Part site = new Part(Family.SITE, part.kind, first.id());
        if (part.family == Family.ALLOCATOR) {
          findings.putIfAbsent(site, finding(site, List.of(first), window));
        } else {
          findings.put(part, found);
        }
        common = common == null || part.family == Family.TOTAL ? window : common;
      }
    }
    return grows();
  }

  private double leastBytes(Part total) {
    return Math.min(
        ALWAYS_ENOUGH_BYTES, LEAST_SHARE * series(sitesOf(total)).bytes(axis.lastStop()));
  }

  /** Takes a rise of the JVM's own count for the heap's, and returns whether there is one. */
  boolean findCountedRise(boolean briefCounts) {
    Count count = new Count(profile, axis, tested.negate());
    Window window = count.rise(sigmas, briefCounts);
    if (window != null) {
      findings.put(total(null), finding(null, null, List.of(), count.series, window, 0));
      common = window;
    }
    return window != null;
  }

  /**
   * Takes a rise of the JVM's count of metaspace or threads for that kind's, unless it has sites.
   */
  boolean findCountedRise(String kind, boolean briefCounts) {
    Series counted = Count.outsideHeap(axis, kind);
    Window window = profile.sitesOf(kind).isEmpty() ? Count.rise(counted, kind, briefCounts) : null;
    if (window != null && !profile.view().leavesOut()) {
      findings.put(total(kind), finding(kind, null, List.of(), counted, window, 0));
      common = common == null ? window : common;
    }
    return grows();
  }

  /** Returns the first total that keeps falling, or null. */
  @Nullable Finding shrinking(boolean briefCounts) {
    for (Part part : parts.keySet().stream().filter(one -> one.family == Family.TOTAL).toList()) {
      Series mirror = new Series(axis, point -> 0, -1, profile.spansOf(sitesOf(part)));
      double least = leastBytes(part);
      Window window = Rise.find(mirror, sigmas, from -> least, briefCounts);
      if (window != null) {
        common = window;
        return finding(part, sitesOf(part), window);
      }
    }
    return null;
  }

  /** Returns the lines that clearly rose since a stop, in however few steps, most first. */
  List<Finding> risenLines(int from, double leastBytes) {
    Window window = new Window(from, axis.lastStop());
    List<Finding> risen = new ArrayList<>();
    for (Part part : parts.keySet().stream().filter(one -> one.family == Family.LINE).toList()) {
      Series line = series(sitesOf(part));
      if (line.rise(from, window.to()) > Math.max(ALWAYS_ENOUGH_BYTES, leastBytes)
          && new Rise(line, window.to()).isClear(from, Rise.SIGMAS)) {
        risen.add(finding(part, sitesOf(part), window));
      }
    }
    risen.sort(comparingDouble(found -> -found.risenBytes()));
    return risen;
  }

  private Series series(List<Site> sites) {
    return new Series(axis, profile.spansOf(sites));
  }

  private Finding finding(Part part, List<Site> sites, Window window) {
    Map<Long, Double> rises = new LinkedHashMap<>();
    for (Site site : sites) {
      rises.put(site.id(), series(List.of(site)).rise(window.from(), window.to()));
    }
    Usage usage = Usage.sum(sites);
    return finding(
        part.kind,
        part.name instanceof Frame line ? line : null,
        sites.stream()
            .sorted(comparingDouble(site -> -rises.getOrDefault(site.id(), 0.0)))
            .toList(),
        series(sites),
        window,
        Math.max(usage.resolutionBytes(profile.doubt(part.kind, sites)), usage.thinnedBytes()));
  }

  /** The pace's interval covers sampling, and what the steps scatter beyond that. */
  private Finding finding(
      @Nullable String kind,
      @Nullable Frame line,
      List<Site> sites,
      Series series,
      Window window,
      double resolutionBytes) {
    int from = window.from();
    int to = window.to();
    Amount change = series.change(from, to);
    Doubt doubt = profile.doubt(kind, sites);
    Estimate sampled = Intervals.bytes(change, resolutionBytes, doubt);
    double excess = series.scatter(from, to);
    for (int step = from; step < to; step++) {
      excess -= series.stepVariance(step);
    }
    double sigma = Math.sqrt(Math.max(0, excess));
    double bytes = series.rise(from, to);
    // Uneven steps leave a rise unsure by a factor, and can't turn it into a fall.
    double below = bytes > 0 ? 2 * sigma / (1 + 2 * sigma / bytes) : 2 * sigma;
    double units = axis.units(from, to);
    Estimate pace =
        new Estimate(
            bytes / units,
            (bytes - Math.hypot(sampled.value() - sampled.low(), below)) / units,
            (bytes + Math.hypot(sampled.high() - sampled.value(), 2 * sigma)) / units,
            Math.hypot(sampled.standardError(), sigma) / units,
            sampled.sampleCount());
    return new Finding(
        kind,
        line,
        sites,
        pace,
        bytes / axis.seconds(from, to),
        bytes,
        series.bytes(to),
        to < axis.lastStop());
  }

  public boolean grows() {
    return !findings.isEmpty();
  }

  /** Returns the sites that grow by themselves or with their line. */
  Set<Site> growingSites() {
    Set<Site> sites = Collections.newSetFromMap(new IdentityHashMap<>());
    Stream.concat(found(Family.LINE), found(Family.SITE))
        .forEach(found -> sites.addAll(found.getValue().sites()));
    return sites;
  }

  public List<String> growingRegions() {
    return found(Family.REGION).map(found -> String.valueOf(found.getKey().name)).toList();
  }

  Stream<Map.Entry<Part, Finding>> found(Family family) {
    return findings.entrySet().stream()
        .filter(found -> found.getKey().family == family)
        .sorted(Map.Entry.comparingByValue(FASTEST_FIRST));
  }

  List<String> resourceKinds() {
    return parts.keySet().stream()
        .map(Part::kind)
        .filter(Objects::nonNull)
        .distinct()
        .sorted()
        .toList();
  }

  @Override
  public Estimate ofTotal(@Nullable String kind) {
    return of(total(kind)).pace();
  }

  @Override
  public Estimate ofRegion(String name) {
    return of(region(name)).pace();
  }

  @Override
  public Estimate ofSite(Site site) {
    Part part = new Part(Family.SITE, site.resourceKind(), site.id());
    return (findings.containsKey(part) ? of(part) : measured(part, List.of(site))).pace();
  }

  public double heapBytesPerSecond() {
    return of(total(null)).bytesPerSecond();
  }

  private Finding of(Part part) {
    Finding found = findings.get(part);
    return found != null ? found : measured(part, sitesOf(part));
  }

  /**
   * Measures a part that was not found to grow: over the window of what was, or else over the
   * recent window that could hide the most.
   */
  private Finding measured(Part part, List<Site> sites) {
    if (common != null) {
      return finding(part, sites, common);
    }
    int last = axis.lastStop();
    Finding worst = finding(part, sites, new Window(last - Axis.MIN_STEPS, last));
    for (int steps = 2 * Axis.MIN_STEPS; last - steps >= axis.stopAt(0.5, 0, last); steps *= 2) {
      Finding longer = finding(part, sites, new Window(last - steps, last));
      worst = longer.pace().high() > worst.pace().high() ? longer : worst;
    }
    return worst;
  }
}
