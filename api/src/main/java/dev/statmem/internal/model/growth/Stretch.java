package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.Amount;

/**
 * How a series changed between two stops.
 *
 * @param distance in marks or minutes
 * @param rises how many of the steps went up
 * @param lostBytes what the series lost in the whole run
 * @param jitterVariance the part of the change's variance that is the program's, not the sampler's
 * @param skippedStep the step that is left out, or {@link Series#NO_STEP}
 */
record Stretch(
    Amount change,
    double distance,
    int steps,
    int rises,
    double lostBytes,
    double jitterVariance,
    int skippedStep) {

  /** Steps that scatter this many times more than sampling explains may be a wandering level. */
  private static final double WANDERING_SCATTER = 3;

  static Stretch of(Series series, int fromStop, int toStop, int skippedStep) {
    Axis axis = series.axis();
    Amount change = series.change(fromStop, toStop, skippedStep);
    double distance = axis.distance(fromStop, toStop);
    if (skippedStep != Series.NO_STEP) {
      distance -= axis.distance(skippedStep, skippedStep + 1);
    }
    int steps = 0;
    int rises = 0;
    double squares = 0;
    double explained = 0;
    for (int step = fromStop; step < toStop; step++) {
      if (step != skippedStep) {
        double expectedBytes = change.bytes() * axis.distance(step, step + 1) / distance;
        double residual = series.stepBytes(step) - expectedBytes;
        steps++;
        rises += series.stepBytes(step) > 0 ? 1 : 0;
        squares += residual * residual;
        explained += series.stepVariance(step);
      }
    }
    double scatter = steps < 2 ? 0 : squares * steps / (steps - 1);
    // Jitter around a fixed level counts once, at the ends. A level that wanders adds every step.
    double jitter =
        Math.max((scatter - explained) / steps, scatter - WANDERING_SCATTER * explained);
    return new Stretch(
        change, distance, steps, rises, series.lostBytes(), Math.max(0, jitter), skippedStep);
  }

  double bytes() {
    return change.bytes();
  }

  double pace() {
    return bytes() / distance;
  }

  Stretch withoutJitter() {
    return new Stretch(change, distance, steps, rises, lostBytes, 0, skippedStep);
  }

  double samplingVariance() {
    return change.added().bytesVariance() + change.removed().bytesVariance();
  }

  double variance() {
    return samplingVariance() + jitterVariance;
  }

  /** Jitter needs deaths: where little dies, uneven steps are only uneven growth. */
  double reversibleJitterVariance() {
    return Math.min(jitterVariance, lostBytes * lostBytes);
  }

  /** Returns the chance of so large a rise in a series that doesn't grow. */
  double pValue() {
    double jitter = reversibleJitterVariance();
    double variance = samplingVariance() + jitter;
    // Satterthwaite's rule: only the jitter is estimated from the few steps.
    double freedom =
        jitter == 0 ? Double.POSITIVE_INFINITY : (steps - 1) * Math.pow(variance / jitter, 2);
    return Tails.above(bytes() / Math.sqrt(variance), freedom);
  }
}
