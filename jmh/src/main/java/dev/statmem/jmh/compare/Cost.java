package dev.statmem.jmh.compare;

import dev.statmem.jmh.common.Figure;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * What a profiler adds to a workload.
 *
 * @param baseMillisPerGb the CPU time without it
 * @param addedMillisPerGb the CPU time added, per GB that the workload allocates without it
 * @param slowdown the wall time added, as a share of the time without it
 */
public record Cost(double baseMillisPerGb, Figure addedMillisPerGb, Figure slowdown) {
  /** Compares slices pair by pair. It goes by steps, since a profiler may add bytes to a step. */
  static Cost of(List<Slice> on, List<Slice> off, double trimmedShare) {
    double steps = sum(off, Slice::steps);
    return new Cost(
        millisPerGb(off, Slice::cpuNanos),
        difference(on, off, trimmedShare, Slice::cpuNanosPerStep)
            .times(millisPerGb(off, Slice::steps)),
        difference(on, off, trimmedShare, Slice::wallNanosPerStep)
            .times(steps / sum(off, Slice::wallNanos)));
  }

  /** As {@link #of}, but the workload's own threads go by a slowdown that was measured in laps. */
  static Cost of(List<Slice> on, List<Slice> off, double trimmedShare, Figure slowdown) {
    double baseMillisPerGb = millisPerGb(off, Slice::cpuNanos);
    double workMillisPerGb = baseMillisPerGb - millisPerGb(off, Slice::backgroundNanos);
    Figure background =
        difference(on, off, trimmedShare, Slice::backgroundNanosPerStep)
            .times(millisPerGb(off, Slice::steps));
    return new Cost(baseMillisPerGb, slowdown.times(workMillisPerGb).plus(background), slowdown);
  }

  /** Adds the cost that this one's baseline has over no profiler at all. */
  Cost onTopOf(Cost baseline) {
    return new Cost(
        baseMillisPerGb - baseline.addedMillisPerGb.value(),
        addedMillisPerGb.plus(baseline.addedMillisPerGb),
        slowdown.plus(baseline.slowdown));
  }

  Cost scaledBy(double factor) {
    return new Cost(baseMillisPerGb, addedMillisPerGb.times(factor), slowdown.times(factor));
  }

  Figure throughputLost() {
    double time = 1 + slowdown.value();
    return new Figure(1 - 1 / time, slowdown.margin() / (time * time));
  }

  private static Figure difference(
      List<Slice> on, List<Slice> off, double trimmedShare, ToDoubleFunction<Slice> measure) {
    return Figure.trimmedMean(
        trimmedShare,
        IntStream.range(0, on.size())
            .mapToDouble(i -> measure.applyAsDouble(on.get(i)) - measure.applyAsDouble(off.get(i)))
            .toArray());
  }

  /** Takes a measure in nanoseconds; for steps, the result converts nanoseconds per step. */
  private static double millisPerGb(List<Slice> slices, ToDoubleFunction<Slice> measure) {
    return 1e3 * sum(slices, measure) / sum(slices, Slice::bytes);
  }

  private static double sum(List<Slice> slices, ToDoubleFunction<Slice> measure) {
    return slices.stream().mapToDouble(measure).sum();
  }
}
