package dev.statmem.export.text;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Usage;
import dev.statmem.export.common.PeakSight;
import dev.statmem.export.common.Slices;
import dev.statmem.internal.model.Units;
import dev.statmem.ledger.naming.OwnCode;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** What the heap held at its highest. */
final class PeakReport {
  private static final int LINES_IN_BRIEF = 5;

  private PeakReport() {}

  /** A peak within this of what stays is the same list again. */
  private static final double NOTABLE = 1.1;

  /** Adds the part that every report of one run has. */
  static void writeBrief(Profile profile, SiteNames names, int top, Sheet out) {
    if (profile.peak().isKnown()) {
      Estimate bytes = PeakSight.heapBytes(profile);
      String title = "The heap's peak was " + Figures.bytes(bytes);
      Profile peak = profile.filter(site -> site.peak().samples() > 0).atPeak();
      double stillBytes =
          profile.sitesOf(null).stream()
              .mapToDouble(site -> Math.min(site.peak().bytes(), site.usage().live().bytes()))
              .sum();
      boolean stays = bytes.value() <= NOTABLE * stillBytes;
      Table table =
          stays
              ? new Table(title + (stillBytes > 0 ? ", from the lines that stay" : ""), "l")
              : new UsageTables(peak, null, names, Math.min(top, LINES_IN_BRIEF)).live(title);
      table.remark(PeakSight.describe(profile));
      out.add(table.shownBy("view=peak"));
    } else if (!profile.run().derived() && profile.health().liveTracking()) {
      Table table = new Table("The heap's peak is not known", "l");
      table.remark(PeakSight.describe(profile));
      out.add(table);
    }
  }

  /** Returns a whole report of a profile from {@link Profile#atPeak}. */
  static Sheet of(Profile peak, TextOptions options) {
    String kind = options.kind();
    Usage total = kind == null ? peak.heap() : peak.resource(kind);
    Sheet out =
        new Sheet(
            "PEAK",
            Figures.bytes(total.liveBytes())
                + (kind == null ? "" : " of " + kind)
                + (peak.view().leavesOut() ? " of this view" : "")
                + " was live at the heap's highest point.");
    out.fact("When", List.of(PeakSight.describe(peak)));
    OwnCode own = OwnCode.of(peak);
    UsageTables usage = new UsageTables(peak, kind, new SiteNames(own), options.top());
    out.add(usage.live("Lines at the peak").shownBy("view=peak"));
    out.add(usage.types());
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
    out.add(HealthTable.of(peak, own, options.top()));
    return out;
  }

  private static void writeParts(
      String title,
      Map<String, Profile> parts,
      BiFunction<String, Profile, Usage> usage,
      int top,
      Sheet out) {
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
    out.add(table.shownBy("view=peak"));
  }
}
