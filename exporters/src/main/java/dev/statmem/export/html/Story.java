package dev.statmem.export.html;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.statmem.Profile;
import dev.statmem.export.json.JsonFormat;
import dev.statmem.export.json.Output;
import dev.statmem.export.report.Change;
import dev.statmem.export.report.Comparison;
import dev.statmem.export.report.DiffText;
import dev.statmem.export.text.Sheet;
import dev.statmem.export.text.TextOptions;
import dev.statmem.export.text.TextReport;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.compare.Sums;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the page takes from the text report, so that the two can't disagree: its sheet and, in a
 * difference, what exceeds the noise. {@code report.js} has the keys.
 *
 * @param comparisons null unless the profile is a difference
 */
record Story(Profile profile, Sheet sheet, @Nullable Comparisons comparisons) {
  /** Compares one resource kind, or the heap for null. */
  interface Comparisons {
    Comparison of(@Nullable String kind, boolean live);
  }

  static Story of(Profile profile) {
    TextOptions options =
        new TextOptions(TextOptions.DEFAULTS.top(), profile.health().ownPackages(), null);
    Comparisons sides = (kind, live) -> Comparison.within(profile, options.withKind(kind), live);
    return Sums.isDifference(profile)
        ? new Story(profile, new DiffText(options).of(sides.of(null, /* live= */ false)), sides)
        : new Story(
            profile, TextReport.of(profile, options), profile.run().fromNanos() > 0 ? sides : null);
  }

  void write(OutputStream stream) throws IOException {
    try (JsonGenerator json = JsonFormat.FACTORY.createGenerator(stream)) {
      Output out = new Output(json);
      out.object(
          () -> {
            writeSheet(out);
            if (comparisons != null) {
              writeMarks(out, comparisons);
            }
          });
    }
  }

  private void writeSheet(Output out) throws IOException {
    out.string("word", sheet.word());
    out.string("sentence", sheet.sentence());
    out.objects(
        "facts",
        sheet.facts(),
        fact -> {
          out.string("label", fact.label());
          out.strings("lines", fact.lines());
        });
    out.objects(
        "tables",
        sheet.tables().stream().filter(table -> !table.link().isEmpty()).toList(),
        table -> {
          out.string("title", table.title());
          out.string("link", table.link());
          out.string("alignments", table.alignments());
          out.strings("headings", table.headings());
          out.objects("rows", table.rows(), cells -> out.strings("cells", cells));
          out.strings("remarks", table.remarks());
        });
  }

  private void writeMarks(Output out, Comparisons compared) throws IOException {
    List<@Nullable String> kinds = new ArrayList<>(profile.resourceKinds());
    kinds.add(0, null);
    Comparison naming = compared.of(null, /* live= */ false);
    out.strings(
        "functions", profile.rows().stream().map(site -> naming.functionOf(site.key())).toList());
    for (String measure : List.of("allocated", "live")) {
      out.objects(
          measure,
          kinds,
          kind -> {
            Comparison comparison = compared.of(kind, measure.equals("live"));
            Predicate<SiteKey> marked = comparison.markedSites();
            out.string("kind", kind);
            out.flag("total", comparison.exceedsNoise(comparison.total));
            out.strings(
                "functions",
                comparison.functions.stream()
                    .filter(comparison::exceedsNoise)
                    .map(Change::name)
                    .toList());
            out.array(
                "siteIds",
                profile.sitesOf(kind).stream().filter(site -> marked.test(site.key())).toList(),
                site -> out.integer(site.id()));
          });
    }
  }
}
