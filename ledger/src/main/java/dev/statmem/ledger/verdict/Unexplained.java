package dev.statmem.ledger.verdict;

import dev.statmem.Profile;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.ledger.naming.OffHeap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * A lasting rise of the process's resident size that neither the heap nor a resource kind explains.
 *
 * @param mostlyCode whether metaspace and the code cache make up half of it
 */
public record Unexplained(double bytesPerMinute, boolean mostlyCode) {
  private static final double LEAST_BYTES = 24 << 20;

  /** While a program warms up, its compilers take several times what they add to the code cache. */
  private static final double COMPILER_RATIO = 6;

  private static final double MOST_COMPILER_BYTES = 64 << 20;

  /** A heap that grows needs larger tables, and malloc takes more than it hands out. */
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
    Series buffers = tracked(profile, axis, true);
    Series others = tracked(profile, axis, false);
    int last = axis.lastStop();
    // A fall of what is explained adds nothing, since malloc seldom gives memory back.
    double[] explained = new double[last + 1];
    for (int stop = 0; stop <= last; stop++) {
      double bytes =
          axis.stops.get(stop).resident().heapBytes()
              + Math.max(buffers.bytes(stop), others.bytes(stop));
      explained[stop] = Math.max(bytes, stop == 0 ? 0 : explained[stop - 1]);
    }
    // The floor, since a compilation takes much memory for a moment. The last reading has none yet.
    Map<Long, Double> floor = new HashMap<>();
    double lowest = Double.POSITIVE_INFINITY;
    for (int stop = last; stop >= 0; stop--) {
      Resident resident = read.get(stop).resident();
      lowest = Math.min(lowest, resident.totalBytes() - resident.fileBytes() - explained[stop]);
      floor.put(read.get(stop).number(), lowest);
    }
    Axis settled = new Axis(points, read.subList(0, last), /* perMark= */ false);
    Series rest =
        new Series(settled, point -> floor.getOrDefault(point.number(), 0.0), 1, List.of());
    long codeBytes = axis.stops.get(last).resident().codeBytes();
    IntToDoubleFunction code = from -> codeBytes - axis.stops.get(from).resident().codeBytes();
    IntToDoubleFunction leastBytes =
        from ->
            LEAST_BYTES
                + OVERHEAD * (explained[last] - explained[from])
                + Math.min(MOST_COMPILER_BYTES, COMPILER_RATIO * code.applyAsDouble(from));
    Rise.Window window = Rise.find(rest, 0, leastBytes, /* briefCounts= */ false);
    if (window == null) {
      return null;
    }
    double bytes = rest.rise(window.from(), window.to());
    return new Unexplained(
        bytes / axis.units(window.from(), window.to()),
        2 * code.applyAsDouble(window.from()) > bytes);
  }

  private static Series tracked(Profile profile, Axis axis, boolean buffers) {
    return new Series(
        axis,
        profile.spansOf(
            profile.rows().stream()
                .filter(site -> site.key().resourceKind() != null)
                .filter(site -> buffers == OffHeap.BYTEBUF.equals(site.key().resourceKind()))
                .toList()));
  }
}
