package dev.statmem.internal.model.growth;

/** Recognises two courses of a whole run that a test of its pace would misread. */
final class Shapes {
  /** Each third of a fading rise has less than this share of the pace of the one before. */
  private static final double FADING_PACE = 0.5;

  /** A rise has stopped fading if its last sixth clearly keeps this share of the pace before. */
  private static final double SETTLED_PACE = 0.7;

  private static final double SETTLED_SIGMAS = 2;

  /** The JDK's growing arrays are replaced by ones 1.5 to 2 times their size. */
  private static final double REGROWTH_RATIO = 1.4;

  /** An array that was last replaced before this share of the run may have reached its size. */
  private static final double RECENT_SHARE = 0.6;

  private Shapes() {}

  /** Returns whether a rise keeps slowing, as a cache's does while it nears its ceiling. */
  static boolean fades(Series series) {
    int end = series.axis().lastStop();
    int second = (end + 1) / 3;
    int third = end - second;
    double middlePace = stretch(series, second, third).pace();
    if (middlePace >= FADING_PACE * stretch(series, 0, second).pace()
        || stretch(series, third, end).pace() >= FADING_PACE * middlePace) {
      return false;
    }
    return end - third < 2 || !settles(series, third, end);
  }

  private static boolean settles(Series series, int fromStop, int toStop) {
    int middle = (fromStop + toStop) / 2;
    Stretch before = stretch(series, fromStop, middle);
    Stretch after = stretch(series, middle, toStop);
    double share = SETTLED_PACE * after.distance() / before.distance();
    double noise = Math.sqrt(after.samplingVariance() + share * share * before.samplingVariance());
    return after.bytes() - share * before.bytes() > SETTLED_SIGMAS * noise;
  }

  /**
   * Returns whether the series is an array that keeps being outgrown, as a StringBuilder's is. Its
   * steps are few and each is larger than all before, so they would pass for one-time steps.
   */
  static boolean regrows(Series series) {
    Axis axis = series.axis();
    double liveBytes = series.liveBytes();
    int replacements = 0;
    boolean rested = false;
    for (int step = axis.lastStop() - 1; step >= 0 && replacements < Axis.MIN_STEPS; step--) {
      double beforeBytes = liveBytes - series.stepBytes(step);
      if (series.stepBytes(step) == 0) {
        rested = true;
        continue;
      }
      boolean outgrown =
          liveBytes >= REGROWTH_RATIO * beforeBytes && series.lostBytes(step) > beforeBytes / 2;
      boolean recent =
          axis.distance(0, step + 1) > RECENT_SHARE * axis.distance(0, axis.lastStop());
      if (!outgrown || (replacements == 0 && !recent)) {
        return false;
      }
      replacements++;
      liveBytes = beforeBytes;
    }
    return rested && replacements == Axis.MIN_STEPS;
  }

  private static Stretch stretch(Series series, int fromStop, int toStop) {
    return Stretch.of(series, fromStop, toStop, Series.NO_STEP);
  }
}
