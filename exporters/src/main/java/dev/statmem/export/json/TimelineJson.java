package dev.statmem.export.json;

import dev.statmem.Timeline;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.TimelineData;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.internal.model.TimelineData.Span;
import java.io.IOException;
import java.util.List;

/** The {@code timeline} that outside programs read, and the {@code history} that it comes from. */
final class TimelineJson {
  private TimelineJson() {}

  static void writeTimeline(Output out, Timeline timeline) throws IOException {
    out.objects(
        "timeline",
        timeline.points(),
        point -> {
          out.integer("timeNanos", point.elapsed().toNanos());
          out.string("label", point.label());
          out.flag("showsLiveness", point.showsLiveness());
          out.estimate("liveBytes", point.liveBytes());
          out.estimate("allocatedBytes", point.allocatedBytes());
          out.number("highWaterBytes", point.highWaterBytes());
          if (point.residentBytes().isPresent()) {
            out.integer("residentBytes", point.residentBytes().getAsLong());
          }
        });
  }

  static void writeHistory(Output out, TimelineData history) throws IOException {
    out.objects("points", history.points(), point -> writePoint(out, point));
    out.array("spans", history.spans(), span -> writeSpan(out, span));
  }

  static TimelineData readHistory(Node history) {
    Node pointList = history.get("points");
    List<Point> points = pointList.list(TimelineJson::readPoint);
    for (int i = 1; i < points.size(); i++) {
      if (points.get(i).number() <= points.get(i - 1).number()
          || points.get(i).marks() < points.get(i - 1).marks()) {
        throw pointList.get(i).invalid("later than the point before it");
      }
    }
    try {
      return new TimelineData(points, history.get("spans").list(TimelineJson::readSpan));
    } catch (IllegalArgumentException e) {
      throw new Node.Invalid("history.spans: " + e.getMessage());
    }
  }

  private static void writePoint(Output out, Point point) throws IOException {
    out.integer("number", point.number());
    out.integer("timeNanos", point.timeNanos());
    out.integer("marks", point.marks());
    out.string("label", point.label());
    out.flag("showsLiveness", point.showsLiveness());
    out.flag("bySite", point.bySite());
    UsageJson.writeTally(out, "live", point.live());
    UsageJson.writeTally(out, "allocated", point.allocated());
    out.number("highWaterBytes", point.highWaterBytes());
    HeapUse heap = point.heap();
    if (heap.limitBytes() > 0) {
      out.object(
          "heap",
          () -> {
            out.integer("usedBytes", heap.usedBytes());
            out.integer("limitBytes", heap.limitBytes());
            out.flag("exhausted", heap.exhausted());
            out.flag("exact", heap.exact());
            out.integer("pausedNanos", heap.pausedNanos());
          });
    }
    Resident resident = point.resident();
    if (resident.wasRead()) {
      out.object(
          "resident",
          () -> {
            out.integer("totalBytes", resident.totalBytes());
            out.integer("fileBytes", resident.fileBytes());
            out.integer("heapBytes", resident.heapBytes());
            out.integer("codeBytes", resident.codeBytes());
            out.integer("stackBytes", resident.stackBytes());
            out.integer("limitBytes", resident.limitBytes());
            out.integer("metaspaceBytes", resident.counts().metaspaceBytes());
            out.integer("metaspaceLimitBytes", resident.counts().metaspaceLimitBytes());
            out.integer("threads", resident.counts().threads());
            out.integer("reservedStackBytes", resident.counts().reservedStackBytes());
          });
    }
    if (point.isTick()) {
      out.flag("tick", true);
    }
  }

  private static Resident readResident(Node resident) {
    return resident.isMissing()
        ? Resident.NONE
        : new Resident(
            resident.get("totalBytes").count(),
            resident.get("fileBytes").count(),
            resident.get("heapBytes").count(),
            resident.get("codeBytes").count(),
            countOrZero(resident, "stackBytes"),
            countOrZero(resident, "limitBytes"),
            new Resident.Counts(
                countOrZero(resident, "metaspaceBytes"),
                countOrZero(resident, "metaspaceLimitBytes"),
                countOrZero(resident, "threads"),
                countOrZero(resident, "reservedStackBytes")));
  }

  private static long countOrZero(Node owner, String key) {
    return owner.get(key).isMissing() ? 0 : owner.get(key).count();
  }

  private static HeapUse readHeap(Node heap) {
    return heap.isMissing()
        ? HeapUse.UNKNOWN
        : new HeapUse(
            heap.get("usedBytes").count(),
            heap.get("limitBytes").count(),
            heap.get("exhausted").flag(),
            !heap.get("exact").isMissing() && heap.get("exact").flag(),
            countOrZero(heap, "pausedNanos"));
  }

  private static Point readPoint(Node point) {
    return new Point(
        point.get("number").count(),
        point.get("timeNanos").count(),
        point.get("marks").count(),
        point.get("label").stringOrNull(),
        point.get("showsLiveness").flag(),
        point.get("bySite").flag(),
        UsageJson.readTally(point.get("live")),
        UsageJson.readTally(point.get("allocated")),
        point.get("highWaterBytes").amount(),
        readHeap(point.get("heap")),
        readResident(point.get("resident")));
  }

  private static void writeSpan(Output out, Span span) throws IOException {
    out.tuple(
        () -> {
          out.integer(span.siteId());
          out.integer(span.firstPoint());
          out.integer(span.lastPoint());
          out.integer(span.samples());
          out.number(span.bytes());
          out.number(span.bytesVariance());
        });
  }

  private static Span readSpan(Node span) {
    return new Span(
        span.get(0).count(),
        span.get(1).smallCount(),
        span.get(2).smallCount(),
        span.get(3).count(),
        span.get(4).quantity(),
        span.get(5).amount());
  }
}
