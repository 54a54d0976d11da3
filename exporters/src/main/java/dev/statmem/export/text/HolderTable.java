package dev.statmem.export.text;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.export.common.Names;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.Cut;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Units;
import dev.statmem.ledger.naming.HolderGroup;
import dev.statmem.ledger.naming.OffHeap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What holds the live bytes. It tells each path and each cut once in a report. */
final class HolderTable {
  private static final int MAX_PARTS = 3;
  private static final double SHARED_SHARE = 0.01;
  private static final double GROWN = 1.2;
  private static final String ARROW = " -> ";

  private final Profile profile;
  private final SiteNames names;
  private final Set<String> toldPaths = new HashSet<>();
  private final Set<Cut> toldCuts = new HashSet<>();

  HolderTable(Profile profile, SiteNames names) {
    this.profile = profile;
    this.names = names;
  }

  /**
   * Adds who holds a leak and what to do about it.
   *
   * @param letGo whether the leak is gone, so that only a search from before that knows its holder
   */
  void answer(List<Site> sites, boolean letGo, Sheet sheet) {
    List<Site> searched =
        sites.stream().filter(site -> !letGo || heldMoreThanIsLeft(site)).toList();
    HolderGroup group =
        HolderGroup.of(searched).stream()
            .max(Comparator.comparingDouble(HolderGroup::bytes))
            .orElse(null);
    String kind = sites.get(0).resourceKind();
    Cut cut = group == null ? null : group.cut();
    if (group != null) {
      sheet.fact("Held by", twoLines(group));
    }
    String fix;
    if (group != null && cut != null && freesMuch(cut, group) && toldCuts.add(cut)) {
      // The leak has gone on since the search.
      boolean stale = Usage.sum(sites).live().bytes() > GROWN * sum(HolderGroup.of(sites));
      fix = "Clearing " + describe(cut, stale ? " or more" : "") + ".";
    } else if (OffHeap.THREAD.equals(kind)) {
      fix = "End these threads, or share one pool or client among the callers.";
    } else if (kind != null && !kind.equals(OffHeap.CLASS)) {
      fix = "Close or release what this line takes.";
    } else if (group != null && kind != null) {
      fix = "Define these classes once and reuse them, or let go of their loaders.";
    } else if (group != null) {
      fix = "Remove what isn't needed there, or limit it. A limited cache grows only until full.";
    } else if (letGo) {
      fix = "It was gone before a search. With holders=true, the agent searches while it grows.";
    } else if (profile.health().count(Counter.HOLDERS_SEARCHED) > 0) {
      fix = "The last search found no holder for it; the last notes say why.";
    } else {
      fix = "To see who holds it, give the agent holders=true, or call snapshotWithHolders().";
    }
    sheet.fact(
        group == null && (kind == null || kind.equals(OffHeap.CLASS)) ? "Next" : "To fix",
        List.of(fix));
  }

  private static boolean heldMoreThanIsLeft(Site site) {
    return sum(HolderGroup.of(List.of(site))) > 2 * site.usage().live().bytes();
  }

  /** A cut that frees next to nothing is no advice. */
  private static boolean freesMuch(Cut cut, HolderGroup group) {
    return 10 * cut.freed().bytes() >= group.bytes();
  }

  /** Leaves out the middle of a path that is too long, and then the table has all of it. */
  private List<String> twoLines(HolderGroup group) {
    List<String> links = new ArrayList<>(List.of(group.text().split(ARROW, -1)));
    List<String> lines = fill(links);
    if (lines.size() <= 2) {
      toldPaths.add(group.kind() + group.text());
      return lines;
    }
    // The reader's own field says more than a framework's root.
    int first = Math.max(0, links.stream().map(this::isOwn).toList().indexOf(true));
    if (first > 0) {
      links.subList(0, first).clear();
      links.add(0, "...");
    }
    int gap = first > 0 ? 2 : 1;
    if (fill(links).size() > 2) {
      links.set(gap, "...");
    }
    while (fill(links).size() > 2) {
      links.remove(gap + 1);
    }
    return fill(links);
  }

  /** A link has only a class's simple name, so it is looked for among those that allocate. */
  private boolean isOwn(String link) {
    String type = "." + link.replaceFirst("^static ", "").split("[.$]", 2)[0];
    return profile.sites().stream()
        .map(site -> names.frame(site.stack()))
        .anyMatch(
            frame ->
                frame != null && names.isOwn(frame) && ("." + frame.className()).endsWith(type));
  }

  private static List<String> fill(List<String> links) {
    List<String> lines = new ArrayList<>();
    for (String link : links) {
      String text = Names.fit(link, Terminal.FACT_COLUMNS - 2 * ARROW.length());
      int last = lines.size() - 1;
      if (last >= 0 && (lines.get(last) + ARROW + text).length() <= Terminal.FACT_COLUMNS) {
        lines.set(last, lines.get(last) + ARROW + text);
      } else {
        lines.add(last < 0 ? text : " " + ARROW + text);
      }
    }
    return lines;
  }

  void write(@Nullable String kind, int top, Sheet sheet) {
    List<Site> sites = profile.sitesOf(kind);
    List<HolderGroup> all = HolderGroup.of(sites);
    List<HolderGroup> groups =
        all.stream().filter(group -> !toldPaths.contains(kind + group.text())).toList();
    if (all.isEmpty()) {
      return;
    }
    Doubt doubt = profile.doubt(kind, List.of());
    Table table =
        new Table(
                "Who holds "
                    + (groups.size() < all.size() ? "the rest" : kind == null ? "it" : "what stays")
                    + (kind == null ? "" : " of " + kind)
                    + ", by one path each",
                "rll")
            .shownBy("view=holders" + UsageTables.scopeOf(kind));
    int shown = Math.min(top, groups.size());
    for (HolderGroup group : groups.subList(0, shown)) {
      Estimate bytes = group.asHolder(doubt).liveBytes();
      table.row(Units.bytes(bytes.value()), Figures.bytesMargin(bytes), "held by " + group.text());
      Cut cut = group.cut();
      if (cut != null && toldCuts.add(cut)) {
        table.detail("clearing " + describe(cut, ""));
      }
      addParts(table, group);
    }
    double unexplainedBytes = Usage.sum(sites).live().bytes() - sum(all);
    if (unexplainedBytes >= 1 && !profile.run().derived()) {
      table.row(Units.bytes(unexplainedBytes), "", "with no path; the notes say why");
    }
    List<HolderGroup> rest = groups.subList(shown, groups.size());
    table.leftOut(rest.size(), ", with " + Units.bytes(sum(rest)));
    sheet.add(table);
    writeShared(all, top, table.link(), sheet);
  }

  private static String describe(Cut cut, String afterBytes) {
    Estimate freed = cut.freedBytes();
    return cut.link()
        + " frees "
        + Figures.bytes(freed)
        + afterBytes
        + (cut.loaders() == 0
            ? ""
            : ", with " + cut.loaders() + (cut.loaders() == 1 ? " class loader" : " class loaders"))
        + (cut.sharesMuch() ? "; " + Units.bytes(cut.shared().bytes()) + " more are shared" : "");
  }

  /** Describes the heap that is older than sampling, if that is most of it. */
  List<String> describePriorHeap() {
    List<Site> prior = profile.rows().stream().filter(Site::allocatedBeforeSampling).toList();
    double bytes = Usage.sum(prior).live().bytes();
    List<HolderGroup> groups = HolderGroup.of(prior);
    if (groups.isEmpty() || 2 * bytes < profile.heap().live().bytes()) {
      return List.of();
    }
    HolderGroup largest =
        groups.stream().max(Comparator.comparingDouble(HolderGroup::bytes)).orElseThrow();
    return List.of(
        Units.bytes(bytes) + " were there before sampling began, and have no part in the verdict.",
        Units.bytes(largest.bytes()) + " of them are held by " + largest.text());
  }

  private static void writeShared(List<HolderGroup> groups, int top, String link, Sheet sheet) {
    Table table =
        new Table("Shared bytes, which stay until all their holders let go", "rll").shownBy(link);
    groups.stream()
        .map(HolderGroup::cut)
        .filter(Objects::nonNull)
        .distinct()
        .filter(cut -> cut.sharesMuch() && cut.shared().bytes() >= SHARED_SHARE * sum(groups))
        .sorted(Comparator.comparingDouble(cut -> -cut.shared().bytes()))
        .limit(top)
        .forEach(
            cut -> {
              Estimate bytes = cut.sharedBytes();
              table.row(
                  Units.bytes(bytes.value()),
                  Figures.bytesMargin(bytes),
                  "shared by " + cut.link());
              (cut.sharers().isEmpty() ? List.of("many others") : cut.sharers())
                  .forEach(other -> table.detail("and " + other));
            });
    sheet.add(table);
  }

  private static double sum(List<HolderGroup> groups) {
    return groups.stream().mapToDouble(HolderGroup::bytes).sum();
  }

  private void addParts(Table table, HolderGroup group) {
    Map<String, Double> parts = new LinkedHashMap<>();
    for (HolderGroup.Part part : group.parts()) {
      Site site = part.site();
      List<String> path = part.holder().path();
      List<String> rest = path.subList(group.path().size(), path.size());
      String name = (site.allocatedBeforeSampling() ? site.type() + " " : "") + names.name(site);
      String through = rest.isEmpty() ? "" : ", through " + String.join(ARROW, rest);
      parts.merge(name + through, part.holder().live().bytes(), Double::sum);
    }
    parts.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .limit(MAX_PARTS)
        .forEach(
            part ->
                table.detail(
                    (parts.size() > 1 ? Units.bytes(part.getValue()) + " " : "")
                        + "from "
                        + part.getKey()));
    if (parts.size() > MAX_PARTS) {
      table.detail("and " + (parts.size() - MAX_PARTS) + " more");
    }
  }
}
