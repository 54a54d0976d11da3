package dev.statmem.export.text;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.export.common.Names;
import dev.statmem.internal.model.Units;
import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.ledger.naming.Remarks;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The top lines and types of the heap or of one resource kind. */
final class UsageTables {
  /** What is left of a terminal's line beside a row's figures. */
  static final int NAME_COLUMNS = 58;

  private static final int LINES_WITH_INSIDES = 3;

  private final Profile profile;
  private final @Nullable String kind;
  private final SiteNames names;
  private final int top;
  private final Usage total;
  private final List<SiteGroup> lines;
  private @Nullable Site explained;

  UsageTables(Profile profile, @Nullable String kind, SiteNames names, int top) {
    this.profile = profile;
    this.kind = kind;
    this.names = names;
    this.top = top;
    total = kind == null ? profile.heap() : profile.resource(kind);
    // A pool's chunks get rows of their own, since the line that took them is not to blame.
    lines = SiteGroup.of(profile, kind, site -> names.name(site) + Remarks.aside(profile, site));
  }

  /** Returns what to add to a fragment of the page for a kind. */
  static String scopeOf(@Nullable String kind) {
    return kind == null ? "" : "&scope=resource:" + URLEncoder.encode(kind, StandardCharsets.UTF_8);
  }

  /** Keeps the list of what stays from taking apart a line that the answer has. */
  UsageTables after(Answer answer) {
    explained = answer.explained;
    return this;
  }

  Table allocated() {
    double seconds = profile.duration().toMillis() / 1e3;
    boolean hasRate = seconds >= 1 && (!profile.run().derived() || profile.run().fromNanos() > 0);
    Table table =
        new Table(
            "Who allocates"
                + (kind == null ? "" : " " + kind)
                + ": "
                + describe(total.allocatedBytes(), total.allocatedObjects())
                + (hasRate
                    ? ", or " + Units.bytes(total.allocated().bytes() / seconds) + " a second"
                    : ""),
            "rlrrl");
    table.head("bytes", "", "share", "survived", "line");
    fill(table, Usage::allocatedBytes, UsageTables::survivedShare, null);
    String survived = survivedShare(total);
    if (kind == null && !survived.equals("-")) {
      table.remark("In all, " + survived + " of the bytes survived a collection.");
    }
    if (!anyStays()) {
      addKindsRemark(table);
    }
    return table.shownBy("view=flame&measure=allocated" + scopeOf(kind));
  }

  Table live() {
    if (!profile.health().liveTracking()) {
      Table table = new Table("What stays is not known", "l");
      table.remark("Live tracking was off.");
      return table;
    }
    boolean isChange = profile.run().fromNanos() > 0 || total.live().removed().samples() > 0;
    Table table =
        live(
            (isChange ? "Change in what stays" : "What stays")
                + (kind == null ? "" : " of " + kind)
                + ": "
                + describe(total.liveBytes(), total.liveObjects()));
    if (kind == null && !profile.health().liveBackedByCollection()) {
      table.remark(
          "No collection of the whole heap stands behind these, so they may hold garbage.");
    }
    if (anyStays()) {
      addKindsRemark(table);
    }
    return table.shownBy("view=flame&measure=live" + scopeOf(kind));
  }

  boolean anyStays() {
    return total.live().samples() > 0;
  }

  private void addKindsRemark(Table table) {
    String remark = kind == null ? null : OffHeap.remark(kind);
    if (remark != null) {
      table.remark(remark);
    }
  }

  Table live(String title) {
    Table table = new Table(title, "rlrrl");
    table.head("bytes", "", "share", kind == null ? "objects" : "count", "line");
    fill(table, Usage::liveBytes, usage -> Figures.count(usage.liveObjects().value()), explained);
    return table;
  }

  private String describe(Estimate bytes, Estimate count) {
    String unit =
        switch (kind == null ? "" : kind) {
          case "" -> " objects";
          case OffHeap.CLASS -> " classes";
          case OffHeap.THREAD -> " threads";
          default -> " resources";
        };
    return Figures.bytes(bytes) + " in " + Figures.roughCount(count) + unit;
  }

  private void fill(
      Table table,
      Function<Usage, Estimate> measure,
      Function<Usage, String> fourth,
      @Nullable Site told) {
    List<SiteGroup> ranked = SiteGroup.ranked(lines, measure);
    // In a difference the rows have both signs, and a share of their net sum would mean nothing.
    double allBytes = ranked.stream().mapToDouble(line -> Math.abs(line.bytes(measure))).sum();
    int shown = Math.min(top, ranked.size());
    for (int i = 0; i < shown; i++) {
      SiteGroup line = ranked.get(i);
      Site first = line.sites().get(0);
      Estimate bytes = measure.apply(line.usage());
      table.row(
          Units.bytes(bytes.value()),
          Figures.bytesMargin(bytes),
          Figures.percent(Math.abs(bytes.value()) / allBytes),
          fourth.apply(line.usage()),
          Names.fit(names.name(first), NAME_COLUMNS));
      String remark = Remarks.of(profile, first);
      if (remark != null) {
        table.detail("(" + remark + ")");
      }
      if (i < LINES_WITH_INSIDES && !first.stack().isEmpty() && !line.sites().contains(told)) {
        Insides.of(
                line.sites(),
                names,
                site -> Math.abs(measure.apply(site.usage()).value()),
                1,
                NAME_COLUMNS - 2)
            .forEach(table::detail);
      }
    }
    double restBytes = ranked.stream().skip(shown).mapToDouble(line -> line.bytes(measure)).sum();
    table.leftOut(ranked.size() - shown, ", with " + Units.bytes(restBytes));
  }

  Table types() {
    boolean atPeak = profile.peak().shown();
    boolean tracking = profile.health().liveTracking();
    List<SiteGroup> types = SiteGroup.of(profile, kind, Site::type);
    List<SiteGroup> byAllocated =
        atPeak ? List.of() : SiteGroup.ranked(types, Usage::allocatedBytes);
    List<SiteGroup> byLive = SiteGroup.ranked(types, Usage::liveBytes);
    Set<String> shown = new HashSet<>();
    // Half of the rows go to what stays, which may be allocated least.
    Stream.concat(
            byLive.stream().limit(top / 2), Stream.concat(byAllocated.stream(), byLive.stream()))
        .map(SiteGroup::name)
        .distinct()
        .limit(top)
        .forEach(shown::add);
    Table table = new Table("Types", "rlrll").shownBy("view=types" + scopeOf(kind));
    table.head("allocated", "", atPeak ? "at the peak" : "live", "", "type");
    for (SiteGroup type : Stream.concat(byAllocated.stream(), byLive.stream()).toList()) {
      if (shown.remove(type.name())) {
        row(table, type.usage(), tracking, Names.fit(type.name(), NAME_COLUMNS));
      }
    }
    table.leftOut(Math.max(byAllocated.size(), byLive.size()) - top, "");
    return table;
  }

  /** Adds the allocated and the live bytes, each with its margin, and then some more cells. */
  static void row(Table table, Usage usage, boolean liveTracking, String... more) {
    Estimate allocated = usage.allocatedBytes();
    Estimate live = usage.liveBytes();
    Stream<String> figures =
        Stream.of(
            Units.bytes(allocated.value()),
            Figures.bytesMargin(allocated),
            liveTracking ? Units.bytes(live.value()) : "-",
            liveTracking ? Figures.bytesMargin(live) : "");
    table.row(Stream.concat(figures, Stream.of(more)).toArray(String[]::new));
  }

  /** Of the bytes that have met a collection, returns the share that outlived it. */
  private static String survivedShare(Usage usage) {
    double survived = usage.survived().bytes();
    double shortLived = usage.shortLived().bytes();
    boolean known = survived >= 0 && shortLived >= 0 && survived + shortLived > 0;
    return known ? Math.round(100 * survived / (survived + shortLived)) + "%" : "-";
  }
}
