package dev.statmem.export.json;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.statmem.Measurement;
import dev.statmem.Profile;
import dev.statmem.export.common.PerEntry;
import dev.statmem.export.common.Slices;
import dev.statmem.internal.model.Run;
import dev.statmem.internal.model.SiteFilter;
import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.ledger.naming.OwnCode;
import dev.statmem.ledger.verdict.Judgement;
import dev.statmem.ledger.verdict.ProcessParts;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.TreeMap;

/** Streams a profile as JSON. */
public final class JsonWriter {
  private final Profile profile;
  private final Output out;

  private JsonWriter(Profile profile, Output out) {
    this.profile = profile;
    this.out = out;
  }

  /** Writes the profile in UTF-8. The stream stays open. */
  public static void write(Profile profile, OutputStream stream) throws IOException {
    write(profile, stream, JsonFormat.MAX_BYTES);
  }

  static void write(Profile profile, OutputStream stream, long maxBytes) throws IOException {
    try (JsonGenerator json = JsonFormat.FACTORY.createGenerator(new Capped(stream, maxBytes))) {
      Output out = new Output(json);
      out.object(new JsonWriter(profile, out)::writeProfile);
      json.writeRaw('\n');
    }
  }

  private void writeProfile() throws IOException {
    out.string("format", JsonFormat.NAME);
    out.integer("version", JsonFormat.VERSION);
    out.object("run", this::writeRun);
    if (!profile.view().equals(SiteFilter.NONE)) {
      out.object("filter", this::writeFilter);
    }
    Judgement judgement = new Judgement(profile);
    out.object("verdict", () -> VerdictJson.write(out, profile, judgement));
    ProcessParts process = ProcessParts.of(judgement);
    if (process != null) {
      out.object("process", () -> VerdictJson.writeProcess(out, process));
    }
    OwnCode own = judgement.ownCode();
    out.object(
        "ownCode",
        () -> {
          out.strings("packages", own.packages());
          out.flag("guessed", own.isGuessed());
        });
    out.object("totals", this::writeTotals);
    AgeJson.writePeak(out, profile);
    AgeJson.writeRankings(out, profile, own);
    out.object(
        "health", () -> HealthJson.write(out, profile.health(), profile.health().coverage()));
    out.number("resolutionBytes", profile.resolutionBytes());
    out.objects(
        "lost",
        new TreeMap<>(profile.lost()).entrySet(),
        lost -> {
          out.string("resourceKind", lost.getKey().equals(Profile.HEAP) ? null : lost.getKey());
          UsageJson.writeTally(out, "allocated", lost.getValue());
        });
    Iterator<Measurement> estimates = profile.measurements().iterator();
    out.objects(
        "measurements", profile.measurements(), task -> writeMeasurement(task, estimates.next()));
    out.objects(
        "heaviestEntries", profile.heaviest(), entry -> EntryJson.write(out, profile, entry));
    TimelineJson.writeTimeline(out, profile.timeline());
    out.object("history", () -> TimelineJson.writeHistory(out, profile.history()));
    SiteJson.writeHolderGroups(out, profile);
    SiteJson.writeAll(out, profile, own);
  }

  private void writeRun() throws IOException {
    Run run = profile.run();
    out.string("id", run.id());
    out.integer("startEpochMillis", run.startEpochMillis());
    out.integer("fromNanos", run.fromNanos());
    out.integer("timeNanos", run.timeNanos());
    out.flag("derived", run.derived());
  }

  private void writeFilter() throws IOException {
    out.strings("regions", profile.view().regions());
    out.flag("bySite", profile.view().bySite());
    out.integer("allSites", profile.view().allSites());
  }

  private void writeTotals() throws IOException {
    writeTotalsOf(profile);
    out.objects(
        "regions",
        Slices.byRegion(profile).entrySet(),
        region -> {
          out.string("name", region.getKey());
          long entries = profile.regionEntries(region.getKey());
          if (entries > 0) {
            out.integer("entries", entries);
            out.estimate(
                "bytesPerEntry", PerEntry.of(region.getValue().heap().allocatedBytes(), entries));
          }
          writeTotalsOf(region.getValue());
        });
  }

  private void writeTotalsOf(Profile view) throws IOException {
    out.object("heap", () -> UsageJson.writeEstimates(view.heap(), out::estimate));
    out.objects(
        "resources",
        Slices.byKind(view).entrySet(),
        kind -> {
          out.string("kind", kind.getKey());
          out.string("remark", OffHeap.remark(kind.getKey()));
          UsageJson.writeEstimates(kind.getValue().resource(kind.getKey()), out::estimate);
        });
  }

  private void writeMeasurement(Measurement task, Measurement estimates) throws IOException {
    out.string("name", task.name());
    out.integer("timeNanos", task.timeNanos());
    out.number("resolutionBytes", task.resolutionBytes());
    UsageJson.writeEstimates(estimates.usage(), out::estimate);
    UsageJson.writeSums(out, task.usage());
  }

  /** Fails the write of a file that the reader would refuse. */
  private static final class Capped extends FilterOutputStream {
    private final long maxBytes;
    private long writtenBytes;

    Capped(OutputStream out, long maxBytes) {
      super(out);
      this.maxBytes = maxBytes;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      writtenBytes += length;
      if (writtenBytes > maxBytes) {
        throw new IOException(
            "the profile is over the limit of "
                + maxBytes
                + " bytes of JSON; filter it, or write pprof");
      }
      out.write(bytes, offset, length);
    }
  }
}
