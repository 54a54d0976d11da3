package dev.statmem.ledger;

import dev.statmem.internal.model.TimelineData.Point;
import java.util.ArrayList;
import java.util.List;

/**
 * Chooses the points that a full timeline gives up. Marks, collections that show liveness, other
 * collections and ticks each keep a share, in which the newest stay and the older ones end up
 * evenly spread.
 */
final class PointMerging {
  private static final int MARK = 0;
  private static final int LIVENESS = 1;
  private static final int OTHER = 2;
  private static final int TICK = 3;
  private static final int[] SHARES = {4, 3, 1, 2};

  private PointMerging() {}

  /** Returns {@code count} of the points, or all if there are fewer. */
  static List<Point> leastNeeded(List<Point> points, int count) {
    List<List<Point>> groups =
        List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (Point point : points) {
      groups.get(groupOf(point)).add(point);
    }
    List<Point> chosen = new ArrayList<>();
    while (chosen.size() < Math.min(count, points.size())) {
      int fullest = TICK;
      for (int group = OTHER; group >= MARK; group--) {
        if (groups.get(group).size() * SHARES[fullest]
            > groups.get(fullest).size() * SHARES[group]) {
          fullest = group;
        }
      }
      List<Point> group = groups.get(fullest);
      chosen.add(group.remove(mostCrowded(group)));
    }
    return chosen;
  }

  private static int groupOf(Point point) {
    if (point.label() != null) {
      return MARK;
    }
    return point.showsLiveness() ? LIVENESS : point.isTick() ? TICK : OTHER;
  }

  private static int mostCrowded(List<Point> group) {
    int crowded = 0;
    long leastGap = Long.MAX_VALUE;
    int newest = Math.max(1, group.size() / 4);
    for (int i = 1; i < group.size() - newest; i++) {
      long gap = position(group.get(i + 1)) - position(group.get(i - 1));
      if (gap < leastGap) {
        leastGap = gap;
        crowded = i;
      }
    }
    return crowded;
  }

  private static long position(Point point) {
    return point.label() != null ? point.marks() : point.timeNanos();
  }
}
