package dev.statmem.ledger.verdict;

import dev.statmem.Profile;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.ledger.naming.OffHeap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A lasting rise of the process's resident size that none of its known parts explains. */
public record Unexplained(double bytesPerMinute, double seconds) {
  private static final double LEAST_BYTES = 10 << 20;
  private static final double LEAST_SECONDS = 8;

  /** While a program warms up, its compilers take several times what they add to the code cache. */
  private static final double COMPILER_RATIO = 6;

  private static final double MOST_COMPILER_BYTES = 64 << 20;

  /** The collector's tables grow with the heap's pages. */
  private static final double HEAP_OVERHEAD = 0.1;

  /** Malloc takes more than it hands out, and a class or a thread needs some of it too. */
  private static final double OVERHEAD = 0.5;

  /** Returns null if there is no such rise, or if a view lacks the sites that might explain it. */
  static @Nullable Unexplained of(Profile profile) {
    List<Point> points = profile.history().points();
    List<Point> read =
        points.stream().filter(at -> at.bySite() && at.resident().totalBytes() > 0).toList();
    if (profile.view().leavesOut() || read.size() <= Axis.MIN_STEPS + 1) {
      return null;
    }
    Axis axis = new Axis(points, read, /* perMark= */ false);
    // Buffers lie inside the other kinds, unless those are switched off.
    Series buffers = tracked(profile, axis, OffHeap.BYTEBUF::equals);
    Series others = tracked(profile, axis, OffHeap::isOwnMemory);
    int last = axis.lastStop();
    // A fall of what malloc or the code cache holds adds nothing: they seldom give memory back.
    double[] taken = new double[last + 1];
    double[] code = new double[last + 1];
    for (int stop = 0; stop <= last; stop++) {
      double bytes = Math.max(buffers.bytes(stop), others.bytes(stop));
      taken[stop] = Math.max(bytes, stop == 0 ? 0 : taken[stop - 1]);
      double codeBytes = (double) read.get(stop).resident().codeBytes();
      code[stop] = Math.max(codeBytes, stop == 0 ? 0 : code[stop - 1]);
    }
    // The floor, since a compilation takes much memory for a moment. The last reading has none yet.
    Map<Long, Double> floor = new HashMap<>();
    double lowest = Double.POSITIVE_INFINITY;
    for (int stop = last; stop >= 0; stop--) {
      Resident at = read.get(stop).resident();
      double known = taken[stop] + code[stop] + (double) (at.heapBytes() + at.stackBytes());
      lowest = Math.min(lowest, at.anonymousBytes() - known);
      floor.put(read.get(stop).number(), lowest);
    }
    Axis settled = new Axis(points, read.subList(0, last), /* perMark= */ false);
    Series rest =
        new Series(settled, point -> floor.getOrDefault(point.number(), 0.0), 1, List.of());
    Resident now = read.get(last).resident();
    IntToDoubleFunction leastBytes =
        from -> {
          Resident then = read.get(from).resident();
          double codeBytes = code[last] - code[from];
          return axis.seconds(from, last) < LEAST_SECONDS
              ? Double.POSITIVE_INFINITY
              : LEAST_BYTES
                  + HEAP_OVERHEAD * gain(then.heapBytes(), now.heapBytes())
                  + OVERHEAD * (taken[last] - taken[from] + codeBytes)
                  + 2 * gain(then.stackBytes(), now.stackBytes())
                  + Math.min(MOST_COMPILER_BYTES, COMPILER_RATIO * codeBytes);
        };
    Rise.Window window = Rise.find(rest, 0, leastBytes, /* briefCounts= */ false);
    return window == null
        ? null
        : new Unexplained(
            rest.rise(window.from(), window.to()) / axis.units(window.from(), window.to()),
            axis.seconds(window.from(), window.to()));
  }

  private static double gain(long fromBytes, long toBytes) {
    return (double) Math.max(0, toBytes - fromBytes);
  }

  private static Series tracked(Profile profile, Axis axis, Predicate<String> kinds) {
    return new Series(
        axis,
        profile.spansOf(
            profile.rows().stream()
                .filter(site -> site.resourceKind() != null && kinds.test(site.resourceKind()))
                .toList()));
  }
}
