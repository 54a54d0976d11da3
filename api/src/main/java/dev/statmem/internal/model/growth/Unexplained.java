package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.OffHeap;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteData;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.internal.model.TimelineData.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A lasting rise of the process's resident size that neither the heap nor a resource kind explains.
 *
 * @param codeBytesPerMinute the part of it that is metaspace and the code cache
 */
public record Unexplained(double bytesPerMinute, double codeBytesPerMinute) {
  /** The time is cut into this many parts. Each must lie clearly above the one before. */
  private static final int PARTS = 4;

  private static final double LEAST_STEP_SHARE = 0.4;

  private static final double LEAST_BYTES = 24 << 20;

  // While a program warms up, its compilers take several times what they add to the code cache.
  private static final double COMPILER_RATIO = 6;
  private static final double MOST_COMPILER_BYTES = 64 << 20;

  /** A leak that began late shows in the latest stretch, which must be this long. */
  private static final long LATE_NANOS = 600_000_000_000L;

  // A heap that grows needs larger tables, and malloc takes more than it hands out.
  private static final double HEAP_OVERHEAD = 1.25;
  private static final double TRACKED_OVERHEAD = 1.5;

  private static final double SIGMAS = 3;

  private record Level(long timeNanos, Resident resident, double trackedBytes, double variance) {
    double ownBytes() {
      return (double) (resident.totalBytes() - resident.fileBytes());
    }

    /** A fall of what is explained adds nothing, since malloc seldom gives memory back. */
    double riseSince(Level earlier, double heapFactor, double trackedFactor) {
      return ownBytes()
          - earlier.ownBytes()
          - heapFactor * Math.max(0, resident.heapBytes() - earlier.resident.heapBytes())
          - trackedFactor * Math.max(0, trackedBytes - earlier.trackedBytes);
    }

    double restBytes() {
      return ownBytes() - resident.heapBytes() - trackedBytes;
    }
  }

  /** Returns null if there is no such rise, or if a view lacks the sites that might explain it. */
  static @Nullable Unexplained of(ProfileData profile) {
    List<Level> levels = profile.isNarrowed() ? List.of() : levels(profile);
    if (levels.isEmpty()) {
      return null;
    }
    long endNanos = levels.get(levels.size() - 1).timeNanos;
    long lengthNanos = (endNanos - profile.run().fromNanos()) / 3 * 2;
    Unexplained found;
    do {
      found = within(levels, endNanos - lengthNanos, lengthNanos);
      lengthNanos /= 2;
    } while (found == null && lengthNanos >= LATE_NANOS);
    return found;
  }

  private static @Nullable Unexplained within(
      List<Level> levels, long fromNanos, long lengthNanos) {
    List<Level> lows = new ArrayList<>();
    for (int part = 0; part < PARTS; part++) {
      long startNanos = fromNanos + lengthNanos / PARTS * part;
      long endNanos = part == PARTS - 1 ? Long.MAX_VALUE : startNanos + lengthNanos / PARTS;
      // The lowest, since a compilation takes much memory for a moment.
      levels.stream()
          .filter(level -> startNanos <= level.timeNanos && level.timeNanos < endNanos)
          .min(Comparator.comparingDouble(Level::restBytes))
          .ifPresent(lows::add);
    }
    if (lows.size() < PARTS) {
      return null;
    }
    Level first = lows.get(0);
    Level last = lows.get(PARTS - 1);
    double codeBytes = (double) Math.max(0, last.resident.codeBytes() - first.resident.codeBytes());
    double noiseBytes =
        SIGMAS * Math.sqrt(first.variance + last.variance)
            + Math.min(MOST_COMPILER_BYTES, COMPILER_RATIO * codeBytes);
    // Negated, since the sums of a damaged file may be no numbers.
    if (!(last.riseSince(first, HEAP_OVERHEAD, TRACKED_OVERHEAD) >= LEAST_BYTES + noiseBytes)) {
      return null;
    }
    double bytes = last.riseSince(first, 1, 1);
    for (int part = 1; part < PARTS; part++) {
      if (lows.get(part).riseSince(lows.get(part - 1), 1, 1)
          < LEAST_STEP_SHARE * bytes / (PARTS - 1)) {
        return null;
      }
    }
    double minutes = (last.timeNanos - first.timeNanos) / 60e9;
    return new Unexplained(bytes / minutes, Math.min(bytes, codeBytes) / minutes);
  }

  private static List<Level> levels(ProfileData profile) {
    List<Point> points = profile.timeline().points();
    double[] bufferBytes = new double[points.size()];
    double[] otherBytes = new double[points.size()];
    double[] variances = new double[points.size()];
    for (SiteData site : profile.sites()) {
      String kind = site.key().resourceKind();
      if (kind != null) {
        double[] bytes = kind.equals(OffHeap.BYTEBUF) ? bufferBytes : otherBytes;
        for (Span span : profile.timeline().spansOf(site.id())) {
          for (int point = span.firstPoint(); point <= span.lastPoint(); point++) {
            bytes[point] += span.bytes();
            variances[point] += span.bytesVariance();
          }
        }
      }
    }
    List<Level> levels = new ArrayList<>();
    for (int i = 0; i < points.size(); i++) {
      Point point = points.get(i);
      if (point.bySite() && point.resident().totalBytes() > 0) {
        // Buffers lie inside the other kinds, unless those are switched off.
        double trackedBytes = Math.max(bufferBytes[i], otherBytes[i]);
        levels.add(new Level(point.timeNanos(), point.resident(), trackedBytes, variances[i]));
      }
    }
    return levels;
  }
}
