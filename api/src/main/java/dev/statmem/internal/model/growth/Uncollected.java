package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.OffHeap;
import dev.statmem.internal.model.OwnCode;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.SiteData;
import dev.statmem.internal.model.TimelineData.Point;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The growth of resources on a timeline that has too few collections for a verdict on the heap. A
 * program that loses memory outside the heap may never need one.
 *
 * @param certain whether something grows that can't be garbage that waits for a collection
 */
record Uncollected(Growth growth, boolean certain) {
  private static final double LEAST_SECONDS = 2;

  /** Returns null if there is no resource, or too little time to judge. */
  static @Nullable Uncollected of(ProfileData profile, OwnCode own) {
    List<Point> points = profile.timeline().points();
    int count = points.size();
    boolean collected = count > 0 && points.get(count - 1).showsLiveness();
    Predicate<SiteData> resource = site -> site.key().resourceKind() != null;
    // Garbage at earlier stops can hide a rise that ends with a collection, but not feign one.
    Growth lost =
        test(profile, own, count, collected ? resource : site -> OffHeap.endsByRelease(site.key()));
    if (lost != null && lost.grows()) {
      return new Uncollected(lost, true);
    }
    // The collection at exit must not hide what was piling up until then.
    Growth piled = test(profile, own, collected ? count - 1 : count, resource);
    return piled == null ? null : new Uncollected(piled, false);
  }

  private static @Nullable Growth test(
      ProfileData profile, OwnCode own, int pointCount, Predicate<SiteData> tested) {
    Axis axis = Axis.byClock(profile.timeline().points(), pointCount);
    return axis.canBeJudged()
            && axis.judgedSeconds() >= LEAST_SECONDS
            && profile.sites().stream().anyMatch(tested)
        ? new Growth(profile, axis, own, tested)
        : null;
  }
}
