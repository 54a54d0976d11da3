package dev.statmem.export.html;

import dev.statmem.Profile;
import dev.statmem.export.report.Comparison;
import dev.statmem.export.report.DiffText;
import dev.statmem.export.text.TextOptions;
import dev.statmem.ledger.compare.Differences;
import dev.statmem.ledger.compare.Sums;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/** Writes the report page of a comparison. */
public record DiffPage(Profile before, String beforeName, Profile after, String afterName) {
  /**
   * Writes a page that opens on what the text would show, but for two moments of one run: between
   * those, everything allocates more, so it opens on the live bytes. The stream stays open.
   */
  public void write(TextOptions options, boolean live, OutputStream out) throws IOException {
    boolean oneRun = Comparison.shareSamples(before.run(), after.run());
    boolean opensLive = live || (oneRun && after.health().liveTracking());
    Profile difference =
        oneRun ? Differences.between(before, after) : Sums.difference(before, after);
    Map<String, String> setup =
        Map.of(
            "before",
            beforeName,
            "after",
            afterName,
            "beforeMillis",
            Long.toString(before.duration().toMillis()),
            "afterMillis",
            Long.toString(after.duration().toMillis()),
            "measure",
            opensLive ? "live" : "allocated",
            "scope",
            options.kind() == null ? "" : "resource:" + options.kind());
    Profile shown = difference.withOwnPackages(options.ownPackages());
    Story story =
        new Story(
            shown,
            new DiffText(options).of(new Comparison(before, after, options, opensLive)),
            (kind, inLive) -> new Comparison(before, after, options.withKind(kind), inLive));
    ReportPage.write(shown, story, ReportPage.Source.FILE, setup, out);
  }
}
