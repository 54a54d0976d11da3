package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.TallyBuilder;
import dev.statmem.internal.model.TimelineData.Span;
import java.util.List;

/**
 * The live bytes of some sites along an axis. Step {@code i} leads from stop {@code i} to the next.
 * A mirrored series has births and deaths swapped, so that it rises where memory shrinks.
 */
final class Series {
  static final int NO_STEP = -1;

  private final Axis axis;
  private final List<Span> spans;
  private final boolean mirrored;
  private final double[] gainedBytes;
  private final double[] lostBytes;
  private final double[] stepVariances;

  Series(Axis axis, List<Span> spans, boolean mirrored) {
    this.axis = axis;
    this.spans = spans;
    this.mirrored = mirrored;
    int steps = axis.lastStop();
    double[] born = new double[steps];
    double[] died = new double[steps];
    stepVariances = new double[steps];
    for (Span span : spans) {
      int first = firstStop(span);
      int last = lastStop(span);
      if (first <= last && first > 0) {
        born[first - 1] += span.bytes();
        stepVariances[first - 1] += span.bytesVariance();
      }
      if (first <= last && last < steps) {
        died[last] += span.bytes();
        stepVariances[last] += span.bytesVariance();
      }
    }
    gainedBytes = mirrored ? died : born;
    lostBytes = mirrored ? born : died;
  }

  Axis axis() {
    return axis;
  }

  boolean mirrored() {
    return mirrored;
  }

  Series mirror() {
    return new Series(axis, spans, !mirrored);
  }

  double stepBytes(int step) {
    return gainedBytes[step] - lostBytes[step];
  }

  double lostBytes(int step) {
    return lostBytes[step];
  }

  double lostBytes() {
    double bytes = 0;
    for (double lost : lostBytes) {
      bytes += lost;
    }
    return bytes;
  }

  double stepVariance(int step) {
    return stepVariances[step];
  }

  /** Returns the bytes live at the last stop. */
  double liveBytes() {
    double bytes = 0;
    for (Span span : spans) {
      bytes += presence(span, axis.lastStop()) * span.bytes();
    }
    return bytes;
  }

  /** Returns the change between two stops, without one step. Samples that both hold cancel. */
  Amount change(int fromStop, int toStop, int skippedStep) {
    TallyBuilder added = new TallyBuilder();
    TallyBuilder removed = new TallyBuilder();
    for (Span span : spans) {
      int sign = presence(span, toStop) - presence(span, fromStop);
      if (skippedStep != NO_STEP) {
        sign -= presence(span, skippedStep + 1) - presence(span, skippedStep);
      }
      if (sign != 0) {
        ((sign > 0) == mirrored ? removed : added).add(span.tally());
      }
    }
    return new Amount(added.build(), removed.build());
  }

  private int presence(Span span, int stop) {
    return firstStop(span) <= stop && stop <= lastStop(span) ? 1 : 0;
  }

  private int firstStop(Span span) {
    return axis.stopsBefore(span.firstPoint());
  }

  private int lastStop(Span span) {
    return axis.stopsBefore(span.lastPoint() + 1) - 1;
  }
}
