package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TimelineData;
import dev.statmem.internal.model.TimelineData.Point;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The place on a timeline where a rise has met the heap's limit, or may be about to. A heap that
 * has no room stops growing, which must not be read as a cache that is full.
 *
 * @param point where the heap ran out, or else the latest point at which it was nearly full
 * @param emptied whether a later collection has left room again
 */
record FullHeap(int point, HeapUse use, boolean ranOut, boolean emptied) {
  private static final double RAN_OUT = 0.975;

  /** A program that catches its errors frees a little now and then. */
  private static final double STILL_OUT = 0.95;

  /** How long a heap that has been emptied is still judged by how it filled. */
  private static final long REMEMBERED_NANOS = 600_000_000_000L;

  /**
   * Returns the profile with a point at the run's start, where nothing was live, if the heap filled
   * in so few collections that a verdict needs it. A program that keeps nearly all it allocates
   * does that in three.
   */
  static ProfileData withOriginIfShort(ProfileData profile) {
    FullHeap full = of(profile);
    List<Point> points = profile.timeline().points();
    if (full == null || full.point >= Axis.MIN_STEPS || profile.run().fromNanos() > 0) {
      return profile;
    }
    Point origin =
        new Point(
            -1, 0, 0, null, false, true, Tally.ZERO, Tally.ZERO, 0, HeapUse.UNKNOWN, Resident.NONE);
    return profile.withTimeline(
        new TimelineData(
            Stream.concat(Stream.of(origin), points.stream()).toList(),
            profile.timeline().spans().stream().map(span -> span.movedBy(1)).toList()));
  }

  /** Returns null if the heap was never nearly full, or has since been seen to recover. */
  static @Nullable FullHeap of(ProfileData profile) {
    List<Point> points = profile.timeline().points();
    int nearlyFull = -1;
    int ranOut = -1;
    int sinceNearlyFull = 0;
    int sinceRanOut = 0;
    for (int i = 0; i < points.size(); i++) {
      HeapUse use = points.get(i).heap();
      if (use.exhausted() && !use.isAbove(RAN_OUT) && ranOut < 0 && sinceNearlyFull == 0) {
        // It ran out after the last full point, and has been emptied since.
        ranOut = nearlyFull;
        sinceRanOut = 0;
      }
      if (points.get(i).showsLiveness() && points.get(i).bySite()) {
        sinceNearlyFull = use.isAbove(HeapUse.NEARLY_FULL) ? 0 : sinceNearlyFull + 1;
        nearlyFull = sinceNearlyFull == 0 ? i : nearlyFull;
        sinceRanOut = use.isAbove(STILL_OUT) ? 0 : sinceRanOut + 1;
        if (sinceRanOut > Axis.MIN_STEPS) {
          ranOut = -1;
        } else if (ranOut < 0 && use.isAbove(RAN_OUT)) {
          ranOut = i;
        }
      }
    }
    if (nearlyFull < 0
        || sinceNearlyFull > Axis.MIN_STEPS
        || (sinceNearlyFull > 0
            && profile.run().timeNanos() - points.get(nearlyFull).timeNanos() > REMEMBERED_NANOS)) {
      return null;
    }
    int point = ranOut >= 0 ? ranOut : nearlyFull;
    HeapUse use = points.get(point).heap();
    // Among so few steps, that to a second collection of the full heap would hide the rise.
    while (point > 0
        && point <= 2 * Axis.MIN_STEPS
        && points.get(point - 1).showsLiveness()
        && points.get(point - 1).heap().isAbove(HeapUse.NEARLY_FULL)) {
      point--;
    }
    return new FullHeap(point, use, ranOut >= 0, sinceNearlyFull > 0);
  }
}
