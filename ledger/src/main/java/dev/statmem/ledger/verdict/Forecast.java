package dev.statmem.ledger.verdict;

import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.ledger.verdict.Growth.Family;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The limit that what grows will reach first, and when. */
public record Forecast(Limit limit, long limitBytes, double seconds) {
  /** What can run out. */
  public enum Limit {
    HEAP,
    METASPACE,
    CONTAINER
  }

  static @Nullable Forecast of(Judgement judgement) {
    List<Point> points = judgement.profile.history().points();
    Point latest = judgement.latestEvidence();
    if (points.isEmpty()) {
      return null;
    }
    Point newest = points.get(points.size() - 1);
    Resident now = newest.resident();
    List<Forecast> all = new ArrayList<>();
    if (latest != null) {
      judgement
          .secondsUntilFull()
          .ifPresent(
              seconds -> all.add(new Forecast(Limit.HEAP, latest.heap().limitBytes(), seconds)));
    }
    Resident.Counts counts = now.counts();
    double classPace = pace(judgement, rise -> OffHeap.CLASS.equals(rise.kind()));
    add(
        all,
        Limit.METASPACE,
        counts.metaspaceLimitBytes(),
        (double) counts.metaspaceBytes(),
        classPace);
    if (now.totalBytes() > 0) {
      double outsidePace = outsidePace(judgement, points, newest);
      add(all, Limit.CONTAINER, now.limitBytes(), (double) now.anonymousBytes(), outsidePace);
      // A heap that grows first fills the pages that it has.
      double heapPace = pace(judgement, rise -> rise.kind() == null);
      if (latest != null && heapPace > 0) {
        double usedBytes = outsideHeap(newest) + latest.heap().usedBytes();
        add(all, Limit.CONTAINER, now.limitBytes(), usedBytes, heapPace + outsidePace);
      }
    }
    return all.stream().min(Comparator.comparingDouble(Forecast::seconds)).orElse(null);
  }

  private static void add(
      List<Forecast> all, Limit limit, long limitBytes, double usedBytes, double bytesPerSecond) {
    if (limitBytes > 0 && bytesPerSecond > 0) {
      all.add(
          new Forecast(limit, limitBytes, Math.max(0, limitBytes - usedBytes) / bytesPerSecond));
    }
  }

  private static Stream<Finding> rises(Judgement judgement, Predicate<Finding> test) {
    return Stream.of(Family.values())
        .flatMap(family -> judgement.growing(family).stream())
        .filter(rise -> !rise.letGo() && test.test(rise));
  }

  private static double pace(Judgement judgement, Predicate<Finding> test) {
    return rises(judgement, test).mapToDouble(Finding::bytesPerSecond).max().orElse(0);
  }

  /** Virtual sizes need not be resident, so this goes by the system's figures for that time. */
  private static double outsidePace(Judgement judgement, List<Point> points, Point newest) {
    Unexplained rest = judgement.unexplained();
    double seconds =
        rises(judgement, rise -> rise.kind() != null)
            .mapToDouble(rise -> rise.risenBytes() / rise.bytesPerSecond())
            .min()
            .orElse(rest == null ? 0 : rest.seconds());
    for (Point from : points) {
      double age = (newest.timeNanos() - from.timeNanos()) / 1e9;
      if (age > 0 && age <= seconds && from.resident().totalBytes() > 0) {
        return Math.max(0, outsideHeap(newest) - outsideHeap(from)) / age;
      }
    }
    return 0;
  }

  private static double outsideHeap(Point point) {
    return (double) (point.resident().anonymousBytes() - point.resident().heapBytes());
  }
}
