package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TimelineData.Point;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The points that a verdict compares, which are called stops, and where each lies. */
final class Axis {
  /** A one-time step can be told from a trend only among three steps or more. */
  static final int MIN_STEPS = 3;

  /** The run's start, where nothing was live. An axis that begins with it has no warm-up. */
  static final Point ORIGIN =
      new Point(
          -1, 0, 0, null, false, true, Tally.ZERO, Tally.ZERO, 0, HeapUse.UNKNOWN, Resident.NONE);

  private static final int MAX_STEPS = 24;
  static final long STALE_NANOS = 10_000_000_000L;
  private static final double NANOS_PER_MINUTE = 60e9;

  /** Two stops or more within this share of the time are taken for a program's start. */
  private static final double START_SHARE = 1.0 / 8;

  /** Keeps stops apart between which nothing was allocated. */
  private static final double CLOCK_WEIGHT = 0.01;

  private final List<Point> points;
  private final boolean perMark;
  private final List<Integer> stops;
  private final int[] stopsBefore;
  private final double[] positions;
  private final int warmStop;

  private Axis(List<Point> points, boolean perMark, List<Integer> candidates, boolean byWork) {
    this.points = points;
    this.perMark = perMark;
    this.stops = spread(candidates);
    this.stopsBefore = new int[points.size() + 1];
    for (int point = 0; point < points.size(); point++) {
      stopsBefore[point + 1] = stopsBefore[point] + (stops.contains(point) ? 1 : 0);
    }
    positions = stops.stream().mapToDouble(this::positionOf).toArray();
    warmStop =
        !stops.isEmpty() && point(0).equals(ORIGIN)
            ? 0
            : Math.max(Math.min(lastStop() / 3, lastStop() - MIN_STEPS), stopsAtStart());
    if (byWork && canBeJudged()) {
      measureByWork();
    }
  }

  /** A program that loads many classes as it starts sets off collections that say nothing. */
  private int stopsAtStart() {
    int count = 0;
    while (!perMark
        && count < lastStop()
        && distance(0, count) < START_SHARE * distance(0, lastStop())) {
      count++;
    }
    return count > 1 ? count : 0;
  }

  boolean canBeJudged() {
    return lastStop() - warmStop >= MIN_STEPS;
  }

  /** Compares the points that show liveness. */
  static Axis of(List<Point> points) {
    List<Integer> usable = select(points, points.size(), Point::showsLiveness);
    List<Integer> marks = marksOrNone(points, usable);
    return new Axis(points, !marks.isEmpty(), marks.isEmpty() ? usable : marks, false);
  }

  /**
   * Compares all points up to one that shows liveness, unless there are marks. The others count old
   * garbage as live, which can only hide a rise that ends there, and never feign one.
   *
   * @param byWork whether stops lie as far apart as the bytes allocated between them. A program
   *     that spends its time collecting then doesn't seem to have stopped growing.
   */
  static Axis endingAt(List<Point> points, int lastPoint, boolean byWork) {
    List<Integer> marks = marksOrNone(points, select(points, lastPoint + 1, Point::showsLiveness));
    List<Integer> all = select(points, lastPoint + 1, point -> true);
    return new Axis(points, !marks.isEmpty(), marks.isEmpty() ? all : marks, byWork);
  }

  /** Compares the first points by their time, for memory that no collection has to show live. */
  static Axis byClock(List<Point> points, int count) {
    return new Axis(points, false, select(points, count, point -> true), false);
  }

  private static List<Integer> select(List<Point> points, int count, Predicate<Point> test) {
    return IntStream.range(0, count)
        .filter(index -> points.get(index).bySite() && test.test(points.get(index)))
        .boxed()
        .toList();
  }

  /** Returns the marks if there are enough and the program has not long since stopped marking. */
  private static List<Integer> marksOrNone(List<Point> points, List<Integer> usable) {
    List<Integer> marks = usable.stream().filter(i -> points.get(i).label() != null).toList();
    if (marks.size() <= MIN_STEPS) {
      return List.of();
    }
    long firstNanos = points.get(marks.get(0)).timeNanos();
    long lastNanos = points.get(last(marks)).timeNanos();
    boolean stale =
        usable.size() - 1 - usable.indexOf(last(marks)) > MIN_STEPS
            && points.get(last(usable)).timeNanos() - lastNanos
                > Math.max(STALE_NANOS, lastNanos - firstNanos);
    return stale ? List.of() : inPhase(points, marks);
  }

  /** Moves the stops, but leaves the part after warm-up as long as it was. */
  private void measureByWork() {
    double bytes = point(lastStop()).allocated().bytes() - point(warmStop()).allocated().bytes();
    if (bytes > 0) {
      double perByte = distance(warmStop(), lastStop()) / bytes;
      Arrays.setAll(
          positions,
          stop ->
              CLOCK_WEIGHT * positions[stop]
                  + (1 - CLOCK_WEIGHT) * perByte * point(stop).allocated().bytes());
    }
  }

  /** Where one label keeps coming back, its marks see the program in the same state each time. */
  private static List<Integer> inPhase(List<Point> points, List<Integer> marks) {
    Map<String, List<Integer>> byLabel = new HashMap<>();
    for (int mark : marks) {
      String label = Objects.requireNonNull(points.get(mark).label());
      byLabel.computeIfAbsent(label, unused -> new ArrayList<>()).add(mark);
    }
    // The very last mark may be a closing one, with a label of its own.
    for (int mark : List.of(last(marks), marks.get(marks.size() - 2))) {
      List<Integer> same = byLabel.getOrDefault(points.get(mark).label(), List.of());
      if (same.size() > MIN_STEPS) {
        return same;
      }
    }
    return marks;
  }

  /** Keeps the newest candidate and, going back, those that are far enough apart. */
  private List<Integer> spread(List<Integer> candidates) {
    double leastGap =
        candidates.size() <= MAX_STEPS + 1
            ? 0
            : (positionOf(last(candidates)) - positionOf(candidates.get(0))) / MAX_STEPS;
    List<Integer> chosen;
    do {
      chosen = new ArrayList<>();
      for (int i = candidates.size() - 1; i >= 0; i--) {
        int point = candidates.get(i);
        if (chosen.isEmpty() || positionOf(chosen.get(0)) - positionOf(point) > leastGap) {
          chosen.add(0, point);
        }
      }
      // Collections come in bursts, such as when the heap is nearly full.
      leastGap /= 2;
    } while (chosen.size() <= MAX_STEPS / 3 && leastGap > 1 / NANOS_PER_MINUTE);
    return chosen;
  }

  private static int last(List<Integer> indexes) {
    return indexes.get(indexes.size() - 1);
  }

  private double positionOf(int index) {
    Point point = points.get(index);
    return perMark ? (double) point.marks() : point.timeNanos() / NANOS_PER_MINUTE;
  }

  boolean perMark() {
    return perMark;
  }

  Point point(int stop) {
    return points.get(stops.get(stop));
  }

  int stopCount() {
    return stops.size();
  }

  int lastStop() {
    return stops.size() - 1;
  }

  /** Returns the first stop after warm-up, which is the start and the first third of the steps. */
  int warmStop() {
    return warmStop;
  }

  /** Returns the marks or minutes from one stop to another. */
  double distance(int fromStop, int toStop) {
    return positions[toStop] - positions[fromStop];
  }

  /** Returns the seconds from the end of warm-up to the last stop. */
  double judgedSeconds() {
    return (point(lastStop()).timeNanos() - point(warmStop()).timeNanos()) / 1e9;
  }

  /** Returns a stop's index among the timeline's points. */
  int pointIndex(int stop) {
    return stops.get(stop);
  }

  /** Returns how many stops come before a point of the timeline. */
  int stopsBefore(int point) {
    return stopsBefore[point];
  }
}
