package dev.statmem.export.text;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.export.common.Names;
import dev.statmem.internal.model.Cut;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Units;
import dev.statmem.ledger.naming.HolderGroup;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What holds the live bytes, largest first, each with the lines that allocated them. */
final class HolderTable {
  private static final int MAX_PARTS = 3;
  private static final double SHARED_SHARE = 0.01;

  private HolderTable() {}

  static void write(Profile profile, @Nullable String kind, SiteNames names, int top, Sheet out)
      throws IOException {
    List<Site> sites = profile.sitesOf(kind);
    List<HolderGroup> groups = HolderGroup.of(sites);
    if (groups.isEmpty()) {
      return;
    }
    Doubt doubt = profile.doubt(kind, List.of());
    Table table =
        new Table("Holders of live bytes (one path each; others may hold them too)", "rll");
    int shown = Math.min(top, groups.size());
    for (HolderGroup group : groups.subList(0, shown)) {
      Estimate bytes = group.asHolder(doubt).liveBytes();
      table.row(Units.bytes(bytes.value()), Figures.bytesMargin(bytes), "held by " + group.text());
      Cut cut = group.cut();
      if (cut != null) {
        table.row("", "", "  " + describe(cut));
      }
      addParts(table, group, names);
    }
    double unexplainedBytes = Usage.sum(sites).live().bytes() - sum(groups);
    if (unexplainedBytes >= 1 && !profile.run().derived()) {
      table.row(Units.bytes(unexplainedBytes), "", "with no path; see the notes below");
    }
    List<HolderGroup> rest = groups.subList(shown, groups.size());
    table.leftOut(rest.size(), ", with " + Units.bytes(sum(rest)));
    table.writeTo(out);
    writeShared(groups, top, out);
  }

  static String describe(Cut cut) {
    Estimate freed = cut.freedBytes();
    return "clearing "
        + cut.link()
        + " frees "
        + (Units.bytes(freed.value()) + " " + Figures.bytesMargin(freed)).strip()
        + (cut.loaders() == 0
            ? ""
            : ", with " + cut.loaders() + (cut.loaders() == 1 ? " class loader" : " class loaders"))
        + (cut.sharesMuch() ? "; " + Units.bytes(cut.shared().bytes()) + " more are shared" : "");
  }

  /** Returns a sentence on the heap that is older than sampling, if that is most of it. */
  static @Nullable String describePriorHeap(Profile profile) {
    List<Site> prior = profile.rows().stream().filter(Site::allocatedBeforeSampling).toList();
    double bytes = Usage.sum(prior).live().bytes();
    List<HolderGroup> groups = HolderGroup.of(prior);
    if (groups.isEmpty() || 2 * bytes < profile.heap().live().bytes()) {
      return null;
    }
    HolderGroup largest =
        groups.stream().max(Comparator.comparingDouble(HolderGroup::bytes)).orElseThrow();
    return Units.bytes(bytes)
        + " were in the heap before sampling began, and the verdict does not cover them. "
        + Units.bytes(largest.bytes())
        + " of them are held by "
        + Names.printable(largest.text())
        + ".";
  }

  private static void writeShared(List<HolderGroup> groups, int top, Sheet out) throws IOException {
    List<Cut> cuts =
        groups.stream()
            .map(HolderGroup::cut)
            .filter(Objects::nonNull)
            .filter(cut -> cut.sharesMuch() && cut.shared().bytes() >= SHARED_SHARE * sum(groups))
            .sorted(Comparator.comparingDouble(cut -> -cut.shared().bytes()))
            .limit(top)
            .toList();
    Table table = new Table("Shared bytes, which stay until all their holders let go", "rll");
    for (Cut cut : cuts) {
      Estimate bytes = cut.sharedBytes();
      table.row(Units.bytes(bytes.value()), Figures.bytesMargin(bytes), "shared by " + cut.link());
      for (String other : cut.sharers().isEmpty() ? List.of("many others") : cut.sharers()) {
        table.row("", "", "  and " + other);
      }
    }
    if (!cuts.isEmpty()) {
      table.writeTo(out);
    }
  }

  private static String name(Site site, SiteNames names) {
    return (site.allocatedBeforeSampling() ? site.type() + " " : "") + names.name(site);
  }

  private static double sum(List<HolderGroup> groups) {
    return groups.stream().mapToDouble(HolderGroup::bytes).sum();
  }

  private static void addParts(Table table, HolderGroup group, SiteNames names) {
    Map<String, Double> parts = new LinkedHashMap<>();
    for (HolderGroup.Part part : group.parts()) {
      List<String> path = part.holder().path();
      List<String> rest = path.subList(group.path().size(), path.size());
      String through = rest.isEmpty() ? "" : ", through " + String.join(" -> ", rest);
      parts.merge(name(part.site(), names) + through, part.holder().live().bytes(), Double::sum);
    }
    parts.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .limit(MAX_PARTS)
        .forEach(
            part ->
                table.row("", "", "  " + Units.bytes(part.getValue()) + " from " + part.getKey()));
    if (parts.size() > MAX_PARTS) {
      table.row("", "", "  and " + (parts.size() - MAX_PARTS) + " more");
    }
  }
}
