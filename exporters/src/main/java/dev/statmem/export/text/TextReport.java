package dev.statmem.export.text;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Usage;
import dev.statmem.Verdict;
import dev.statmem.export.common.PerEntry;
import dev.statmem.export.common.Slices;
import dev.statmem.internal.model.Run;
import dev.statmem.internal.model.Units;
import dev.statmem.ledger.naming.OwnCode;
import dev.statmem.ledger.verdict.Judgement;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The report for a terminal: the verdict, totals, the top lists, and how far to trust them. */
public final class TextReport {
  private record Named(String name, Usage usage) {}

  private final Profile profile;
  private final Judgement judgement;
  private final Verdict verdict;
  private final int top;
  private final OwnCode own;
  private final SiteNames names;
  private final Sheet out;

  private TextReport(Profile profile, TextOptions options, Sheet out) {
    this.profile = profile.withOwnPackages(options.ownPackages());
    this.judgement = new Judgement(this.profile);
    this.verdict = judgement.verdict();
    this.top = options.top();
    this.own = judgement.ownCode();
    this.names = new SiteNames(own);
    this.out = out;
  }

  /** Writes the report, with a line feed after each line, and returns its verdict. */
  public static Verdict write(Profile profile, TextOptions options, Sheet out) throws IOException {
    TextReport report = new TextReport(profile, options, out);
    if (profile.peak().shown()) {
      PeakReport.write(profile, options, out);
    } else {
      report.writeReport(options.kind());
    }
    return report.verdict;
  }

  private void writeReport(@Nullable String kind) throws IOException {
    out.headline(verdict.toString());
    String prior = kind == null ? HolderTable.describePriorHeap(profile) : null;
    if (prior != null) {
      out.line(prior);
    }
    new GrowthTable(judgement, verdict, names, top).write(kind, out);
    writeTitle();
    if (kind == null) {
      ProcessTable.write(judgement, out);
    }
    UsageTables usage = new UsageTables(profile, kind);
    usage.writeTotals(out);
    usage.writeSites(names, top, out);
    usage.writeTypes(top, out);
    if (kind == null) {
      PeakReport.writeBrief(profile, names, top, out);
    }
    HolderTable.write(profile, kind, names, top, out);
    writeRegions(kind);
    if (kind == null) {
      writeUsages(
          "Measured tasks",
          "kept after",
          profile.measurements().stream()
              .map(task -> new Named(task.name(), task.usage()))
              .toList());
      writeResources();
    }
    HealthTable.write(profile.health(), profile.health().watch(), top, out);
  }

  private void writeTitle() throws IOException {
    Run run = profile.run();
    out.gap();
    out.line(
        "Statmem profile of "
            + Figures.duration(profile.duration())
            + ", up to "
            + profile.time().truncatedTo(ChronoUnit.SECONDS)
            + (run.fromNanos() > 0 ? ". Live figures are changes over that time." : ""));
    String guess = own.describeGuess();
    if (guess != null) {
      out.line(guess + " own= or --own replaces the guess.");
    }
  }

  private void writeRegions(@Nullable String kind) throws IOException {
    List<Named> regions =
        Slices.byRegion(profile).entrySet().stream()
            .map(
                region ->
                    new Named(
                        region.getKey(),
                        kind == null ? region.getValue().heap() : region.getValue().resource(kind)))
            .filter(
                region ->
                    region.usage.allocatedBytes().sampleCount()
                            + region.usage.liveBytes().sampleCount()
                        > 0)
            .toList();
    writeUsages("Regions, each with those nested in it", "live", regions);
    Table table = new Table("Allocated by one entry of a region", "rlrl");
    table.head("bytes", "", "entries", "name");
    List<Named> counted =
        byAllocatedBytes(regions).stream()
            .filter(region -> profile.regionEntries(region.name) > 0)
            .toList();
    for (Named region : counted.subList(0, Math.min(top, counted.size()))) {
      long entries = profile.regionEntries(region.name);
      Estimate bytes = PerEntry.of(region.usage.allocatedBytes(), entries);
      table.row(
          Units.bytes(bytes.value()),
          Figures.bytesMargin(bytes),
          Figures.count((double) entries),
          region.name);
    }
    table.leftOut(counted.size() - top, "");
    if (!counted.isEmpty()) {
      table.writeTo(out);
    }
  }

  private void writeResources() throws IOException {
    Map<String, Profile> kinds = Slices.byKind(profile);
    List<Named> ranked =
        byAllocatedBytes(
            kinds.entrySet().stream()
                .map(kind -> new Named(kind.getKey(), kind.getValue().resource(kind.getKey())))
                .toList());
    if (ranked.size() > top) {
      writeUsages("Resource kinds", "live", ranked);
    }
    for (Named kind : ranked.subList(0, Math.min(top, ranked.size()))) {
      UsageTables usage = new UsageTables(profile, kind.name);
      usage.writeTotals(out);
      usage.writeSites(names, top, out);
      HolderTable.write(profile, kind.name, names, top, out);
    }
  }

  private void writeUsages(String title, String liveHeading, List<Named> rows) throws IOException {
    if (rows.isEmpty()) {
      return;
    }
    Table table = new Table(title, "rlrll");
    table.head("allocated", "", liveHeading, "", "name");
    boolean tracking = profile.health().liveTracking();
    for (Named row : byAllocatedBytes(rows).subList(0, Math.min(top, rows.size()))) {
      Estimate allocated = row.usage.allocatedBytes();
      Estimate live = row.usage.liveBytes();
      table.row(
          Units.bytes(allocated.value()),
          Figures.bytesMargin(allocated),
          tracking ? Units.bytes(live.value()) : "-",
          tracking ? Figures.bytesMargin(live) : "",
          row.name);
    }
    table.leftOut(rows.size() - top, "");
    table.writeTo(out);
  }

  private static List<Named> byAllocatedBytes(List<Named> rows) {
    return rows.stream()
        .sorted(Comparator.comparingDouble(row -> -Math.abs(row.usage.allocatedBytes().value())))
        .toList();
  }
}
