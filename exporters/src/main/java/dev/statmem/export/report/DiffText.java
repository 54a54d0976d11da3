package dev.statmem.export.report;

import dev.statmem.Frame;
import dev.statmem.export.common.Names;
import dev.statmem.export.text.Figures;
import dev.statmem.export.text.Sheet;
import dev.statmem.export.text.SiteNames;
import dev.statmem.export.text.TextOptions;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Units;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Prints a comparison. */
public final class DiffText {
  private static final int CALLERS_SHOWN = 3;

  private final TextOptions options;
  private final SiteNames names;
  private final Sheet out;

  public DiffText(TextOptions options, Sheet out) {
    this.options = options;
    names = new SiteNames(options.ownPackages());
    this.out = out;
  }

  public void write(Comparison comparison) throws IOException {
    List<Change> sites = comparison.sites.stream().filter(comparison::exceedsNoise).toList();
    long functions = comparison.functions.stream().filter(comparison::exceedsNoise).count();
    boolean total = comparison.exceedsNoise(comparison.total);
    if (!total && functions == 0 && sites.isEmpty()) {
      out.headline(
          "UNCHANGED: no change exceeds the noise, at " + comparison.sites.size() + " sites.");
    } else {
      out.headline(
          String.format(
              Locale.ROOT,
              "CHANGED: %s%d of %d functions and %d of %d sites exceed the noise (marked *).",
              total ? "the total, " : "",
              functions,
              comparison.functions.size(),
              sites.size(),
              comparison.sites.size()));
    }
    String what = options.kind() == null ? "heap bytes" : "bytes of " + options.kind();
    table(
        (comparison.after.peak().shown() ? "Peak " : comparison.live ? "Live " : "Allocated ")
            + what,
        List.of(comparison.total),
        comparison);
    table("By function", comparison.functions, comparison);
    table("By site", comparison.sites, comparison);
    for (String caveat : Comparison.caveats(comparison.before, comparison.after, comparison.live)) {
      out.gap();
      out.line("Note: " + caveat);
    }
  }

  public void writeGate(double limitShare, List<Change> increases) throws IOException {
    String limit =
        new BigDecimal(100 * limitShare, MathContext.DECIMAL32)
            .stripTrailingZeros()
            .toPlainString();
    out.gap();
    if (increases.isEmpty()) {
      out.headline(
          "PASSED: nothing that is gated grew by more than " + limit + "% and beyond the noise.");
      return;
    }
    out.headline("FAILED: these grew by more than " + limit + "% and beyond the noise:");
    for (Change change : increases.subList(0, Math.min(options.top(), increases.size()))) {
      out.line("  " + percent(change) + "  " + change.name() + type(change));
    }
    leftOut(increases.size());
  }

  /** Lists what exceeds the noise first, and then the largest of the rest. */
  private void table(String title, List<Change> changes, Comparison comparison) throws IOException {
    if (changes.isEmpty()) {
      return;
    }
    out.title(title);
    List<String> head = List.of("", "before", "after", "change", "", "name");
    List<List<String>> rows =
        changes.stream()
            .sorted(Comparator.comparing(change -> !comparison.exceedsNoise(change)))
            .limit(options.top())
            .flatMap(change -> rows(change, comparison.exceedsNoise(change)))
            .toList();
    if (out.isMarkdown()) {
      out.table("lrrlrl", head, rows);
    } else {
      for (List<String> cells : Stream.concat(Stream.of(head), rows.stream()).toList()) {
        out.line(String.format(Locale.ROOT, "%1s %9s %9s  %-23s %7s  %s", cells.toArray()));
      }
    }
    leftOut(changes.size());
  }

  private Stream<List<String>> rows(Change change, boolean marked) {
    SiteKey site = change.site();
    List<Frame> stack = site == null ? List.of() : site.stack();
    int named = stack.isEmpty() ? 0 : stack.indexOf(names.frame(stack));
    String name = change.name() + type(change);
    if (site != null) {

      name += named == 0 ? "" : " by " + Names.function(stack.get(named - 1));
      name += site.regions().isEmpty() ? "" : " in " + String.join(" > ", site.regions());
    }
    List<String> figures =
        List.of(
            marked ? "*" : "",
            Units.bytes(change.beforeBytes()),
            Units.bytes(change.afterBytes()),
            (change.bytes() >= 0.5 ? "+" : "") + Figures.bytes(change.estimate()),
            percent(change),
            name);
    return Stream.concat(
        Stream.of(figures),
        stack.stream()
            .skip(named + 1L)
            .limit(marked ? CALLERS_SHOWN : 0)
            .map(caller -> List.of("", "", "", "", "", "  from " + caller)));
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

  private void leftOut(int rows) throws IOException {
    if (rows > options.top()) {
      out.line("  and " + (rows - options.top()) + " more; --top shows them");
    }
  }
}
