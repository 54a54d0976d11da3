package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.TimelineData.Point;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reasons for which a profile has no verdict, each with what to do about it. */
final class Obstacles {
  private static final String MARK = "call Statmem.mark(label) after each unit of work";

  static final String OUTDATED =
      "memory grew but seems to have levelled off, and no collection has shown liveness since; "
          + MARK
          + ".";

  /** A program that fills its heap as it starts can set off several collections within this. */
  private static final double BURST_MINUTES = 1.0 / 60;

  private Obstacles() {}

  /** Returns why nothing can be said, or null if something can. */
  static @Nullable String find(ProfileData profile, Axis axis) {
    List<Point> points = profile.timeline().points();
    if (!profile.health().liveTracking()) {
      return "live tracking is off; set maxLiveSamples above 0.";
    }
    if (points.isEmpty() && profile.run().derived()) {
      return "this sum or difference has no timeline; take the verdict of a snapshot.";
    }
    if (axis.lastStop() < Axis.MIN_STEPS) {
      return tooFew(points, axis.stopCount());
    }
    if (isBurst(axis) && !profile.health().liveBackedByCollection()) {
      return "the collections that show liveness came within one second; run longer, or "
          + MARK
          + ".";
    }
    return null;
  }

  /**
   * Returns whether a rise seems to have ended with the last stop. A heap that stops filling also
   * stops setting off cycles, but young collections still give an upper bound on what is live.
   */
  static boolean riseIsOutdated(ProfileData profile, Axis axis) {
    List<Point> points = profile.timeline().points();
    Point first = axis.point(axis.warmStop());
    Point last = axis.point(axis.lastStop());
    Point newest = points.get(points.size() - 1);
    double riseBytes = last.live().bytes() - first.live().bytes();
    return !axis.perMark()
        && newest.allocated().bytes() - last.allocated().bytes()
            > last.allocated().bytes() - first.allocated().bytes()
        && newest.live().bytes() - last.live().bytes() < Trend.LEVEL_PACE * riseBytes;
  }

  /** Returns whether the stops saw only a moment, in which most of what was allocated was kept. */
  private static boolean isBurst(Axis axis) {
    Point first = axis.point(0);
    Point last = axis.point(axis.lastStop());
    return !axis.perMark()
        && axis.distance(0, axis.lastStop()) < BURST_MINUTES
        && 2 * (last.live().bytes() - first.live().bytes())
            > last.allocated().bytes() - first.allocated().bytes();
  }

  private static String tooFew(List<Point> points, int usable) {
    if (points.stream().anyMatch(point -> point.label() != null && !point.showsLiveness())) {
      return "marks could not collect the heap; use a garbage collector that collects (not Epsilon)"
          + " and allow System.gc(), or see the health's notes.";
    }
    if (points.stream().anyMatch(point -> point.showsLiveness() && !point.bySite())) {
      return "too many sites turn over to keep their history; set a larger interval or a lower"
          + " maxSites.";
    }
    return (usable == 0 ? "no collection has" : "only " + usable + " of the collections")
        + (usable == 0 ? " shown" : " showed")
        + " what is live, and a verdict needs "
        + (Axis.MIN_STEPS + 1)
        + "; run longer, or "
        + MARK
        + ".";
  }
}
