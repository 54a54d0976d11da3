package dev.statmem.export.report;

import dev.statmem.Profile;
import dev.statmem.export.html.ReportPage;
import dev.statmem.export.text.TextOptions;
import dev.statmem.ledger.compare.Differences;
import dev.statmem.ledger.compare.Sums;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/** Writes the report page of a comparison. */
public record DiffPage(Profile before, String beforeName, Profile after, String afterName) {
  /** Writes a page that opens on what the text would show. The stream stays open. */
  public void write(TextOptions options, boolean live, OutputStream out) throws IOException {
    Profile difference =
        Comparison.shareSamples(before.run(), after.run())
            ? Differences.between(before, after)
            : Sums.difference(before, after);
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
            "caveats",
            String.join(" ", Comparison.caveats(before, after, live)),
            "measure",
            live ? "live" : "allocated",
            "scope",
            options.kind() == null ? "" : "resource:" + options.kind());
    Profile shown = difference.withOwnPackages(options.ownPackages());
    ReportPage.write(shown, ReportPage.Source.FILE, setup, out);
  }
}
