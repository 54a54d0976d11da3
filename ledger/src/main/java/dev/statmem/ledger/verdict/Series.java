package dev.statmem.ledger.verdict;

import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.TallyBuilder;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.internal.model.TimelineData.Span;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Bytes along an axis, with their noise. Step {@code i} leads from stop {@code i} to the next. */
final class Series {
  /** An array that is copied for more room grows by more than this. */
  private static final double OUTGROWN = 1.25;

  final Axis axis;

  private final List<Span> spans;
  private final int sign;
  private final double[] bytes;
  private final double[] stepVariances;
  private final double[] stepSquares;

  /** Sums the live samples of some spans. */
  Series(Axis axis, List<Span> spans) {
    this(axis, point -> 0, 1, spans);
  }

  /** Takes a figure that has no sampling noise, and adds the spans to it or subtracts them. */
  Series(Axis axis, ToDoubleFunction<Point> counted, int sign, List<Span> spans) {
    this.axis = axis;
    this.spans = spans;
    this.sign = sign;
    bytes = new double[axis.stops.size() + 1];
    stepVariances = new double[bytes.length];
    stepSquares = new double[bytes.length];
    for (Span span : spans) {
      if (first(span) <= last(span)) {
        bytes[first(span)] += span.bytes();
        bytes[last(span) + 1] -= span.bytes();
        stepVariances[first(span)] += span.bytesVariance();
        stepVariances[last(span) + 1] += span.bytesVariance();
        stepSquares[sign > 0 ? first(span) : last(span) + 1] += squares(span);
      }
    }
    double sum = 0;
    for (int stop = 0; stop <= axis.lastStop(); stop++) {
      sum += bytes[stop];
      bytes[stop] = counted.applyAsDouble(axis.stops.get(stop)) + sign * sum;
    }
  }

  double bytes(int stop) {
    return bytes[stop];
  }

  double rise(int fromStop, int toStop) {
    return bytes[toStop] - bytes[fromStop];
  }

  /** Returns the bytes for each unit of the axis's distance. */
  double slope(int fromStop, int toStop) {
    return rise(fromStop, toStop) / axis.distance(fromStop, toStop);
  }

  /** Returns the sampling variance of one step. */
  double stepVariance(int step) {
    return stepVariances[step + 1];
  }

  /** Returns the variance of one step, if its objects came at random moments. */
  double stepSquares(int step) {
    return stepSquares[step + 1];
  }

  /**
   * Returns the variance of the rise from each stop to this one, were the series level. Samples
   * that both stops hold cancel. An object that went is a sign that others come and go by chance
   * too, so it adds a Poisson count's variance for itself and for one that came.
   */
  double[] variancesTo(int toStop) {
    double[] variances = new double[toStop + 2];
    for (Span span : spans) {
      boolean stays = last(span) >= toStop;
      if (first(span) <= Math.min(toStop, last(span))) {
        double objects = squares(span) - span.bytesVariance();
        double variance = span.bytesVariance() + (stays == sign < 0 ? 2 * Math.max(0, objects) : 0);
        variances[stays ? 0 : first(span)] += variance;
        variances[stays ? first(span) : last(span) + 1] -= variance;
      }
    }
    for (int stop = 1; stop <= toStop; stop++) {
      variances[stop] += variances[stop - 1];
    }
    return variances;
  }

  /**
   * Returns the rise that samples which come and go can feign within a stretch: by their noise, and
   * by one step's garbage, which a concurrent cycle may leave behind.
   */
  double turnoverBytes(int fromStop, int toStop, double sigmas) {
    TallyBuilder gone = new TallyBuilder();
    double variance = 0;
    for (Span span : spans) {
      int step = sign > 0 ? last(span) : first(span) - 1;
      if (first(span) <= last(span) && fromStop <= step && step < toStop) {
        gone.add(span.tally());
      }
      variance += covers(span, toStop) ? span.bytesVariance() : 0;
    }
    return Math.max(
        sigmas * Math.sqrt(2 * Math.min(gone.build().bytesVariance(), variance)),
        gone.bytes() / (toStop - fromStop));
  }

  /**
   * Returns the size of an array that has taken the place of a smaller one within a stretch. It may
   * be filling unseen, so that much of a rise can be pending.
   */
  double pendingBytes(int fromStop, int toStop) {
    double held = 0;
    double gone = 0;
    for (Span span : spans) {
      if (sign > 0 && first(span) <= last(span) && fromStop <= last(span)) {
        double objectBytes = (squares(span) - span.bytesVariance()) / span.bytes();
        if (last(span) < toStop) {
          gone = Math.max(gone, objectBytes);
        } else if (fromStop < first(span) && first(span) <= toStop) {
          held = Math.max(held, objectBytes);
        }
      }
    }
    // It may have doubled twice between two stops.
    return held > OUTGROWN * gone ? Math.min(held, 4 * gone) : 0;
  }

  /** Returns the squares by which the steps of a stretch miss its even pace, as a variance. */
  double scatter(int fromStop, int toStop) {
    double squares = 0;
    for (int step = fromStop; step < toStop; step++) {
      double miss = rise(step, step + 1) - slope(fromStop, toStop) * axis.distance(step, step + 1);
      squares += miss * miss;
    }
    return squares * (toStop - fromStop) / Math.max(1, toStop - fromStop - 1);
  }

  /** Returns the samples that came between two stops, and those that went. */
  Amount change(int fromStop, int toStop) {
    TallyBuilder added = new TallyBuilder();
    TallyBuilder removed = new TallyBuilder();
    for (Span span : spans) {
      if (covers(span, fromStop) != covers(span, toStop)) {
        (covers(span, toStop) == sign > 0 ? added : removed).add(span.tally());
      }
    }
    return new Amount(added.build(), removed.build());
  }

  private static double squares(Span span) {
    return span.bytes() * span.bytes() / span.samples();
  }

  private boolean covers(Span span, int stop) {
    return first(span) <= stop && stop <= last(span);
  }

  private int first(Span span) {
    return axis.stopsBefore(span.firstPoint());
  }

  private int last(Span span) {
    return axis.stopsBefore(span.lastPoint() + 1) - 1;
  }
}
