package dev.statmem.ledger.verdict;

import dev.statmem.internal.model.HeapUse.Fullness;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The one test for growth, which docs/internals/growth.md explains. It tries each window that ends
 * with the series, and passes one whose rise is clear, is spread over it, and goes on.
 */
final class Rise {
  /** The stops that a figure is taken between. */
  record Window(int from, int to) {}

  /** A program can fill its heap and empty it again within this, and be healthy. */
  static final double LEAST_SECONDS = 3;

  /** What was let go so few stops ago is judged as it last stood, as when main has just ended. */
  static final int LET_GO_STOPS = 2;

  /** Less than this share of a window's rise, or of its length, counts as none. */
  private static final double SOME = 0.1;

  /** Just under a half, which an array that keeps doubling meets exactly in time and in pace. */
  private static final double HALF = 0.45;

  // A rise fades below this share of the pace just before it, and has ended below the next.
  private static final double FADING_PACE = 2.0 / 3;
  private static final double ENDED_PACE = 1.0 / 3;

  /** For the checks that are made once, and so need no correction for many tests. */
  static final double SIGMAS = 3;

  private final Series series;
  private final Axis axis;
  private final int end;
  private final double[] variances;
  private final double jitterVariance;

  Rise(Series series, int end) {
    this.series = series;
    this.axis = series.axis;
    this.end = end;
    variances = series.variancesTo(end);
    // A level series falls as much as it rises, so its falls show its jitter, and a leak adds none.
    double excess = 0;
    for (int step = 0; step < end; step++) {
      double fall = Math.min(0, series.rise(step, step + 1));
      excess += 2 * fall * fall - series.stepVariance(step);
    }
    jitterVariance = Math.max(0, excess / end);
  }

  /**
   * Returns the window that fits the series' growth best, or null if it doesn't grow.
   *
   * @param leastBytes the rise that a window must exceed, by its first stop
   * @param briefCounts whether a window of any length in time may pass
   */
  static @Nullable Window find(
      Series series, double sigmas, IntToDoubleFunction leastBytes, boolean briefCounts) {
    Rise rise = new Rise(series, lastHeld(series));
    Window best = null;
    double bestFit = 0;
    for (int from = 0; from + Axis.MIN_STEPS <= rise.end; from++) {
      // The likelihood of a Poisson process that starts at this stop rises with it.
      double fit = series.rise(from, rise.end) * series.slope(from, rise.end);
      if (fit > bestFit
          && (briefCounts || series.axis.seconds(from, rise.end) >= LEAST_SECONDS)
          && rise.isClear(from, sigmas)
          && series.rise(from, rise.end) > leastBytes.applyAsDouble(from)
          && rise.isSpread(from)
          && rise.goesOn(from, sigmas)
          && !rise.hasEnded(from)) {
        best = new Window(from, rise.end);
        bestFit = fit;
      }
    }
    return best;
  }

  private static int lastHeld(Series series) {
    int last = series.axis.lastStop();
    for (int stop = last - 1; stop >= Math.max(0, last - LET_GO_STOPS); stop--) {
      if (series.axis.stops.get(stop).showsLiveness()
          && series.bytes(stop) > Math.abs(2 * series.bytes(last))) {
        return stop;
      }
    }
    return last;
  }

  /**
   * It stands out from the noise, and half of it lies above all earlier highs, unlike a tooth's.
   */
  boolean isClear(int from, double sigmas) {
    double bytes = series.rise(from, end);
    boolean clear = exceeds(bytes, sigmas, variances[from] + jitterVariance);
    for (int earlier = 0; clear && earlier < from; earlier++) {
      double above = series.rise(earlier, end);
      clear = above >= bytes / 2 && exceeds(above, SIGMAS, variances[earlier]);
    }
    return clear;
  }

  /** It begins in the window's first quarter, and is more than one or two single steps. */
  private boolean isSpread(int from) {
    double largest = 0;
    double second = 0;
    for (int step = from; step < end; step++) {
      second = Math.max(second, Math.min(largest, series.rise(step, step + 1)));
      largest = Math.max(largest, series.rise(step, step + 1));
    }
    double someBytes = SOME * series.rise(from, end);
    return series.rise(from, Math.max(from + 1, axis.stopAt(0.25, from, end))) >= someBytes
        && series.rise(from, end) - largest - second >= someBytes;
  }

  /** Its later half reaches a new high, and keeps its pace or has just taken it up again. */
  private boolean goesOn(int from, double sigmas) {
    int middle = Math.max(from + 1, axis.stopAt(HALF, from, end));
    int before = Math.max(0, from - (end - from) / 2);
    double pace = series.slope(from, end);
    double newBytes = series.rise(middle, end);
    for (int earlier = from; earlier < middle; earlier++) {
      newBytes = Math.min(newBytes, series.rise(earlier, end));
    }
    double laterBytes = series.rise(middle, end) + series.pendingBytes(from, end);
    boolean keepsPace =
        laterBytes / axis.distance(middle, end) >= HALF * series.slope(from, middle)
            && (before == from || pace >= FADING_PACE * series.slope(before, from));
    boolean resumed =
        series.slope(end - 3, end - 2) < SOME * pace
            && Math.min(series.slope(end - 2, end - 1), series.slope(end - 1, end)) >= HALF * pace
            && exceeds(series.rise(end - 2, end), sigmas, variances[end - 2]);
    // Where samples come and go, as in a cache that is full, some rise is chance.
    return (keepsPace || resumed)
        && newBytes >= SOME * series.rise(from, end)
        && newBytes > series.turnoverBytes(from, end, sigmas);
  }

  /** Returns whether it has paused for twice as long as ever before, and not by chance. */
  private boolean hasEnded(int from) {
    double slowPace = ENDED_PACE * series.slope(from, end);
    int lastCut = Math.min(end - 2, axis.stopAt(1 - SOME, from, end));
    // A crowded heap is collected many times a second, and its program gets on by fits and starts.
    if (axis.stops.get(end).heap().is(Fullness.CROWDED)) {
      while (lastCut > from && axis.ranUnder(LEAST_SECONDS, lastCut, end)) {
        lastCut--;
      }
    }
    double pendingBytes = series.pendingBytes(from, end);
    int pausedFrom = -1;
    double longestPause = 0;
    double sampling = 0;
    double squares = 0;
    for (int cut = from + 1; cut <= lastCut; cut++) {
      sampling += series.stepVariance(cut - 1);
      squares += series.stepSquares(cut - 1);
      if (series.slope(cut - 1, cut) < slowPace) {
        continue;
      }
      longestPause =
          Math.max(longestPause, pausedFrom < 0 ? 0 : axis.distance(pausedFrom, cut - 1));
      pausedFrom = cut;
      double ratio = axis.distance(cut, end) / axis.distance(from, cut);
      double expectedBytes = ratio * series.rise(from, cut);
      // A rise of a few large objects is uneven by its nature, unless it has been seen to be even.
      double variance = Math.max(sampling, Math.min(squares, series.scatter(from, cut)));
      if (cut > from + 1
          && axis.distance(cut, end) > 2 * longestPause
          && series.rise(cut, end) < ENDED_PACE * expectedBytes
          && expectedBytes > pendingBytes
          && exceeds(
              expectedBytes - series.rise(cut, end), SIGMAS, ratio * (1 + ratio) * variance)) {
        return true;
      }
    }
    return false;
  }

  private static boolean exceeds(double bytes, double sigmas, double variance) {
    return bytes > sigmas * Math.sqrt(Math.max(0, variance));
  }
}
