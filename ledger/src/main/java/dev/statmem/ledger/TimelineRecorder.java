package dev.statmem.ledger;

import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TimelineData;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.internal.model.TimelineData.Span;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a ledger's timeline, on the ledger's thread.
 *
 * <p>A point costs no sweep of sites or samples. A sample knows its first point, and is filed as a
 * span when it dies. It is filed with its last chance, and one that loses a thinning is not filed
 * at all. That keeps every point unbiased, and a thinning never looks like a change between two.
 */
final class TimelineRecorder {
  /** Fits a table of 3.5 MiB. Past it, some points keep only their totals. */
  static final int MAX_SPANS = 80_000;

  private List<Point> points = new ArrayList<>();
  private SpanTable ended = new SpanTable();
  private long nextNumber;
  private long marks;
  private double highWaterBytes;

  /** Returns the number that the next point will have. */
  long nextNumber() {
    return nextNumber;
  }

  /** Returns the latest point that has the JVM's count of its heap, or null. */
  @Nullable Point latestCount() {
    for (int i = points.size() - 1; i >= 0; i--) {
      if (points.get(i).heap().limitBytes() > 0) {
        return points.get(i);
      }
    }
    return null;
  }

  void addPoint(
      long timeNanos,
      boolean showsLiveness,
      @Nullable String label,
      Tally live,
      Tally allocated,
      HeapUse use,
      Resident resident) {
    if (points.size() >= TimelineData.MAX_POINTS) {
      merge(PointMerging.leastNeeded(points, TimelineData.MAX_POINTS / 4), /* keepTotals= */ false);
    }
    marks += label == null ? 0 : 1;
    highWaterBytes = Math.max(highWaterBytes, live.bytes());
    points.add(
        new Point(
            nextNumber,
            timeNanos,
            marks,
            label,
            showsLiveness,
            true,
            live,
            allocated,
            highWaterBytes,
            use,
            resident));
    nextNumber++;
  }

  /** Files a sample that has died. */
  void end(Entry entry) {
    if (ended.size() >= MAX_SPANS) {
      shedSpans();
    }
    file(entry, ended);
  }

  /** Gives the history of evicted sites to the rows that have taken them. */
  void moveSpans(Map<Long, Long> newSiteIds) {
    ended = ended.withSiteIds(newSiteIds);
  }

  /** Returns the timeline, given the samples that are still followed. */
  TimelineData build(Iterable<Entry> followed) {
    SpanTable all = ended.copy();
    for (Entry entry : followed) {
      file(entry, all);
    }
    return new TimelineData(points, all.sorted());
  }

  /** Returns a timeline in which old points have merged until at most this many are left. */
  static TimelineData shorten(TimelineData timeline, int maxPoints) {
    TimelineRecorder recorder = new TimelineRecorder();
    recorder.restore(timeline);
    int excess = timeline.points().size() - maxPoints;
    recorder.merge(PointMerging.leastNeeded(timeline.points(), excess), /* keepTotals= */ false);
    return recorder.build(List.of());
  }

  /** Goes on from a timeline that was built with no followed samples. */
  void restore(TimelineData saved) {
    for (Point point : saved.points()) {
      points.add(point);
      nextNumber = point.number() + 1;
      marks = point.marks();
      highWaterBytes = point.highWaterBytes();
    }
    for (Span span : saved.spans()) {
      ended.add(span);
    }
  }

  private void file(Entry entry, SpanTable table) {
    if (entry.firstPoint == LedgerState.SavedSample.NO_POINT) {
      return;
    }
    int first = indexFrom(entry.firstPoint);
    if (first < points.size()) {
      double bytes = entry.sizeBytes() / entry.chance();
      double variance = bytes * bytes * (1 - entry.chance());
      table.add(new Span(entry.site().id(), first, points.size() - 1, 1, bytes, variance));
    }
  }

  /** Returns the index of the first point with this number or a later one. */
  private int indexFrom(long number) {
    int low = 0;
    int high = points.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (points.get(middle).number() < number) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private void shedSpans() {
    while (ended.size() > MAX_SPANS / 4 * 3) {
      List<Point> bySite = new ArrayList<>();
      for (Point point : points) {
        if (point.bySite()) {
          bySite.add(point);
        }
      }
      merge(PointMerging.leastNeeded(bySite, 1 + bySite.size() / 5), /* keepTotals= */ true);
    }
  }

  /** Takes the sites from some points, and shortens each span to points that still have them. */
  private void merge(List<Point> chosen, boolean keepTotals) {
    Set<Long> numbers = new HashSet<>();
    for (Point point : chosen) {
      numbers.add(point.number());
    }
    List<Point> kept = new ArrayList<>();
    int[] atOrAfter = new int[points.size()];
    int[] atOrBefore = new int[points.size()];
    int latest = -1;
    int unassigned = 0;
    for (int i = 0; i < points.size(); i++) {
      Point point = points.get(i);
      boolean merged = numbers.contains(point.number());
      if (!merged || keepTotals) {
        kept.add(merged ? point.withoutSites() : point);
      }
      atOrAfter[i] = Integer.MAX_VALUE;
      if (!merged && point.bySite()) {
        latest = kept.size() - 1;
        while (unassigned <= i) {
          atOrAfter[unassigned++] = latest;
        }
      }
      atOrBefore[i] = latest;
    }
    SpanTable shortened = new SpanTable();
    for (Span span : ended.sorted()) {
      int first = atOrAfter[span.firstPoint()];
      int last = atOrBefore[span.lastPoint()];
      if (first <= last) {
        shortened.add(
            new Span(
                span.siteId(), first, last, span.samples(), span.bytes(), span.bytesVariance()));
      }
    }
    points = kept;
    ended = shortened;
  }
}
