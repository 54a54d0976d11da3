package dev.statmem.export.text;

import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.Holder;
import dev.statmem.Site;
import dev.statmem.Verdict;
import dev.statmem.internal.model.Units;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What grows: sites with their callers and holders, then regions and resource kinds. */
final class GrowthTable {
  private static final int MAX_CALLERS = 2;
  private static final int MAX_HOLDERS = 3;

  private final Verdict verdict;
  private final SiteNames names;
  private final int top;

  GrowthTable(Verdict verdict, SiteNames names, int top) {
    this.verdict = verdict;
    this.names = names;
    this.top = top;
  }

  /** Writes what grows in one resource kind, or in everything if it is null. */
  void write(@Nullable String kind, Appendable out) throws IOException {
    writeSites(
        verdict.growingSites().stream()
            .filter(site -> kind == null || kind.equals(site.resourceKind()))
            .toList(),
        out);
    if (kind == null) {
      writeParts("regions", verdict.growingRegions(), verdict::regionGrowth, out);
      writeParts("resource kinds", verdict.growingResourceKinds(), verdict::resourceGrowth, out);
    }
  }

  private void writeSites(List<Site> sites, Appendable out) throws IOException {
    if (sites.isEmpty()) {
      return;
    }
    Table table = new Table("Growing sites", "rlrl");
    table.row(perUnit(), "", "live", "site");
    for (Site site : sites.subList(0, Math.min(top, sites.size()))) {
      Estimate growth = verdict.growth(site).orElseThrow();
      table.row(
          Units.bytes(growth.value()),
          Figures.bytesMargin(growth),
          Units.bytes(site.usage().liveBytes().value()),
          names.name(site) + "  " + what(site));
      addCallers(table, site.stack());
      List<Holder> holders = site.holders();
      for (Holder holder : holders.subList(0, Math.min(MAX_HOLDERS, holders.size()))) {
        table.row("", "", Units.bytes(holder.liveBytes().value()), "  held by " + holder);
      }
      if (holders.size() > MAX_HOLDERS) {
        table.row("", "", "", "  and " + (holders.size() - MAX_HOLDERS) + " more holders");
      }
    }
    table.leftOut(sites.size() - top, "");
    table.writeTo(out);
  }

  /** Growth is judged stack by stack, so callers tell apart the rows that share a name. */
  private void addCallers(Table table, List<Frame> stack) {
    Frame named = names.frame(stack);
    if (named != null) {
      stack.stream()
          .skip(stack.indexOf(named) + 1L)
          .limit(MAX_CALLERS)
          .forEach(caller -> table.row("", "", "", "  called from " + caller));
    }
  }

  private static String what(Site site) {
    String what = site.resourceKind() == null ? site.type() : "resource " + site.resourceKind();
    return site.regions().isEmpty() ? what : what + " in " + String.join(" > ", site.regions());
  }

  private void writeParts(
      String noun,
      List<String> parts,
      Function<String, Optional<Estimate>> growthOf,
      Appendable out)
      throws IOException {
    if (parts.isEmpty()) {
      return;
    }
    Table table = new Table("Growing " + noun, "rll");
    table.row(perUnit(), "", "name");
    for (String part : parts.subList(0, Math.min(top, parts.size()))) {
      Estimate growth = growthOf.apply(part).orElseThrow();
      table.row(Units.bytes(growth.value()), Figures.bytesMargin(growth), part);
    }
    table.leftOut(parts.size() - top, "");
    table.writeTo(out);
  }

  private String perUnit() {
    return "per " + verdict.unit().name().toLowerCase(Locale.ROOT);
  }
}
