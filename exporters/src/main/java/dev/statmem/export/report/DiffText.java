package dev.statmem.export.report;

import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.export.common.Names;
import dev.statmem.export.text.Figures;
import dev.statmem.export.text.Sheet;
import dev.statmem.export.text.SiteNames;
import dev.statmem.export.text.Table;
import dev.statmem.export.text.TextOptions;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Units;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** The report of a comparison. */
public final class DiffText {
  private static final int CALLERS_SHOWN = 3;

  private final TextOptions options;
  private final SiteNames names;

  public DiffText(TextOptions options) {
    this.options = options;
    names = new SiteNames(options.ownPackages());
  }

  public Sheet of(Comparison comparison) {
    long sites = comparison.sites.stream().filter(comparison::exceedsNoise).count();
    List<Change> functions =
        comparison.functions.stream().filter(comparison::exceedsNoise).toList();
    boolean total = comparison.exceedsNoise(comparison.total);
    Sheet out =
        !total && functions.isEmpty() && sites == 0
            ? new Sheet(
                "UNCHANGED",
                "no change exceeds the noise, at " + comparison.sites.size() + " sites.")
            : new Sheet(
                "CHANGED",
                String.format(
                    Locale.ROOT,
                    "%s%d of %d functions and %d of %d sites exceed the noise (marked *).",
                    total ? "the total, " : "",
                    functions.size(),
                    comparison.functions.size(),
                    sites,
                    comparison.sites.size()));
    out.fact("Note", Comparison.caveats(comparison.before, comparison.after, comparison.live));
    String what = options.kind() == null ? "heap bytes" : "bytes of " + options.kind();
    String measure =
        comparison.after.peak().shown() ? "Peak " : comparison.live ? "Live " : "Allocated ";
    String link = "&measure=" + (comparison.live ? "live" : "allocated");
    out.add(
        table(measure + what, List.of(comparison.total), comparison).shownBy("view=flame" + link));
    out.add(
        table("By function", comparison.functions, comparison).shownBy("view=functions" + link));
    out.add(table("By site", comparison.sites, comparison).shownBy("view=flame" + link));
    return out;
  }

  public Sheet gate(double limitShare, List<Change> increases) {
    String limit =
        new BigDecimal(100 * limitShare, MathContext.DECIMAL32)
            .stripTrailingZeros()
            .toPlainString();
    String rule = "grew by more than " + limit + "% and beyond the noise";
    if (increases.isEmpty()) {
      return new Sheet("PASSED", "nothing that is gated " + rule + ".");
    }
    Sheet out = new Sheet("FAILED", "these " + rule + ":");
    for (Change change : increases.subList(0, Math.min(options.top(), increases.size()))) {
      out.fact(percent(change), List.of(change.name() + type(change)));
    }
    int more = increases.size() - options.top();
    out.fact("", more > 0 ? List.of("and " + more + " more; --top shows them") : List.of());
    return out;
  }

  /** Lists what exceeds the noise first, and then the largest of the rest. */
  private Table table(String title, List<Change> changes, Comparison comparison) {
    Table table = new Table(title, "lrrrlrl");
    table.head("", "before", "after", "change", "", "", "name");
    changes.stream()
        .sorted(Comparator.comparing(change -> !comparison.exceedsNoise(change)))
        .limit(options.top())
        .forEach(change -> addRows(table, change, comparison.exceedsNoise(change)));
    table.leftOut(changes.size() - options.top(), "");
    return table;
  }

  private void addRows(Table table, Change change, boolean marked) {
    SiteKey site = change.site();
    List<Frame> stack = site == null ? List.of() : site.stack();
    int named = stack.isEmpty() ? 0 : stack.indexOf(names.frame(stack));
    String name = change.name() + type(change);
    if (site != null) {

      name += named == 0 ? "" : " by " + Names.function(stack.get(named - 1));
      name += site.regions().isEmpty() ? "" : " in " + String.join(" > ", site.regions());
    }
    Estimate bytes = change.estimate();
    table.row(
        marked ? "*" : "",
        Units.bytes(change.beforeBytes()),
        Units.bytes(change.afterBytes()),
        (change.bytes() >= 0.5 ? "+" : "") + Units.bytes(bytes.value()),
        Figures.bytesMargin(bytes),
        percent(change),
        name);
    stack.stream()
        .skip(named + 1L)
        .limit(marked ? CALLERS_SHOWN : 0)
        .forEach(caller -> table.detail("from " + caller));
  }

  private static String type(Change change) {
    SiteKey site = change.site();
    return site == null || site.stack().isEmpty() ? "" : "  " + site.type();
  }

  private static String percent(Change change) {
    return Double.isInfinite(change.share())
        ? "new"
        : String.format(Locale.ROOT, "%+.1f%%", 100 * change.share());
  }
}
