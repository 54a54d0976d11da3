package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.ProfileData;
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

  private static final int FEW_POINTS = 8;

  /** How long a heap that has been emptied is still judged by how it filled. */
  private static final long REMEMBERED_NANOS = 600_000_000_000L;

  /**
   * Returns the profile with a point at the run's start, where nothing was live, if the heap filled
   * in so few collections that a verdict needs them all. A program that keeps nearly all it
   * allocates does that in three, and G1's cycles add points at which nothing is new.
   */
  static ProfileData withOriginIfShort(ProfileData profile) {
    FullHeap full = of(profile);
    List<Point> points = profile.timeline().points();
    if (full == null || full.point >= FEW_POINTS || profile.run().fromNanos() > 0) {
      return profile;
    }
    return profile.withTimeline(
        new TimelineData(
            Stream.concat(Stream.of(Axis.ORIGIN), points.stream()).toList(),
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
    return new FullHeap(point, points.get(point).heap(), ranOut >= 0, sinceNearlyFull > 0);
  }
}
