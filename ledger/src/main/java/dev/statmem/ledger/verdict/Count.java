package dev.statmem.ledger.verdict;

import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.TimelineData.Span;
import dev.statmem.ledger.naming.OffHeap;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The JVM's own counts, which see a rise that has no samples, or too few to stand out. */
final class Count {
  // The count includes our own tables, and what the JVM keeps as it links and compiles.
  private static final double LEAST_BYTES = 4 << 20;
  private static final double BYTES_PER_SITE = 2 << 10;
  private static final double BYTES_PER_SPAN = 256;

  /** So many intervals of garbage leave no sample one time in 400. */
  private static final double UNSEEN_INTERVALS = 6;

  private static final double LEAST_THREADS = 8;
  private static final double START_SECONDS = 12;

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

  /** Takes the kind {@code class} or {@code thread}. */
  static Series outsideHeap(Axis axis, String kind) {
    return new Series(
        axis,
        point -> {
          Resident.Counts counts = point.resident().counts();
          return (double)
              (kind.equals(OffHeap.CLASS) ? counts.metaspaceBytes() : counts.reservedStackBytes());
        },
        1,
        List.of());
  }

  /** No stack tells a start-up from a leak here, so only its length and its size can. */
  static Rise.@Nullable Window rise(Series counted, String kind, boolean briefCounts) {
    Axis axis = counted.axis;
    if (!axis.canBeJudged()) {
      return null;
    }
    double oneThread =
        counted.bytes(axis.lastStop())
            / Math.max(1, axis.stops.get(axis.lastStop()).resident().counts().threads());
    double leastBytes =
        (briefCounts ? 1 : 4)
            * (kind.equals(OffHeap.CLASS) ? LEAST_BYTES : LEAST_THREADS * oneThread);
    return Rise.find(
        counted,
        Rise.SIGMAS,
        from ->
            counted.bytes(from) > 0
                    && (briefCounts || axis.seconds(from, axis.lastStop()) > START_SECONDS)
                ? leastBytes
                : Double.POSITIVE_INFINITY,
        briefCounts);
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
