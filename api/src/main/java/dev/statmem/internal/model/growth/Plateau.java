package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.SiteData;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.internal.model.TimelineData.Span;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a rise has ended by the JVM's own count of its heap. A full cache turns its samples
 * over, and their noise hides for a long time that it has stopped growing. That count has none.
 */
final class Plateau {
  private static final int LEAST_POINTS = 4;

  // Had it gone on, the rise would have added at least this much.
  private static final double LEAST_BYTES = 4 << 20;
  private static final double LEAST_SHARE = 0.03;

  private Plateau() {}

  /** Returns the point since which the heap has been level although it was found to grow. */
  static @Nullable Point start(ProfileData profile, Growth growth) {
    List<SiteData> sites = growth.fastestIfOnlyTheHeapGrows();
    List<Point> points = profile.timeline().points();
    List<Span> spans = profile.timeline().spansOf(sites);
    int warm = growth.axis().pointIndex(growth.axis().warmStop());
    int[] all =
        IntStream.rangeClosed(warm + 1, growth.axis().pointIndex(growth.axis().lastStop()))
            .filter(i -> points.get(i).showsLiveness() && points.get(i).bySite())
            .filter(i -> points.get(i).heap().limitBytes() > 0)
            .toArray();
    // While a full heap's brake holds the threads, nothing is sampled, and that is no plateau.
    int[] shown =
        IntStream.range(0, all.length)
            .filter(i -> i == 0 || work(points, all[i - 1], all[i]) > 0)
            .map(i -> all[i])
            .toArray();
    for (int i = 0; i + LEAST_POINTS <= shown.length && !sites.isEmpty(); i++) {
      int from = shown[i];
      int last = shown[shown.length - 1];
      double expectedBytes =
          rise(spans, warm, from) * work(points, from, last) / work(points, warm, from);
      if (Double.isFinite(expectedBytes)
          && expectedBytes
              > Math.max(LEAST_BYTES, LEAST_SHARE * points.get(last).heap().usedBytes())
          && countedRise(points, shown, i) < Trend.LEVEL_PACE * expectedBytes / 2
          // A leak can push a cache of soft references out, and leave the count level.
          && rise(spans, from, last) < expectedBytes / 2) {
        return points.get(from);
      }
    }
    return null;
  }

  /** A count can be too high by some garbage, so this errs upwards. */
  private static double countedRise(List<Point> points, int[] shown, int from) {
    long low = Long.MAX_VALUE;
    for (int i = from; i <= (from + shown.length) / 2; i++) {
      low = Math.min(low, points.get(shown[i]).heap().usedBytes());
    }
    long last = points.get(shown[shown.length - 1]).heap().usedBytes();
    long beforeLast = points.get(shown[shown.length - 2]).heap().usedBytes();
    return (double) (Math.max(last, beforeLast) - low);
  }

  private static double work(List<Point> points, int from, int to) {
    return points.get(to).allocated().bytes() - points.get(from).allocated().bytes();
  }

  private static double rise(List<Span> spans, int from, int to) {
    double bytes = 0;
    for (Span span : spans) {
      bytes += (span.covers(to) ? span.bytes() : 0) - (span.covers(from) ? span.bytes() : 0);
    }
    return bytes;
  }
}
