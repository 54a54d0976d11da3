package dev.statmem.export.text;

import dev.statmem.Estimate;
import dev.statmem.Measurement;
import dev.statmem.Profile;
import dev.statmem.RegionEntry;
import dev.statmem.Usage;
import dev.statmem.export.common.Names;
import dev.statmem.export.common.PerEntry;
import dev.statmem.export.common.Slices;
import dev.statmem.internal.model.HeavyEntry;
import dev.statmem.internal.model.Units;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Regions, their heaviest entries, and measured tasks. */
final class RegionTables {
  /** How many of each region's entries are shown where there are several regions. */
  private static final int ENTRIES_OF_EACH = 3;

  private final Profile profile;
  private final SiteNames names;
  private final int top;
  private final boolean tracking;

  RegionTables(Profile profile, SiteNames names, int top) {
    this.profile = profile;
    this.names = names;
    this.top = top;
    tracking = profile.health().liveTracking();
  }

  void write(@Nullable String kind, Sheet sheet) {
    List<SiteGroup> all = new ArrayList<>();
    Slices.byRegion(profile)
        .forEach(
            (name, part) ->
                all.add(
                    new SiteGroup(
                        name, List.of(), kind == null ? part.heap() : part.resource(kind))));
    List<SiteGroup> regions =
        all.stream()
            .filter(region -> region.usage().hasSamples())
            .sorted(
                Comparator.comparingDouble(
                    region -> -Math.abs(region.bytes(Usage::allocatedBytes))))
            .toList();
    Table table = new Table("Regions, each with those nested in it", "rlrlrlrl");
    table.head("allocated", "", "live", "", "per entry", "", "entries", "name");
    for (SiteGroup region : regions.subList(0, Math.min(top, regions.size()))) {
      long entries = profile.regionEntries(region.name());
      Estimate each = PerEntry.of(region.usage().allocatedBytes(), Math.max(1, entries));
      UsageTables.row(
          table,
          region.usage(),
          tracking,
          entries > 0 ? Units.bytes(each.value()) : "-",
          entries > 0 ? Figures.bytesMargin(each) : "",
          entries > 0 ? Figures.count((double) entries) : "-",
          region.name());
      Long outsideBytes = profile.health().unfollowedBytes().get(region.name());
      if (outsideBytes != null && kind == null) {
        table.detail(
            "other threads: up to " + Units.bytes(outsideBytes.doubleValue()) + " meanwhile");
      }
    }
    table.leftOut(regions.size() - top, "");
    sheet.add(regions.isEmpty() ? table : table.shownBy(link("flame", regions.get(0).name())));
    if (kind == null) {
      writeHeaviest(regions, sheet);
      writeTasks(sheet);
    }
  }

  private static String link(String view, String region) {
    return "view=" + view + "&scope=region:" + URLEncoder.encode(region, StandardCharsets.UTF_8);
  }

  /** An entry stands out if it is surely heavier than its region's mean. */
  private void writeHeaviest(List<SiteGroup> regions, Sheet sheet) {
    boolean alone = profile.heaviest().stream().map(HeavyEntry::region).distinct().count() == 1;
    List<Map.Entry<String, RegionEntry>> heavy = new ArrayList<>();
    for (SiteGroup region : regions) {
      double meanBytes = region.usage().allocated().bytes() / profile.regionEntries(region.name());
      profile.heaviestEntries(region.name()).stream()
          .filter(entry -> entry.allocatedBytes().low() > meanBytes)
          .limit(alone ? top : ENTRIES_OF_EACH)
          .forEach(entry -> heavy.add(Map.entry(region.name(), entry)));
    }
    heavy.sort(Comparator.comparingDouble(entry -> -entry.getValue().allocatedBytes().value()));
    Table table = new Table("Entries that are much heavier than their region's mean", "rlrll");
    table.head("allocated", "", "took", "began", "region and label");
    for (Map.Entry<String, RegionEntry> named : heavy.subList(0, Math.min(top, heavy.size()))) {
      RegionEntry entry = named.getValue();
      table.row(
          Units.bytes(entry.allocatedBytes().value()),
          Figures.bytesMargin(entry.allocatedBytes()),
          Figures.duration(entry.duration()),
          entry.start().truncatedTo(ChronoUnit.SECONDS).toString(),
          named.getKey() + (entry.label() == null ? "" : "  " + entry.label()));
      Insides.largest(entry.sites(), names::name, site -> site.usage().allocated().bytes()).stream()
          .limit(2)
          .forEach(
              line ->
                  table.detail(
                      Units.bytes(line.getValue())
                          + " at "
                          + Names.fit(line.getKey(), UsageTables.NAME_COLUMNS)));
    }
    table.leftOut(heavy.size() - top, "");
    sheet.add(heavy.isEmpty() ? table : table.shownBy(link("entries", heavy.get(0).getKey())));
  }

  private void writeTasks(Sheet sheet) {
    List<Measurement> tasks =
        profile.measurements().stream()
            .sorted(Comparator.comparingDouble(task -> -task.usage().allocated().bytes()))
            .toList();
    Table table = new Table("Measured tasks", "rlrll");
    table.head("allocated", "", "kept after", "", "name");
    tasks.stream()
        .limit(top)
        .forEach(task -> UsageTables.row(table, task.usage(), tracking, task.name()));
    table.leftOut(tasks.size() - top, "");
    sheet.add(tasks.isEmpty() ? table : table.shownBy(link("runs", tasks.get(0).name())));
  }
}
