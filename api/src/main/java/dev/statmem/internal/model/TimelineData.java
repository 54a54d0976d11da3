package dev.statmem.internal.model;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The raw form of {@code Timeline}. A site's live bytes at a point are the sum of its spans that
 * cover the point, and two points share exactly the samples of the spans that cover both.
 *
 * @param points oldest first
 * @param spans by rising site id. A view keeps them all, and ignores those of sites that it lacks.
 */
public record TimelineData(List<Point> points, List<Span> spans) {
  public static final TimelineData EMPTY = new TimelineData(List.of(), List.of());
  public static final int MAX_POINTS = 256;

  /** The label of the marks that {@code mark-every=} adds. */
  public static final String TIMER_LABEL = "timer";

  /**
   * The heap just after a collection or a mark, or at a {@linkplain #isTick tick}.
   *
   * @param number counts the run's points from 0, including those that have been merged away
   * @param marks how many marks the run has had, this one included
   * @param label a mark's label, or null
   * @param bySite whether the spans are complete at this point
   * @param live the heap samples that had met a collection and were not yet collected
   */
  public record Point(
      long number,
      long timeNanos,
      long marks,
      @Nullable String label,
      boolean showsLiveness,
      boolean bySite,
      Tally live,
      Tally allocated,
      double highWaterBytes,
      HeapUse heap,
      Resident resident) {

    /** Returns whether the clock made this point, because no collection had for a while. */
    public boolean isTick() {
      return label == null && !showsLiveness && heap.limitBytes() == 0 && resident.wasRead();
    }

    /** Returns whether the program chose this moment, and no timer did. */
    public boolean isOwnMark() {
      return label != null && !label.equals(TIMER_LABEL);
    }

    public Point withoutSites() {
      return new Point(
          number,
          timeNanos,
          marks,
          label,
          showsLiveness,
          false,
          live,
          allocated,
          highWaterBytes,
          heap,
          resident);
    }
  }

  /**
   * The samples of one site that were live from one point to another, both included.
   *
   * @param firstPoint an index into {@code points}, as is {@code lastPoint}
   */
  public record Span(
      long siteId,
      int firstPoint,
      int lastPoint,
      long samples,
      double bytes,
      double bytesVariance) {

    public boolean covers(int point) {
      return firstPoint <= point && point <= lastPoint;
    }

    /** Returns it for a timeline that has gained or lost points at its start. */
    public Span movedBy(int points) {
      return new Span(
          siteId,
          Math.max(0, firstPoint + points),
          lastPoint + points,
          samples,
          bytes,
          bytesVariance);
    }

    /** Returns the bytes as a tally. A span doesn't count objects. */
    public Tally tally() {
      return new Tally(samples, bytes, 0, bytesVariance, 0, 0);
    }
  }

  /** Checks what a damaged file could get wrong. */
  public TimelineData {
    points = List.copyOf(points);
    spans = List.copyOf(spans);
    long siteId = 0;
    for (Span span : spans) {
      if (span.siteId < siteId) {
        throw new IllegalArgumentException("The timeline's spans are not in order of site id.");
      }
      if (span.firstPoint < 0
          || span.firstPoint > span.lastPoint
          || span.lastPoint >= points.size()) {
        throw new IllegalArgumentException("The timeline lacks the points of " + span + ".");
      }
      siteId = span.siteId;
    }
  }

  /** Returns the part from this time on. */
  public TimelineData after(long timeNanos) {
    int start = 0;
    while (start < points.size() && points.get(start).timeNanos < timeNanos) {
      start++;
    }
    List<Span> later = new ArrayList<>();
    for (Span span : spans) {
      if (span.lastPoint >= start) {
        later.add(span.movedBy(-start));
      }
    }
    return new TimelineData(points.subList(start, points.size()), later);
  }

  /** Returns the spans of one site. */
  public List<Span> spansOf(long siteId) {
    return spans.subList(spansBefore(siteId), spansBefore(siteId + 1L));
  }

  private int spansBefore(long siteId) {
    int low = 0;
    int high = spans.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (spans.get(middle).siteId < siteId) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
