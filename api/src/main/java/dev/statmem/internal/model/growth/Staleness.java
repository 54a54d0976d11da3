package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.TimelineData.Point;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Tells whether a program has moved on since the last stop, by its own earlier habits. */
final class Staleness {
  /** A collection is overdue after this many times the longest recent gap. */
  private static final double OVERDUE_GAPS = 3;

  private static final int RECENT_GAPS = 7;
  private static final double LEAST_WORK_BYTES = 64 << 20;

  private static final double GARBAGE_MARGIN = 2;
  private static final double RISE_SIGMAS = 4;

  private Staleness() {}

  /** Returns whether far more time has passed, or far more was allocated, than between stops. */
  static boolean isOverdue(ProfileData profile, Axis axis) {
    List<Point> points = profile.timeline().points();
    int lastIndex = axis.pointIndex(axis.lastStop());
    List<Point> shown =
        points.subList(0, lastIndex + 1).stream().filter(Point::showsLiveness).toList();
    Point last = points.get(lastIndex);
    double allocatedBytes =
        profile.run().derived()
            ? points.get(points.size() - 1).allocated().bytes()
            : profile.health().estimatedBytes();
    return profile.run().timeNanos() - last.timeNanos()
            > Math.max(Axis.STALE_NANOS, OVERDUE_GAPS * longestGap(shown, Point::timeNanos))
        || allocatedBytes - last.allocated().bytes()
            > Math.max(
                LEAST_WORK_BYTES,
                OVERDUE_GAPS * longestGap(shown, point -> point.allocated().bytes()));
  }

  /** Returns the longest of the recent gaps. Empty ones, as at a full heap's brake, don't count. */
  private static double longestGap(List<Point> points, ToDoubleFunction<Point> position) {
    double longest = 0;
    for (int i = points.size() - 1, gaps = 0; i > 0 && gaps < RECENT_GAPS; i--) {
      double gap =
          position.applyAsDouble(points.get(i)) - position.applyAsDouble(points.get(i - 1));
      longest = Math.max(longest, gap);
      gaps += gap > 0 ? 1 : 0;
    }
    return longest;
  }

  /** Returns whether more was promoted since the last stop than ever turned out to be garbage. */
  static boolean hasRisenSince(ProfileData profile, Axis axis) {
    List<Point> points = profile.timeline().points();
    int lastIndex = axis.pointIndex(axis.lastStop());
    double garbageBytes = 0;
    double nextLiveBytes = points.get(lastIndex).live().bytes();
    for (int i = lastIndex; i >= 0; i--) {
      Point point = points.get(i);
      garbageBytes = Math.max(garbageBytes, point.live().bytes() - nextLiveBytes);
      nextLiveBytes = point.showsLiveness() ? point.live().bytes() : nextLiveBytes;
    }
    Point last = points.get(lastIndex);
    Point newest = points.get(points.size() - 1);
    double sigmaBytes = Math.sqrt(newest.live().bytesVariance() + last.live().bytesVariance());
    return newest.live().bytes() - last.live().bytes()
        > GARBAGE_MARGIN * garbageBytes + RISE_SIGMAS * sigmaBytes + Growth.ALWAYS_ENOUGH_BYTES;
  }

  /**
   * Returns whether a rise seems to have ended with the last stop. A heap that stops filling also
   * stops setting off cycles, but young collections still give an upper bound on what is live.
   */
  static boolean riseHasEnded(ProfileData profile, Axis axis) {
    List<Point> points = profile.timeline().points();
    Point first = axis.point(axis.warmStop());
    Point last = axis.point(axis.lastStop());
    Point newest = points.get(points.size() - 1);
    double riseBytes = last.live().bytes() - first.live().bytes();
    return newest.allocated().bytes() - last.allocated().bytes()
            > last.allocated().bytes() - first.allocated().bytes()
        && newest.live().bytes() - last.live().bytes() < Trend.LEVEL_PACE * riseBytes;
  }
}
