package dev.statmem.export.json;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Verdict;
import dev.statmem.ledger.verdict.Forecast;
import dev.statmem.ledger.verdict.Growth;
import dev.statmem.ledger.verdict.Judgement;
import dev.statmem.ledger.verdict.ProcessParts;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;

/** The {@code verdict}. It is never read back, since the history gives it again. */
final class VerdictJson {
  private VerdictJson() {}

  static void write(Output out, Profile profile, Judgement judgement) throws IOException {
    Verdict verdict = judgement.verdict();
    out.string("kind", verdict.kind().name());
    out.string("text", verdict.toString());
    out.string("unit", verdict.unit().name());
    writeGrowth(out, verdict.growth());
    writeDuration(out, "evidenceAgeNanos", verdict.evidenceAge());
    writeDuration(out, "untilHeapIsFullNanos", verdict.timeUntilHeapIsFull());
    if (verdict.unexplainedBytesPerMinute().isPresent()) {
      out.number("unexplainedBytesPerMinute", verdict.unexplainedBytesPerMinute().getAsDouble());
    }
    Forecast forecast = judgement.forecast();
    if (forecast != null) {
      out.object(
          "firstLimit",
          () -> {
            out.string("name", forecast.limit().name());
            out.integer("bytes", forecast.limitBytes());
            out.integer("untilNanos", (long) (1e9 * forecast.seconds()));
          });
    }
    writeLines(out, judgement);
    out.objects(
        "growingSites",
        verdict.growingSites(),
        site -> {
          out.integer("id", site.id());
          writeGrowth(out, verdict.growth(site));
        });
    writeParts(out, "regions", profile.regions(), verdict.growingRegions(), verdict::regionGrowth);
    writeParts(
        out,
        "resources",
        Stream.concat(profile.resourceKinds().stream(), verdict.growingResourceKinds().stream())
            .distinct()
            .toList(),
        verdict.growingResourceKinds(),
        verdict::resourceGrowth);
  }

  static void writeProcess(Output out, ProcessParts process) throws IOException {
    out.integer("residentBytes", process.totalBytes());
    out.integer("limitBytes", process.limitBytes());
    out.objects(
        "parts",
        process.parts(),
        part -> {
          out.string("name", part.name());
          out.integer("bytes", Math.round(part.bytes()));
          out.string("detail", part.detail());
          out.flag("growing", part.grows());
        });
  }

  private static void writeDuration(Output out, String key, Optional<Duration> duration)
      throws IOException {
    if (duration.isPresent()) {
      out.integer(key, TimeUnit.NANOSECONDS.convert(duration.get()));
    }
  }

  private static void writeLines(Output out, Judgement judgement) throws IOException {
    if (judgement.growth() == null) {
      out.flag("suspectsMayBeGarbage", judgement.suspectsMayBeGarbage());
      out.objects(
          "suspects",
          judgement.suspects(),
          suspect -> {
            out.array("siteIds", suspect.sites(), site -> out.integer(site.id()));
            out.number("promotedBytes", suspect.risenBytes());
          });
    } else {
      out.objects(
          "growingLines",
          judgement.growing(Growth.Family.LINE),
          line -> {
            out.string("frame", String.valueOf(line.line()));
            out.array("siteIds", line.sites(), site -> out.integer(site.id()));
            out.estimate("growthBytes", line.pace());
          });
    }
  }

  private static void writeParts(
      Output out,
      String key,
      List<String> names,
      List<String> growingNames,
      Function<String, Optional<Estimate>> growth)
      throws IOException {
    Set<String> growing = Set.copyOf(growingNames);
    out.objects(
        key,
        names,
        name -> {
          out.string("name", name);
          out.flag("growing", growing.contains(name));
          writeGrowth(out, growth.apply(name));
        });
  }

  private static void writeGrowth(Output out, Optional<Estimate> growth) throws IOException {
    if (growth.isPresent()) {
      out.estimate("growthBytes", growth.get());
    }
  }
}
