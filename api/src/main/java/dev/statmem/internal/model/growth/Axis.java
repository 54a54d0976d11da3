package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.TimelineData.Point;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The points that a verdict compares, which are called stops, and where each lies. */
final class Axis {
  /** A one-time step can be told from a trend only among three steps or more. */
  static final int MIN_STEPS = 3;

  private static final int MAX_STEPS = 24;
  private static final long STALE_NANOS = 10_000_000_000L;
  private static final double NANOS_PER_MINUTE = 60e9;

  private final List<Point> points;
  private final boolean perMark;
  private final List<Integer> stops;
  private final int[] stopsBefore;

  private Axis(List<Point> points, boolean perMark, List<Integer> candidates) {
    this.points = points;
    this.perMark = perMark;
    this.stops = spread(candidates);
    this.stopsBefore = new int[points.size() + 1];
    for (int point = 0; point < points.size(); point++) {
      stopsBefore[point + 1] = stopsBefore[point] + (stops.contains(point) ? 1 : 0);
    }
  }

  /** Takes the marks if there are enough and the program has not long since stopped marking. */
  static Axis of(List<Point> points) {
    List<Integer> usable = new ArrayList<>();
    List<Integer> marks = new ArrayList<>();
    for (int i = 0; i < points.size(); i++) {
      Point point = points.get(i);
      if (point.showsLiveness() && point.bySite()) {
        usable.add(i);
        if (point.label() != null) {
          marks.add(i);
        }
      }
    }
    if (marks.size() <= MIN_STEPS) {
      return new Axis(points, false, usable);
    }
    long firstNanos = points.get(marks.get(0)).timeNanos();
    long lastNanos = points.get(last(marks)).timeNanos();
    boolean stale =
        usable.size() - 1 - usable.indexOf(last(marks)) > MIN_STEPS
            && points.get(last(usable)).timeNanos() - lastNanos
                > Math.max(STALE_NANOS, lastNanos - firstNanos);
    return stale ? new Axis(points, false, usable) : new Axis(points, true, inPhase(points, marks));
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

  /** Returns the first stop after warm-up, which is the first third of the steps. */
  int warmStop() {
    return Math.min(lastStop() / 3, lastStop() - MIN_STEPS);
  }

  /** Returns the marks or minutes from one stop to another. */
  double distance(int fromStop, int toStop) {
    return positionOf(stops.get(toStop)) - positionOf(stops.get(fromStop));
  }

  /** Returns how many stops come before a point of the timeline. */
  int stopsBefore(int point) {
    return stopsBefore[point];
  }
}
