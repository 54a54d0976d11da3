package dev.statmem.export.text;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Usage;
import dev.statmem.export.common.PeakSight;
import dev.statmem.export.common.Slices;
import dev.statmem.internal.model.Units;
import dev.statmem.ledger.naming.OwnCode;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** What the heap held at its highest. */
final class PeakReport {
  private static final int LINES_IN_BRIEF = 5;

  private PeakReport() {}

  /** Writes the part that every report of one run has. */
  static void writeBrief(Profile profile, SiteNames names, int top, Sheet out) throws IOException {
    if (profile.peak().isKnown()) {
      Profile peak = profile.filter(site -> site.peak().samples() > 0).atPeak();
      out.title("The heap's peak was " + Figures.bytes(PeakSight.heapBytes(profile)));
      out.line(PeakSight.describe(profile));
      new UsageTables(peak, null).writeLiveSites(names, Math.min(top, LINES_IN_BRIEF), out);
    } else if (!profile.run().derived() && profile.health().liveTracking()) {
      out.title("The heap's peak is not known");
      out.line(PeakSight.describe(profile));
    }
  }

  /** Writes a whole report of a profile from {@link Profile#atPeak}. */
  static void write(Profile peak, TextOptions options, Sheet out) throws IOException {
    String kind = options.kind();
    Usage total = kind == null ? peak.heap() : peak.resource(kind);
    out.headline(
        "PEAK: "
            + Figures.bytes(total.liveBytes())
            + (kind == null ? "" : " of " + kind)
            + (peak.view().leavesOut() ? " of this view" : "")
            + " was live at the heap's highest point. "
            + PeakSight.describe(peak));
    SiteNames names = new SiteNames(OwnCode.of(peak.withOwnPackages(options.ownPackages())));
    UsageTables usage = new UsageTables(peak, kind);
    usage.writeLiveSites(names, options.top(), out);
    usage.writeLiveTypes(options.top(), out);
    if (kind == null) {
      writeParts(
          "Regions at the peak",
          Slices.byRegion(peak),
          (name, part) -> part.heap(),
          options.top(),
          out);
      writeParts(
          "Resources at that moment",
          Slices.byKind(peak),
          (name, part) -> part.resource(name),
          options.top(),
          out);
    }
    HealthTable.write(peak.health(), peak.health().watch(), options.top(), out);
  }

  private static void writeParts(
      String title,
      Map<String, Profile> parts,
      BiFunction<String, Profile, Usage> usage,
      int top,
      Sheet out)
      throws IOException {
    List<Map.Entry<String, Estimate>> rows =
        parts.entrySet().stream()
            .map(
                part ->
                    Map.entry(
                        part.getKey(), usage.apply(part.getKey(), part.getValue()).liveBytes()))
            .filter(row -> row.getValue().value() > 0)
            .sorted(Comparator.comparingDouble(row -> -row.getValue().value()))
            .toList();
    Table table = new Table(title, "rll");
    for (Map.Entry<String, Estimate> row : rows.subList(0, Math.min(top, rows.size()))) {
      table.row(
          Units.bytes(row.getValue().value()), Figures.bytesMargin(row.getValue()), row.getKey());
    }
    table.leftOut(rows.size() - top, "");
    if (!rows.isEmpty()) {
      table.writeTo(out);
    }
  }
}
