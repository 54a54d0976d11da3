package dev.statmem.export.text;

import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.Holder;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.Verdict;
import dev.statmem.internal.model.Cut;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Units;
import dev.statmem.ledger.naming.HolderGroup;
import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.ledger.verdict.Finding;
import dev.statmem.ledger.verdict.Growth;
import dev.statmem.ledger.verdict.Judgement;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What grows, or may: lines, sites with their callers and holders, then regions and resource kinds.
 */
final class GrowthTable {
  private static final int MAX_CALLERS = 2;
  private static final int MAX_HOLDERS = 3;

  private final Judgement judgement;
  private final Verdict verdict;
  private final SiteNames names;
  private final int top;

  GrowthTable(Judgement judgement, Verdict verdict, SiteNames names, int top) {
    this.judgement = judgement;
    this.verdict = verdict;
    this.names = names;
    this.top = top;
  }

  /** Writes what grows in one resource kind, or in everything if it is null. */
  void write(@Nullable String kind, Sheet out) throws IOException {
    writeSuspects(judgement.suspects(), kind, out);
    writeLines(growing(Growth.Family.LINE, kind), out);
    writeSites(growing(Growth.Family.SITE, kind), out);
    if (kind == null) {
      writeParts("regions", verdict.growingRegions(), verdict::regionGrowth, out);
      writeParts("resource kinds", verdict.growingResourceKinds(), verdict::resourceGrowth, out);
    }
  }

  private void writeSuspects(List<Finding> all, @Nullable String kind, Sheet out)
      throws IOException {
    List<Finding> suspects = all.stream().filter(one -> isOfKind(one.sites(), kind)).toList();
    if (suspects.isEmpty()) {
      return;
    }
    Table table = new Table("Sites whose surviving bytes rise (they may be garbage)", "rl");
    for (Finding suspect : suspects.subList(0, Math.min(top, suspects.size()))) {
      table.row("+" + Units.bytes(suspect.risenBytes()), names.name(suspect.sites().get(0).key()));
    }
    table.leftOut(suspects.size() - top, "");
    table.writeTo(out);
  }

  private List<Finding> growing(Growth.Family family, @Nullable String kind) {
    return judgement.growing(family).stream().filter(one -> isOfKind(one.sites(), kind)).toList();
  }

  private void writeLines(List<Finding> lines, Sheet out) throws IOException {
    if (lines.isEmpty()) {
      return;
    }
    Table table = new Table("Growing lines, each with all its stacks and types", "rlrl");
    table.head(perUnit(), "", "live", "line");
    for (Finding line : lines.subList(0, Math.min(top, lines.size()))) {
      Estimate pace = line.pace();
      table.row(
          Units.bytes(pace.value()),
          Figures.bytesMargin(pace),
          liveBytes(line),
          line.line() + "  " + line.sites().size() + " sites");
      addHolders(
          table,
          HolderGroup.of(line.sites()).stream().map(group -> group.asHolder(Doubt.NONE)).toList());
    }
    table.leftOut(lines.size() - top, "");
    table.writeTo(out);
  }

  private static String liveBytes(Finding finding) {
    return finding.letGo()
        ? "was " + Units.bytes(finding.lastBytes())
        : Units.bytes(Usage.sum(finding.sites()).live().bytes());
  }

  private static boolean isOfKind(List<Site> sites, @Nullable String kind) {
    return kind == null || kind.equals(sites.get(0).key().resourceKind());
  }

  private static void addHolders(Table table, List<Holder> holders) {
    Set<Cut> told = new HashSet<>();
    for (Holder holder : holders.subList(0, Math.min(MAX_HOLDERS, holders.size()))) {
      table.row("", "", Units.bytes(holder.live().bytes()), "  held by " + holder);
      Cut cut = holder.clearing();
      if (cut != null && told.add(cut)) {
        table.row("", "", "", "    " + HolderTable.describe(cut));
      }
    }
    if (holders.size() > MAX_HOLDERS) {
      table.row("", "", "", "  and " + (holders.size() - MAX_HOLDERS) + " more holders");
    }
  }

  private void writeSites(List<Finding> sites, Sheet out) throws IOException {
    if (sites.isEmpty()) {
      return;
    }
    Table table = new Table("Growing sites", "rlrl");
    table.head(perUnit(), "", "live", "site");
    for (Finding found : sites.subList(0, Math.min(top, sites.size()))) {
      Site site = found.sites().get(0);
      Estimate pace = found.pace();
      table.row(
          Units.bytes(pace.value()),
          Figures.bytesMargin(pace),
          liveBytes(found),
          names.name(site) + "  " + what(site));
      addCallers(table, site.stack());
      addHolders(table, site.holders());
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
    String what = OffHeap.describe(site.key());
    String regions = site.regions().isEmpty() ? "" : " in " + String.join(" > ", site.regions());
    return what + regions + OffHeap.aside(site.key());
  }

  private void writeParts(
      String noun, List<String> parts, Function<String, Optional<Estimate>> growthOf, Sheet out)
      throws IOException {
    if (parts.isEmpty()) {
      return;
    }
    Table table = new Table("Growing " + noun, "rll");
    table.head(perUnit(), "", "name");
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
