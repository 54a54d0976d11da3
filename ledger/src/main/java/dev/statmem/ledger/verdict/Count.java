package dev.statmem.ledger.verdict;

import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.internal.model.TimelineData.Span;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The JVM's own count of its heap, which sees a rise that has too few samples to stand out. */
final class Count {
  // The count includes our own tables, and what the JVM keeps as it links and compiles.
  private static final double LEAST_BYTES = 4 << 20;
  private static final double BYTES_PER_SITE = 2 << 10;
  private static final double BYTES_PER_SPAN = 256;

  /** So many intervals of garbage leave no sample one time in 400. */
  private static final double UNSEEN_INTERVALS = 6;

  final Series series;

  private final Profile profile;
  private final Axis axis;

  /** Takes an axis whose stops show liveness, and the sites whose bytes don't count. */
  Count(Profile profile, Axis axis, Predicate<Site> leftOut) {
    this.profile = profile;
    this.axis = axis;
    List<Span> spans = profile.spansOf(profile.sitesOf(null).stream().filter(leftOut).toList());
    series = new Series(axis, point -> (double) point.heap().usedBytes(), -1, spans);
  }

  Rise.@Nullable Window rise(double sigmas, boolean briefCounts) {
    if (profile.view().leavesOut()
        || axis.stops.stream().anyMatch(at -> at.heap().limitBytes() == 0)) {
      return null;
    }
    // A concurrent cycle may leave in place all that has ever died.
    double[] garbageBytes = new double[axis.stops.size() + 1];
    if (!axis.stops.get(axis.lastStop()).heap().exact()) {
      garbageBytes[axis.stops.size()] = UNSEEN_INTERVALS * profile.resolutionBytes();
      for (Span span : profile.spansOf(profile.sitesOf(null))) {
        int next = axis.stopsBefore(span.lastPoint() + 1);
        if (next > 0 && next <= axis.lastStop()) {
          garbageBytes[next - 1] += 2 * span.bytes();
        }
      }
    }
    for (int stop = axis.lastStop(); stop >= 0; stop--) {
      garbageBytes[stop] += garbageBytes[stop + 1];
    }
    double leastBytes =
        LEAST_BYTES
            + BYTES_PER_SITE * profile.rows().size()
            + BYTES_PER_SPAN * profile.history().spans().size();
    return Rise.find(series, sigmas, from -> leastBytes + garbageBytes[from], briefCounts);
  }
}
