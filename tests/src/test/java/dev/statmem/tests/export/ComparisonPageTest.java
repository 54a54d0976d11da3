package dev.statmem.tests.export;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.export.report.Change;
import dev.statmem.export.report.Comparison;
import dev.statmem.export.text.Figures;
import dev.statmem.export.text.TextOptions;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.Poisson;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.compare.HealthBuilder;
import dev.statmem.tests.agent.Agents;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.MatrixOnly;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** The page of a difference. */
@MatrixOnly
class ComparisonPageTest extends PageFixture {
  private static final long INTERVAL_BYTES = 4096;

  /** A run in which each method of one class has so many samples. */
  private static Profile run(String id, int line, Map<String, Integer> samples) {
    Ledger ledger = new Ledger(id, 0);
    samples.forEach(
        (method, count) -> {
          List<Frame> stack = List.of(Bookshop.frame("com.shop.Cart", method, line));
          SiteRow site = ledger.addSite(new SiteKey(stack, false, method, List.of(), null));
          for (int i = 0; i < count; i++) {
            ledger.count(site, 64, Poisson.chance(64, INTERVAL_BYTES), INTERVAL_BYTES);
          }
        });
    Health health =
        new HealthBuilder(Engine.JVMTI, "made up")
            .intervalBytes(INTERVAL_BYTES)
            .biasAllowance(0.03)
            .build();
    return ledger.snapshot(line * 1_000_000_000L, health);
  }

  static Profile before() {
    return run("before", 3, Map.of("rise", 1000, "fall", 3000, "wobble", 2000, "same", 4000));
  }

  /** An edit has also moved every line. */
  static Profile after() {
    return run("after", 7, Map.of("rise", 2000, "fall", 1000, "wobble", 2100, "same", 4000));
  }

  @Test
  void diffWritesAPageWithSignsColoursALegendAndASignedSort() throws IOException {
    Samples.write(before(), folder.resolve("<b>\"&.json"));
    Samples.write(after(), folder.resolve("after.json"));
    try (Command diff =
        Agents.statmem(folder, "diff", "--html", "diff.html", "<b>\"&.json", "after.json")) {
      diff.await().ok();
    }
    browser.open(folder.resolve("diff.html").toUri().toString());
    browser.shows("#run", "From <b>\"&.json (3 s) to after.json (7 s)");
    browser.shows("#verdict", "CHANGED: the total, 2 of 4 functions");
    browser.shows(".story tr", "*11.8 MiB3.94 MiB-7.87 MiB");
    browser.view("flame");
    browser.shows(".legend", "▲ rose", "▼ fell", "≈ within the noise");
    browser.shows(".cell.rose", "▲ Cart.rise · +3.94 MiB");
    browser.shows(".cell.fell", "▼ Cart.fall · -7.87 MiB");
    browser.find(".cell.noise[aria-label^='com.shop.Cart.wobble']");
    assertEquals(List.of(), browser.texts("[aria-label^='com.shop.Cart.same']"), "it only moved");
    for (int theme = 0; theme < 2; theme++) {
      // Those who confuse red and green still see the axis from blue to yellow.
      assertTrue(blueness(".cell.fell") > 80 && blueness(".cell.rose") < -80);
      assertEquals(0, blueness(".cell.noise"), 20);
      browser.click("#theme");
    }
    assertEquals(List.of("Change in allocated", "Change in live"), browser.texts("#totals dt"));
    browser.view("types");
    assertEquals(List.of("rise", "wobble", "same", "fall"), browser.texts("td.name"));
    browser.click("//th/button[.='Change']");
    assertEquals(List.of("▼ fell", "≈ noise", "≈ noise", "▲ rose"), browser.texts(".trend"));
  }

  private double blueness(String selector) {
    JsonNode colour =
        browser.script(
            "({...d3.rgb(getComputedStyle(document.querySelector(arguments[0])).backgroundColor)})",
            selector);
    return colour.get("b").asDouble()
        - (colour.get("r").asDouble() + colour.get("g").asDouble()) / 2;
  }

  @Test
  void thePageAndTheCommandAgreeOnNoiseAndMargins() throws IOException {
    Map<String, Integer> earlier = new TreeMap<>();
    Map<String, Integer> later = new TreeMap<>();
    for (int step = 0; step < 24; step++) {
      earlier.putAll(Map.of("up" + step, 100, "down" + step, 900, "gone" + step, step + 1));
      later.putAll(
          Map.of(
              "up" + step, 160 + 2 * step, "down" + step, 760 - 5 * step, "new" + step, step + 1));
    }
    Profile before = run("before", 3, earlier);
    Profile after = run("after", 3, later);
    Comparison comparison = new Comparison(before, after, TextOptions.DEFAULTS, false);
    List<String> marked =
        comparison.functions.stream().filter(comparison::exceedsNoise).map(Change::name).toList();
    for (String series : List.of("up", "down", "gone", "new")) {
      assertFalse(marked.contains("com.shop.Cart." + series + 0), series);
      assertTrue(marked.contains("com.shop.Cart." + series + 23), series);
    }
    Profile change = after.since(before);
    open(change, "#view=functions");
    assertEquals(marked, browser.texts("tr:has(.rose, .fell) td.name"));
    browser.view("types");
    for (String type : List.of("up9", "down9", "gone9", "new9")) {
      String figure =
          Figures.bytes(change.filter(site -> site.type().equals(type)).heap().allocatedBytes());
      browser.shows(
          "tbody", type + (figure.startsWith("-") ? "" : "+") + figure.replace(" ±", "±"));
    }
  }

  @Test
  void likeRunsAreUnchanged() throws IOException {
    open(run("again", 3, Map.of("pay", 510)).since(run("once", 3, Map.of("pay", 500))), "");
    browser.shows("#verdict", "UNCHANGED");
    assertEquals(List.of(), browser.texts(".cell:not(.noise)"));
    open(run("again", 3, Map.of("pay", 500)).since(run("once", 3, Map.of("pay", 500))), "");
    browser.shows(".empty", "Nothing that was sampled in the whole heap has changed");
  }

  @Test
  void aPartOfARunHasOneTimeSpanAndLabelsItsChanges() throws IOException {
    Bookshop shop = new Bookshop();
    Profile earlier = shop.run(7);
    open(shop.run(3).since(earlier), "");
    browser.shows("#covers", "over 30 s, from 1 min 12 s after the start");
    browser.shows("#totals", "Allocated27.0 MiB", "Change in live+12.0 MiB");
    browser.lacks("#totals", "High-water");
    browser.shows("#health summary", "since its start: 10 collections");
    browser.shows(".cell.rose", "▲ all · +12.0 MiB");
    browser.click("[data-measure=allocated]");
    browser.shows("#flame", "all · 27.0 MiB");
  }

  @Test
  void aFunctionHasWhatTheRuntimeAllocatesForIt() throws IOException {
    List<Frame> stack =
        List.of(
            Bookshop.frame("java.util.Arrays", "copyOf", 1),
            Bookshop.frame("com.shop.Cart", "add", 2));
    Profile later = run("later", 3, Map.of("add", 5000));
    Site site = later.rows().get(0);
    Site deeper =
        new Site(site.id(), site.key().withStack(stack), site.usage(), List.of(), List.of());
    open(
        later.withSites(List.of(deeper)).since(run("first", 3, Map.of("pay", 1))),
        "#view=functions");
    browser.shows("tbody tr:first-child", "com.shop.Cart.add+19.7 MiB", "▲ rose");
  }
}
