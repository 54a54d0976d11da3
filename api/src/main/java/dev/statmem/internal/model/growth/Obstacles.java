package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.TimelineData.Point;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reasons for which a profile has no verdict, each with what to do about it. */
final class Obstacles {
  /**
   * One of them.
   *
   * @param suspectsFrom the point after which a rise of promoted bytes is worth naming
   */
  record Obstacle(String reason, int suspectsFrom) {}

  private static final String MARK =
      "give the agent mark-every=TIME, or call Statmem.mark(label) after each unit of work.";

  /** A program that fills its heap as it starts can set off several collections within this. */
  private static final double BURST_MINUTES = 1.0 / 60;

  private Obstacles() {}

  /** Returns why the stops can't be compared, or null if they can. */
  static @Nullable Obstacle beforeTests(ProfileData profile, Axis axis) {
    List<Point> points = profile.timeline().points();
    String reason;
    if (!profile.health().liveTracking()) {
      reason = "live tracking is off; set maxLiveSamples above 0.";
    } else if (points.isEmpty() && profile.run().derived()) {
      reason = "this sum or difference has no timeline; take the verdict of a snapshot.";
    } else if (!axis.canBeJudged()) {
      reason = tooFew(profile, axis);
    } else if (isBurst(axis) && !profile.health().liveBackedByCollection()) {
      reason = "the collections that show liveness came within one second; run longer, or " + MARK;
    } else {
      return null;
    }
    return new Obstacle(reason, afterWarmUp(profile));
  }

  /** Returns why the tests' result doesn't hold for the program as it is now, or null. */
  static @Nullable Obstacle afterTests(ProfileData profile, Growth growth) {
    Axis axis = growth.axis();
    int last = axis.pointIndex(axis.lastStop());
    String since = Headline.time(profile, axis.point(axis.lastStop()).timeNanos());
    if (growth.grows() && !axis.perMark() && Staleness.riseHasEnded(profile, axis)) {
      return new Obstacle(
          "memory grew but seems to have levelled off, and no collection has shown liveness since "
              + since
              + "; "
              + MARK,
          last);
    }
    boolean overdue = Staleness.isOverdue(profile, axis);
    boolean risen = !growth.grows() && Staleness.hasRisenSince(profile, axis);
    // Marks speak of the work that they mark, however long ago that was.
    if (axis.perMark() ? overdue && risen : overdue || risen) {
      String what = axis.perMark() ? "no mark has" : "no collection has";
      return new Obstacle(what + " shown what is live since " + since + "; " + MARK, last);
    }
    int stop = growth.grows() || axis.perMark() ? -1 : growth.stopBeforeOpenRise();
    if (stop < 0) {
      return null;
    }
    return new Obstacle(
        "the heap has risen since "
            + Headline.time(profile, axis.point(stop).timeNanos())
            + ", and too few collections have covered it to tell whether that goes on; "
            + MARK,
        axis.pointIndex(stop));
  }

  static Obstacle ranOut(ProfileData profile) {
    return new Obstacle("no steady rise was seen before the heap was full.", afterWarmUp(profile));
  }

  /** Returns the last point in the first third of the time, which may be the start. */
  private static int afterWarmUp(ProfileData profile) {
    List<Point> points = profile.timeline().points();
    long fromNanos = profile.run().fromNanos();
    long warmNanos = fromNanos + (profile.run().timeNanos() - fromNanos) / 3;
    int point = fromNanos > 0 && !points.isEmpty() ? 0 : Suspect.START;
    while (point + 2 < points.size() && points.get(point + 1).timeNanos() <= warmNanos) {
      point++;
    }
    return point;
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

  private static String tooFew(ProfileData profile, Axis axis) {
    List<Point> points = profile.timeline().points();
    if (points.stream().anyMatch(point -> point.label() != null && !point.showsLiveness())) {
      return "marks could not collect the heap; use a garbage collector that collects (not Epsilon)"
          + " and allow System.gc(), or see the health's notes.";
    }
    if (points.stream().anyMatch(point -> point.showsLiveness() && !point.bySite())) {
      return "too many sites turn over to keep their history; set a larger interval or a lower"
          + " maxSites.";
    }
    int usable = axis.stopCount() - axis.warmStop();
    long sinceNanos =
        axis.warmStop() == 0
            ? profile.run().fromNanos()
            : axis.point(axis.warmStop() - 1).timeNanos();
    return (usable == 0
            ? "no collection has shown"
            : "only " + usable + " of the collections showed")
        + " what is live since "
        + Headline.time(profile, sinceNanos)
        + ", and a verdict needs "
        + (Axis.MIN_STEPS + 1)
        + "; "
        + MARK;
  }
}
