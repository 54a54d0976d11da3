package dev.statmem.export.text;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.internal.model.Units;
import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.ledger.naming.Remarks;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The totals, top sites and top types of the heap or of one resource kind. */
final class UsageTables {
  /** Which half of a usage a list is about. */
  private enum Side {
    ALLOCATED,
    LIVE;

    Estimate bytes(Usage usage) {
      return this == LIVE ? usage.liveBytes() : usage.allocatedBytes();
    }

    Estimate objects(Usage usage) {
      return this == LIVE ? usage.liveObjects() : usage.allocatedObjects();
    }
  }

  private record Ranked(SiteGroup group, double bytes) {}

  private final Profile profile;
  private final @Nullable String kind;
  private final Usage total;
  private final boolean liveTracking;

  UsageTables(Profile profile, @Nullable String kind) {
    this.profile = profile;
    this.kind = kind;
    this.total = kind == null ? profile.heap() : profile.resource(kind);
    this.liveTracking = profile.health().liveTracking();
  }

  void writeTotals(Sheet out) throws IOException {
    Table table =
        new Table(
            kind == null ? "Heap" : "Resource " + kind + " (virtual sizes, not heap bytes)",
            "lrlrll");
    String unit =
        switch (kind == null ? "" : kind) {
          case "" -> "objects";
          case OffHeap.CLASS -> "classes";
          case OffHeap.THREAD -> "threads";
          default -> "resources";
        };
    totalRow(table, "allocated", Side.ALLOCATED, unit);
    if (liveTracking) {
      boolean backed = kind != null || profile.health().liveBackedByCollection();
      totalRow(table, "live", Side.LIVE, backed ? unit : unit + ", with garbage not yet collected");
      if (profile.health().survivalKnown()) {
        churnRow(table, "short-lived", total.shortLivedBytes(), "gone by their first collection");
        churnRow(table, "survived", total.survivedBytes(), "outlived a collection");
      } else {
        table.remark("This collector doesn't tell what outlives its first collection.");
      }
    } else {
      table.remark("Live tracking was off, so there are no live figures.");
    }
    String remark = kind == null ? null : OffHeap.remark(kind);
    if (remark != null) {
      table.remark(remark);
    }
    table.writeTo(out);
  }

  private void totalRow(Table table, String label, Side side, String unit) {
    Estimate bytes = side.bytes(total);
    Estimate objects = side.objects(total);
    table.row(
        label,
        Units.bytes(bytes.value()),
        Figures.bytesMargin(bytes),
        Figures.count(objects.value()),
        Figures.countMargin(objects),
        unit);
  }

  private static void churnRow(Table table, String label, Estimate bytes, String meaning) {
    table.row(label, Units.bytes(bytes.value()), Figures.bytesMargin(bytes), "", "", meaning);
  }

  void writeSites(SiteNames names, int top, Sheet out) throws IOException {
    writeSites(sides(), names, top, out);
  }

  void writeLiveSites(SiteNames names, int top, Sheet out) throws IOException {
    writeSites(List.of(Side.LIVE), names, top, out);
  }

  private void writeSites(List<Side> sides, SiteNames names, int top, Sheet out)
      throws IOException {
    // A pool's chunks get rows of their own, since the line that took them is not to blame.
    List<SiteGroup> sites =
        SiteGroup.of(profile, kind, site -> names.name(site) + Remarks.aside(profile, site));
    for (Side side : sides) {
      writeTop("site", sites, side, top, group -> group.name() + mainType(group, side), out);
    }
  }

  void writeTypes(int top, Sheet out) throws IOException {
    List<SiteGroup> types = SiteGroup.of(profile, kind, Site::type);
    for (Side side : sides()) {
      writeTop("type", types, side, top, SiteGroup::name, out);
    }
  }

  void writeLiveTypes(int top, Sheet out) throws IOException {
    writeTop("type", SiteGroup.of(profile, kind, Site::type), Side.LIVE, top, SiteGroup::name, out);
  }

  private List<Side> sides() {
    return liveTracking ? List.of(Side.values()) : List.of(Side.ALLOCATED);
  }

  private void writeTop(
      String noun,
      List<SiteGroup> groups,
      Side side,
      int top,
      Function<SiteGroup, String> label,
      Sheet out)
      throws IOException {
    List<Ranked> ranked = rank(groups, side);
    if (ranked.isEmpty()) {
      return;
    }
    String measure = side == Side.LIVE ? "live" : "allocated";
    Table table =
        new Table(
            "Top "
                + noun
                + "s "
                + (kind == null ? "" : "of " + kind + " ")
                + (profile.peak().shown() ? "at the peak" : "by " + measure + " bytes"),
            "rlrrrl");
    table.head("bytes", "", "share", kind == null ? "objects" : "count", "survived", noun);
    // In a difference the rows have both signs, and a share of their net sum would mean nothing.
    double allBytes = ranked.stream().mapToDouble(row -> Math.abs(row.bytes)).sum();
    int shown = Math.min(top, ranked.size());
    for (Ranked row : ranked.subList(0, shown)) {
      Usage usage = row.group.usage();
      table.row(
          Units.bytes(row.bytes),
          Figures.bytesMargin(side.bytes(usage)),
          Figures.percent(Math.abs(row.bytes) / allBytes),
          Figures.count(side.objects(usage).value()),
          survivedShare(usage),
          label.apply(row.group));
    }
    double restBytes = ranked.stream().skip(shown).mapToDouble(Ranked::bytes).sum();
    table.leftOut(ranked.size() - shown, ", with " + Units.bytes(restBytes));
    table.writeTo(out);
  }

  private static List<Ranked> rank(List<SiteGroup> groups, Side side) {
    return groups.stream()
        .map(group -> new Ranked(group, side.bytes(group.usage()).value()))
        .filter(row -> row.bytes != 0)
        .sorted(Comparator.comparingDouble(row -> -Math.abs(row.bytes)))
        .toList();
  }

  /** Of the bytes that have met a collection, returns the share that outlived it. */
  private static String survivedShare(Usage usage) {
    double survived = usage.survivedBytes().value();
    double shortLived = usage.shortLivedBytes().value();
    boolean known = survived >= 0 && shortLived >= 0 && survived + shortLived > 0;
    return known ? Math.round(100 * survived / (survived + shortLived)) + "%" : "-";
  }

  private static String mainType(SiteGroup group, Side side) {
    Map<String, Double> bytesByType = new HashMap<>();
    for (Site site : group.sites()) {
      bytesByType.merge(site.type(), Math.abs(side.bytes(site.usage()).value()), Double::sum);
    }
    bytesByType.values().removeIf(bytes -> bytes == 0);
    int others = bytesByType.size() - 1;
    return bytesByType.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .filter(type -> !type.equals(group.name()))
        .map(type -> "  " + type + (others > 0 ? " and " + others + " more" : ""))
        .orElse("");
  }
}
