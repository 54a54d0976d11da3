package dev.statmem.export.http;

import dev.statmem.Profile;
import dev.statmem.export.Format;
import dev.statmem.export.Profiles;
import dev.statmem.export.html.ReportPage;
import dev.statmem.export.html.ReportPage.Source;
import dev.statmem.export.pprof.PprofOptions;
import dev.statmem.export.pprof.PprofWriter;
import dev.statmem.export.pprof.SampleType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** What can be asked for. */
enum Route {
  PAGE("text/html; charset=utf-8"),
  JSON("application/json"),
  HEAP("application/octet-stream"),
  ALLOCS("application/octet-stream"),
  TEXT("text/plain; charset=utf-8"),
  METRICS("text/plain; version=0.0.4; charset=utf-8");

  final String contentType;

  Route(String contentType) {
    this.contentType = contentType;
  }

  /** The prefix is optional, so that a handler mounted at {@code /debug/pprof} has Go's paths. */
  static Route of(String path) throws Refusal {
    return switch (path.replaceFirst("^/?(debug/pprof(/|$))?", "")) {
      case "" -> PAGE;
      case "profile.json" -> JSON;
      case "metrics" -> METRICS;
      case "heap" -> HEAP;
      case "allocs" -> ALLOCS;
      default ->
          throw new Refusal(
              404,
              "The paths are /, /profile.json, /metrics, /debug/pprof/heap and /debug/pprof/allocs.");
    };
  }

  boolean isPprof() {
    return this == HEAP || this == ALLOCS;
  }

  /** Encodes a profile, which is a difference if {@code delta} is set. */
  byte[] encode(Profile profile, boolean delta, boolean findsHolders) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    switch (this) {
      case PAGE ->
          ReportPage.write(profile, findsHolders ? Source.LIVE_WITH_HOLDERS : Source.LIVE, out);
      case JSON -> Profiles.write(profile, Format.JSON, out);
      case TEXT -> Profiles.write(profile, Format.TEXT, out);
      case METRICS -> throw new IllegalStateException("Metrics come from no profile.");
      case HEAP, ALLOCS -> {
        SampleType type = this == HEAP ? SampleType.INUSE_SPACE : SampleType.ALLOC_SPACE;
        long durationNanos = delta ? profile.duration().toNanos() : 0;
        PprofWriter.write(profile, new PprofOptions(type, durationNanos, !delta), out);
      }
    }
    return out.toByteArray();
  }
}
