package dev.statmem.ledger.verdict;

import dev.statmem.Holder;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Verdict;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.HeapUse.Fullness;
import dev.statmem.internal.model.OutOfMemory;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.internal.model.WatchState;
import dev.statmem.ledger.naming.HolderGroup;
import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.ledger.naming.OwnCode;
import dev.statmem.ledger.verdict.Growth.Family;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a verdict: it chooses the evidence, and weighs what the tests find. */
public final class Judgement {
  /** Why there is no verdict on the heap. */
  enum Hindrance {
    TOO_FEW,
    STALE,
    NEW_RISE,
    RAN_OUT,
    /** The heap is level, but the process is not. */
    REST_GROWS
  }

  /** Evidence is old after this, and after three times the longest of its last gaps. */
  private static final long FRESH_NANOS = 10_000_000_000L;

  /** A line is named in place of its fastest site if it grows this many times as fast. */
  private static final double SPREAD_RATIO = 1.2;

  /** A program that is paused for this share of its time hardly gets to its work. */
  private static final double CHOKED_SHARE = 0.6;

  final Profile profile;
  final OwnCode own;

  /** Where the heap ran out, unless it has been seen to recover. What follows is not judged. */
  final @Nullable Point ranOut;

  /** The points that show liveness, or the marks among them. */
  final Axis evidence;

  // The constructor sets these.
  @Nullable Hindrance obstacle;
  @Nullable Finding shrinking;
  Point since = Axis.ORIGIN;
  private @Nullable Growth growth;

  private final Predicate<Site> strong;
  private final List<Point> points;
  private final @Nullable Unexplained unexplained;

  public Judgement(Profile profile) {
    this.profile = profile;
    own = OwnCode.of(profile);
    Map<Long, List<Holder>> holders = new HashMap<>();
    profile.rows().stream()
        .filter(site -> !site.holders().isEmpty())
        .forEach(site -> holders.put(site.id(), site.holders()));
    Set<Long> soft = HolderGroup.softSites(holders);
    strong = site -> !soft.contains(site.id());
    points = profile.health().liveTracking() ? profile.history().points() : List.of();
    ranOut = ranOut(points);
    Point newest = points.isEmpty() ? Axis.ORIGIN : points.get(points.size() - 1);
    Axis whole =
        Axis.byClock(
            points, lastWithRoom(points, ranOut != null ? ranOut : newest), Point::showsLiveness);
    Axis marks = whole.marks();
    evidence = marks.canBeJudged() && !haveEnded(marks, whole) ? marks : whole;
    judgeHeap(newest);
    if (!evidence.perMark && !grows()) {
      // What only a release can end is never garbage, so every point shows it.
      rises(
          Axis.byClock(points, newest, point -> true),
          site ->
              newest.showsLiveness()
                  ? site.key().resourceKind() != null
                  : OffHeap.endsByRelease(site.key()),
          /* briefCounts= */ false);
    }
    if (!grows()) {
      judgeBeforeError();
    }
    countRises(OffHeap.CLASS, evidence, evidence.perMark);
    countRises(
        OffHeap.THREAD,
        evidence.perMark ? evidence : Axis.byClock(points, newest, point -> true),
        evidence.perMark);
    unexplained = points.isEmpty() ? null : Unexplained.of(profile);
    if (unexplained != null && !grows()) {
      growth = null;
      shrinking = null;
      obstacle = Hindrance.REST_GROWS;
    }
  }

  private boolean grows() {
    return growth != null && growth.grows();
  }

  /** What has run out outside the heap can't grow any more, so its rise up to then counts. */
  private void judgeBeforeError() {
    OutOfMemory error = profile.health().outOfMemory();
    if (error == null || error.ofHeap()) {
      return;
    }
    Point last =
        points.stream()
            .filter(at -> at.timeNanos() <= error.timeNanos())
            .reduce(Axis.ORIGIN, (one, next) -> next);
    Axis axis = Axis.byClock(points, last, point -> true);
    if (!rises(
        axis, site -> site.resourceKind() != null && site.usage().live().bytes() > 0, true)) {
      boolean threads = error.message().contains("thread");
      countRises(threads ? OffHeap.THREAD : OffHeap.CLASS, axis, /* briefCounts= */ true);
    }
  }

  /** Leaked classes and threads take heap too, so a rise of that must not hide theirs. */
  private void countRises(String kind, Axis axis, boolean briefCounts) {
    Growth found =
        grows()
            ? growth
            : axis.canBeJudged() ? new Growth(profile, axis, own, site -> false) : null;
    growth = found != null && found.findCountedRise(kind, briefCounts) ? found : growth;
  }

  private static @Nullable Point ranOut(List<Point> points) {
    Point first = null;
    int recovered = 0;
    for (Point point : points) {
      if (point.heap().exhausted()
          || (point.showsLiveness() && point.heap().is(Fullness.RAN_OUT))) {
        first = first == null ? point : first;
        recovered = 0;
      } else if (point.showsLiveness() && ++recovered > Rise.LET_GO_STOPS) {
        first = null;
      }
    }
    return first;
  }

  /** A nearly full heap may be collected for long before the JVM gives up. No leak rises there. */
  private static Point lastWithRoom(List<Point> points, Point end) {
    return points.stream()
        .filter(at -> at.number() < end.number() && at.showsLiveness() && at.bySite())
        .filter(at -> at.heap().is(Fullness.NEARLY_FULL))
        .filter(
            at ->
                end.heap().pausedNanos() - at.heap().pausedNanos()
                    > CHOKED_SHARE * (end.timeNanos() - at.timeNanos()))
        .findFirst()
        .orElse(end);
  }

  /** Marks give way once the program has gone without them for longer than it made them. */
  private static boolean haveEnded(Axis marks, Axis whole) {
    int later = whole.stops.indexOf(marks.stops.get(marks.lastStop()));
    return whole.lastStop() - later > Axis.MIN_STEPS
        && whole.seconds(later, whole.lastStop())
            > Math.max(FRESH_NANOS / 1e9, marks.seconds(0, marks.lastStop()));
  }

  private void judgeHeap(Point newest) {
    int last = evidence.lastStop();
    Point latest = last < 0 ? Axis.ORIGIN : evidence.stops.get(last);
    // Who asks for marks says what is worth comparing.
    boolean briefCounts =
        ranOut != null || evidence.stops.stream().filter(at -> at.label() != null).count() > 1;
    if (ranOut == null && isStale()) {
      // What grew then still does if its surviving bytes have gone on rising.
      Growth unsure = new Growth(profile, Axis.byClock(points, newest, point -> true), own, strong);
      if (!evidence.canBeJudged()
          || !unsure.findRises(briefCounts)
          || !rises(evidence, unsure.growingSites()::contains, briefCounts)) {
        obstacle = Hindrance.STALE;
        since = latest;
      }
      return;
    }
    if (evidence.canBeJudged() && rises(evidence, strong, briefCounts)) {
      return;
    }
    // Other points overstate what is live. That can hide a rise to the latest evidence, but not
    // feign one. A short program that keeps what it reads is not judged by them.
    if (!evidence.perMark
        && (latest.timeNanos() > FRESH_NANOS || latest.heap().share() > 0.5)
        && rises(Axis.byClock(points, latest, point -> !point.isTick()), strong, briefCounts)) {
      return;
    }
    if (!evidence.canBeJudged()) {
      obstacle = Hindrance.TOO_FEW;
      since = afterStart();
      return;
    }
    Growth level = new Growth(profile, evidence, own, strong);
    int earlier = last - 1;
    while (earlier > 0 && evidence.ranUnder(Rise.LEAST_SECONDS, earlier, last)) {
      earlier--;
    }
    if (level.findCountedRise(briefCounts)) {
      growth = level;
    } else if (ranOut != null && (ranOut.heap().exhausted() || softBytes() == 0)) {
      obstacle = Hindrance.RAN_OUT;
      since = afterStart();
    } else if (!briefCounts && !level.risenLines(earlier, latest.live().bytes() / 10).isEmpty()) {
      obstacle = Hindrance.NEW_RISE;
      since = evidence.stops.get(earlier);
    } else {
      growth = level;
      shrinking = level.shrinking(briefCounts);
    }
  }

  private boolean rises(Axis axis, Predicate<Site> tested, boolean briefCounts) {
    Axis all = axis.perMark || profile.run().fromNanos() > 0 ? axis : axis.withOrigin();
    Growth found = all.canBeJudged() ? new Growth(profile, all, own, tested) : null;
    growth = found != null && found.findRises(briefCounts) ? found : growth;
    return grows();
  }

  /** The leak watch renews its evidence as it needs to. Marks speak of the work that they mark. */
  private boolean isStale() {
    int last = evidence.lastStop();
    if (last < 0 || profile.health().watch() == WatchState.ON) {
      return false;
    }
    double gapSeconds = 0;
    for (int stop = Math.max(0, last - Axis.MIN_STEPS); stop < last; stop++) {
      gapSeconds = Math.max(gapSeconds, evidence.seconds(stop, stop + 1));
    }
    Point latest = evidence.stops.get(last);
    return profile.run().timeNanos() - latest.timeNanos() > Math.max(FRESH_NANOS, 3e9 * gapSeconds)
        && (!evidence.perMark || !risenSince(latest).isEmpty());
  }

  /** Returns the last point in the first third of the time. */
  private Point afterStart() {
    long fromNanos = profile.run().fromNanos();
    Point found = fromNanos > 0 && !points.isEmpty() ? points.get(0) : Axis.ORIGIN;
    for (Point point : points) {
      if (3 * (point.timeNanos() - fromNanos) <= profile.run().timeNanos() - fromNanos
          && point.bySite()) {
        found = point;
      }
    }
    return found;
  }

  private List<Finding> risenSince(Point earlier) {
    Point last = points.stream().filter(Point::bySite).reduce(earlier, (one, next) -> next);
    Axis axis = new Axis(points, List.of(earlier, last), /* perMark= */ false);
    return new Growth(profile, axis, own, strong).risenLines(0, 0);
  }

  double softBytes() {
    return profile.rows().stream()
        .filter(strong.negate())
        .mapToDouble(site -> site.usage().live().bytes())
        .sum();
  }

  /** Returns the tests' results, or null if there is no verdict. */
  public @Nullable Growth growth() {
    return growth;
  }

  /** Returns what grows in one family: the fastest first, but Netty's chunks last. */
  public List<Finding> growing(Family family) {
    return growth == null ? List.of() : growth.found(family).map(Map.Entry::getValue).toList();
  }

  /** Returns the finding that a verdict names first, or null if nothing grows. */
  public @Nullable Finding leading() {
    List<Finding> sites = growing(Family.SITE);
    List<Finding> lines = growing(Family.LINE);
    boolean spread =
        !sites.isEmpty()
            && !lines.isEmpty()
            && (OffHeap.backing(sites.get(0).sites().get(0).key()) != null
                || lines.get(0).gravity() > SPREAD_RATIO * sites.get(0).gravity());
    Stream<Finding> named =
        Stream.of(spread ? lines : sites, lines, growing(Family.REGION), growing(Family.TOTAL))
            .flatMap(List::stream)
            .limit(1);
    return Stream.concat(named, unnamedKinds())
        .max(Comparator.comparingDouble(Finding::gravity))
        .orElse(null);
  }

  /** Returns the resource kinds that grow, though none of their lines or sites stands out. */
  private Stream<Finding> unnamedKinds() {
    return growing(Family.TOTAL).stream()
        .filter(total -> total.kind() != null && !hasNamed(total.kind()));
  }

  private boolean hasNamed(@Nullable String kind) {
    return Stream.concat(growing(Family.LINE).stream(), growing(Family.SITE).stream())
        .anyMatch(named -> Objects.equals(named.kind(), kind));
  }

  /**
   * Returns all that grows, each byte once and the gravest first: lines, the sites of other lines,
   * and then the totals that have neither.
   */
  public List<Finding> causes() {
    List<Finding> causes = new ArrayList<>(growing(Family.LINE));
    Set<Long> told = new HashSet<>();
    causes.forEach(line -> line.sites().forEach(site -> told.add(site.id())));
    growing(Family.SITE).stream()
        .filter(site -> !told.contains(site.sites().get(0).id()))
        .forEach(causes::add);
    growing(Family.TOTAL).stream().filter(total -> !hasNamed(total.kind())).forEach(causes::add);
    if (causes.isEmpty()) {
      causes.addAll(growing(Family.REGION));
    }
    causes.sort(Growth.FASTEST_FIRST);
    return causes;
  }

  /** Returns the words for what a report says beside the causes. */
  public Headline words() {
    return new Headline(this);
  }

  /** Returns whether the {@link #suspects} have not been through a collection of the whole heap. */
  public boolean suspectsMayBeGarbage() {
    return points.stream()
        .filter(point -> !point.isTick())
        .reduce((one, next) -> next)
        .map(point -> !point.showsLiveness())
        .orElse(true);
  }

  public @Nullable Finding shrinking() {
    return shrinking;
  }

  /** Returns the lines whose bytes rise if there is no verdict, most first. They may be garbage. */
  public List<Finding> suspects() {
    return growth == null && !points.isEmpty() && obstacle != Hindrance.REST_GROWS
        ? risenSince(since)
        : List.of();
  }

  /** Returns the pace of the rise of the resident size that nothing explains, or null. */
  public @Nullable Unexplained unexplained() {
    return unexplained;
  }

  /** Returns the limit that will be reached first, or null. */
  public @Nullable Forecast forecast() {
    return Forecast.of(this);
  }

  public OwnCode ownCode() {
    return own;
  }

  /** Returns the latest point that shows liveness, or null. */
  @Nullable Point latestEvidence() {
    return points.stream().filter(Point::showsLiveness).reduce((one, next) -> next).orElse(null);
  }

  /** Returns the seconds from the latest evidence until a growing heap is full, if it is known. */
  public OptionalDouble secondsUntilFull() {
    Point latest = latestEvidence();
    HeapUse use = latest == null ? HeapUse.UNKNOWN : latest.heap();
    if (use.limitBytes() == 0) {
      return OptionalDouble.empty();
    }
    return Stream.of(Family.values())
        .flatMap(family -> growing(family).stream())
        .filter(rise -> rise.kind() == null && (ranOut != null || !rise.letGo()))
        .mapToDouble(
            rise -> Math.max(0, use.limitBytes() - use.usedBytes()) / rise.bytesPerSecond())
        .map(seconds -> ranOut != null ? 0 : seconds)
        .min();
  }

  public Verdict verdict() {
    Growth found = growth;
    Point latest = latestEvidence();
    Unexplained rise = unexplained();
    Verdict.Kind kind = shrinking != null ? Verdict.Kind.SHRINKING : Verdict.Kind.STEADY;
    return new Verdict(
        found == null ? Verdict.Kind.INCONCLUSIVE : found.grows() ? Verdict.Kind.GROWING : kind,
        found != null && found.axis.perMark ? Verdict.Unit.MARK : Verdict.Unit.MINUTE,
        new Headline(this).text(),
        Optional.ofNullable(latest)
            .map(at -> Duration.ofNanos(profile.run().timeNanos() - at.timeNanos())),
        secondsUntilFull().stream()
            .mapToObj(seconds -> Duration.ofMillis((long) (1000 * seconds)))
            .findAny(),
        rise == null ? OptionalDouble.empty() : OptionalDouble.of(rise.bytesPerMinute()),
        growing(Family.SITE).stream().map(site -> site.sites().get(0)).toList(),
        growing(Family.LINE).stream()
            .map(Finding::line)
            .filter(Objects::nonNull)
            .distinct()
            .toList(),
        found == null ? List.of() : found.growingRegions(),
        growing(Family.TOTAL).stream().map(Finding::kind).filter(Objects::nonNull).toList(),
        found);
  }
}
