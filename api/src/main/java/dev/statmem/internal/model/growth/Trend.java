package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Bounds;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Intervals;

/** What is left of a series' change without warm-up, a one-time step and a rise that has ended. */
final class Trend {
  /** A step is a one-time step if it is this many times the others, and stands clear of noise. */
  private static final double ONE_TIME_RATIO = 3;

  private static final double ONE_TIME_SIGMAS = 2.5;

  /** A rise has ended if the pace falls below this share: for long, or beyond doubt. */
  static final double LEVEL_PACE = 1.0 / 3;

  private static final double LONG_SHARE = 0.33;
  private static final double SHORT_SHARE = 0.1;
  private static final double LEVEL_SIGMAS = 3.5;

  /** Only a rise that is at least this clear is searched for its end. */
  private static final double CLEAR_RISE = 0.01;

  /** Samples that could not reach this many sigmas, had they all been births, are no test. */
  private static final double TESTABLE_SIGMAS = 2.5;

  private final Stretch stretch;
  private final boolean mirrored;
  private final boolean sustained;
  private final boolean fades;

  private Trend(Stretch stretch, boolean mirrored, boolean sustained, boolean fades) {
    this.fades = fades;
    this.stretch = stretch;
    this.mirrored = mirrored;
    this.sustained = sustained;
  }

  static Trend of(Series series) {
    int fromStop = series.axis().warmStop();
    int toStop = series.axis().lastStop();
    Stretch whole = Stretch.of(series, fromStop, toStop, Series.NO_STEP);
    if (Shapes.regrows(series)) {
      return new Trend(
          whole.withoutJitter(), /* mirrored= */ false, /* sustained= */ true, /* fades= */ false);
    }
    Series rising = whole.bytes() < 0 ? series.mirror() : series;
    Stretch stretch = withoutOneTimeStep(rising, fromStop);
    while (stretch.pValue() < CLEAR_RISE) {
      int level = levelStop(rising, fromStop);
      if (level == fromStop) {
        break;
      }
      fromStop = level;
      stretch = withoutOneTimeStep(rising, fromStop);
    }
    boolean fades = Shapes.fades(rising);
    return new Trend(
        stretch, rising.mirrored(), stretch.rises() >= Axis.MIN_STEPS && !fades, fades);
  }

  private static Stretch withoutOneTimeStep(Series series, int fromStop) {
    int toStop = series.axis().lastStop();
    Stretch whole = Stretch.of(series, fromStop, toStop, Series.NO_STEP);
    if (whole.steps() < Axis.MIN_STEPS) {
      return whole;
    }
    int largest = fromStop;
    for (int step = fromStop; step < toStop; step++) {
      largest = series.stepBytes(step) > series.stepBytes(largest) ? step : largest;
    }
    Stretch rest = Stretch.of(series, fromStop, toStop, largest);
    double share = Math.max(1.0 / rest.steps(), whole.distance() / rest.distance() - 1);
    double usualBytes = Math.max(0, rest.bytes()) * share;
    double noise = Math.sqrt(series.stepVariance(largest) + rest.jitterVariance() / rest.steps());
    double bytes = series.stepBytes(largest);
    return bytes > ONE_TIME_RATIO * usualBytes && bytes - usualBytes > ONE_TIME_SIGMAS * noise
        ? rest
        : whole;
  }

  /** Returns the stop at which the rise most clearly ended, or {@code fromStop} if it goes on. */
  private static int levelStop(Series series, int fromStop) {
    int toStop = series.axis().lastStop();
    int level = fromStop;
    double mostSigmas = 0;
    for (int stop = fromStop + 2; stop <= toStop - 2; stop++) {
      Stretch head = Stretch.of(series, fromStop, stop, Series.NO_STEP);
      Stretch tail = Stretch.of(series, stop, toStop, Series.NO_STEP);
      double ratio = tail.distance() / head.distance();
      double expectedBytes = head.bytes() * ratio;
      // Had the rise gone on, the tail would have had the head's noise as well as its own.
      double noise = Math.sqrt(tail.variance() + head.variance() * ratio * (1 + ratio));
      double sigmas = (expectedBytes - tail.bytes()) / noise;
      double share = ratio / (1 + ratio);
      if (tail.bytes() < LEVEL_PACE * expectedBytes
          && (share >= LONG_SHARE || (share >= SHORT_SHARE && sigmas > LEVEL_SIGMAS))
          && sigmas > mostSigmas) {
        level = stop;
        mostSigmas = sigmas;
      }
    }
    return level;
  }

  /** Returns whether there are enough samples for this to count among the tests (Tarone's rule). */
  boolean testable() {
    Amount change = stretch.change();
    double grossBytes = change.added().bytes() + change.removed().bytes();
    return grossBytes > TESTABLE_SIGMAS * Math.sqrt(stretch.samplingVariance());
  }

  boolean grows(double falseAlarmChance, double leastBytes) {
    return !mirrored && moves(falseAlarmChance, leastBytes);
  }

  boolean shrinks(double falseAlarmChance, double leastBytes) {
    return mirrored && moves(falseAlarmChance, leastBytes);
  }

  /** Returns whether it clearly rose and is not slowing, though in too few steps to be growth. */
  boolean risesFitfully(double falseAlarmChance, double leastBytes) {
    return !mirrored
        && !fades
        && stretch.bytes() > leastBytes
        && stretch.pValue() < falseAlarmChance;
  }

  /** Returns the rise that was left out as a one-time step, or {@link Series#NO_STEP}. */
  int oneTimeRise() {
    return mirrored ? Series.NO_STEP : stretch.skippedStep();
  }

  private boolean moves(double falseAlarmChance, double leastBytes) {
    return sustained && stretch.bytes() > leastBytes && stretch.pValue() < falseAlarmChance;
  }

  /** Returns the bytes per mark or per minute. */
  double pace() {
    return mirrored ? -stretch.pace() : stretch.pace();
  }

  /** Returns {@link #pace()} with an interval that covers both sampling and jitter. */
  Bounds pace(double resolutionBytes, Doubt doubt) {
    Bounds sampled = Intervals.bytes(change(), resolutionBytes, doubt);
    double jitter = Math.sqrt(stretch.reversibleJitterVariance());
    double reach = jitter == 0 ? 0 : jitter * Tails.reach95(stretch.steps() - 1);
    double bytes = sampled.value();
    double distance = stretch.distance();
    return new Bounds(
        bytes / distance,
        (bytes - Math.hypot(bytes - sampled.low(), reach)) / distance,
        (bytes + Math.hypot(sampled.high() - bytes, reach)) / distance,
        Math.hypot(sampled.standardError(), jitter) / distance,
        sampled.sampleCount());
  }

  private Amount change() {
    return mirrored ? stretch.change().negated() : stretch.change();
  }
}
