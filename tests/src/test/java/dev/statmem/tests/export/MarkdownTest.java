package dev.statmem.tests.export;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.compare.HealthBuilder;
import dev.statmem.tests.agent.Agents;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.commonmark.Extension;
import org.commonmark.ext.autolink.AutolinkExtension;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.parser.Parser;
import org.commonmark.renderer.html.HtmlRenderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Renders the Markdown with GitHub's tables and links, and looks for names that became markup. */
class MarkdownTest {
  private static final String NAME = "a|b `c` <img src=x> [d](http://e.test) *f* @g www.h.test";
  private static final Set<String> OUR_TAGS =
      Set.of("p", "strong", "h4", "table", "thead", "tbody", "tr", "th", "td", "code");

  @TempDir Path folder;

  private Path write(String file, long sizeBytes) throws IOException {
    Ledger ledger = new Ledger(file, 0);
    List<Frame> stack = List.of(Frame.of(NAME, "run", null, 1));
    ledger.birth(
        ledger.addSite(new SiteKey(stack, false, NAME, List.of(NAME), null)), sizeBytes, 1, 0);
    ledger.birth(ledger.addSite(new SiteKey(stack, false, NAME, List.of(), NAME)), sizeBytes, 1, 0);
    Health health =
        new HealthBuilder(Engine.JVMTI, NAME)
            .notes(List.of(NAME))
            .regionEntries(Map.of(NAME, 4L))
            .build();
    return Samples.write(ledger.snapshot(1, health), folder.resolve(file));
  }

  private static String assertNamesStayText(String markdown) {
    List<Extension> github = List.of(TablesExtension.create(), AutolinkExtension.create());
    String html =
        HtmlRenderer.builder()
            .extensions(github)
            .build()
            .render(Parser.builder().extensions(github).build().parse(markdown));
    Pattern.compile("<(\\w+)")
        .matcher(html)
        .results()
        .forEach(tag -> assertTrue(OUR_TAGS.contains(tag.group(1)), html));
    assertTrue(
        html.contains("<table>") && html.contains(NAME.replace("<", "&lt;").replace(">", "&gt;")),
        html);
    assertEquals(-1, html.replaceAll("<code>.*?</code>", "").indexOf("@g"), html);
    return html;
  }

  @Test
  void aReportAndADifferenceKeepNamesAsText() throws IOException {
    write("a.json", 4096);
    write("b.json", 8192);
    String report = Agents.statmem(folder, "report", "--markdown", "a.json").await().ok().out();
    assertEquals(report, Files.readString(write("a.md", 4096)));
    assertTrue(assertNamesStayText(report).contains("1.00 KiB"), "the bytes of one entry");
    String diff =
        Agents.statmem(folder, "diff", "--markdown", "--fail-on-increase=10%", "a.json", "b.json")
            .await()
            .out();
    assertTrue(assertNamesStayText(diff).contains("<strong>FAILED</strong>"), diff);
  }
}
