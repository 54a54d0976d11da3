package dev.statmem.ledger.verdict;

import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TimelineData.Point;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The points that a verdict compares, which are called stops, and where each lies. */
final class Axis {
  /** A trend can be told from one or two single steps only among three or more. */
  static final int MIN_STEPS = 3;

  /** The run's start, where no sample was live. */
  static final Point ORIGIN =
      new Point(
          -1, 0, 0, null, false, true, Tally.ZERO, Tally.ZERO, 0, HeapUse.UNKNOWN, Resident.NONE);

  final List<Point> stops;
  final boolean perMark;

  private final List<Point> points;
  private final int[] stopsBefore;
  private final double[] positions;

  /** Takes some of a timeline's points, in their order. The first may be {@link #ORIGIN}. */
  Axis(List<Point> points, List<Point> stops, boolean perMark) {
    this.points = points;
    this.stops = stops;
    this.perMark = perMark;
    stopsBefore = new int[points.size() + 1];
    for (int point = 0, stop = 0; point <= points.size(); point++) {
      long number = point < points.size() ? points.get(point).number() : Long.MAX_VALUE;
      while (stop < stops.size() && stops.get(stop).number() < number) {
        stop++;
      }
      stopsBefore[point] = stop;
    }
    // By the time that the program ran, or one that hardly gets to would seem to have levelled off.
    positions = new double[stops.size()];
    long pausedNanos = 0;
    for (int stop = 0; stop < positions.length; stop++) {
      Point point = stops.get(stop);
      pausedNanos = Math.max(pausedNanos, point.heap().pausedNanos());
      double position = (double) (perMark ? point.marks() : point.timeNanos() - pausedNanos);
      positions[stop] = stop == 0 ? position : Math.max(position, positions[stop - 1] + 1);
    }
  }

  /** Takes the points up to one that pass a test and have kept their sites. */
  static Axis byClock(List<Point> points, Point last, Predicate<Point> test) {
    return new Axis(
        points,
        points.stream()
            .filter(point -> point.number() <= last.number() && point.bySite() && test.test(point))
            .toList(),
        /* perMark= */ false);
  }

  /**
   * Returns the program's own marks among these stops, if it has made enough. Where one label keeps
   * coming back, only its marks see the program in the same state each time.
   */
  Axis marks() {
    List<Point> marks = stops.stream().filter(Point::isOwnMark).toList();
    // The very last mark may be a closing one, with a label of its own.
    for (int i = marks.size() - 1; i >= Math.max(0, marks.size() - 2); i--) {
      String label = String.valueOf(marks.get(i).label());
      List<Point> same = marks.stream().filter(mark -> label.equals(mark.label())).toList();
      if (same.size() > MIN_STEPS) {
        return new Axis(points, same, /* perMark= */ true);
      }
    }
    return new Axis(points, marks, /* perMark= */ true);
  }

  Axis withOrigin() {
    List<Point> more = new ArrayList<>(stops);
    more.add(0, ORIGIN);
    return new Axis(points, more, perMark);
  }

  boolean canBeJudged() {
    return lastStop() >= MIN_STEPS;
  }

  int lastStop() {
    return stops.size() - 1;
  }

  /** Returns how many stops come before a point of the timeline. */
  int stopsBefore(int point) {
    return stopsBefore[point];
  }

  /** Returns the marks, or the running time, from one stop to another. Only ratios of it count. */
  double distance(int fromStop, int toStop) {
    return positions[toStop] - positions[fromStop];
  }

  /** Returns the last stop within a share of the way from one stop to another. */
  int stopAt(double share, int fromStop, int toStop) {
    int stop = fromStop;
    while (stop < toStop && distance(fromStop, stop + 1) <= share * distance(fromStop, toStop)) {
      stop++;
    }
    return stop;
  }

  /** Returns whether the program has run for less than this between two stops by the clock. */
  boolean ranUnder(double seconds, int fromStop, int toStop) {
    return !perMark && distance(fromStop, toStop) < seconds * 1e9;
  }

  double seconds(int fromStop, int toStop) {
    return Math.max(1, stops.get(toStop).timeNanos() - stops.get(fromStop).timeNanos()) / 1e9;
  }

  /** Returns the marks or minutes from one stop to another. */
  double units(int fromStop, int toStop) {
    return perMark ? distance(fromStop, toStop) : seconds(fromStop, toStop) / 60;
  }
}
