package dev.statmem.tests.export;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.export.Profiles;
import dev.statmem.export.text.Sheet;
import dev.statmem.export.text.TextOptions;
import dev.statmem.export.text.TextReport;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.HeavyEntry;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.log.FoundHolders;
import dev.statmem.tests.agent.Agents;
import dev.statmem.tests.harness.MatrixOnly;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The page tells the text's story, and says so where it can't show what was asked for. */
@MatrixOnly
class PageStoryTest extends PageFixture {
  private final Profile shop = Bookshop.afterTenRounds();

  @Test
  void theFirstScreenIsTheTextReportAndLeadsToTheViews() throws IOException {
    browser.open(urlOf(shop));
    Sheet sheet = TextReport.of(shop, TextOptions.DEFAULTS);
    browser.shows("#verdict", "GROWING: " + sheet.sentence());
    assertEquals(
        sheet.facts().stream().flatMap(fact -> fact.lines().stream()).map(String::strip).toList(),
        browser.texts("#verdict dd"));
    browser.shows("#view h2", "Who allocates", "What stays", "Who holds", "Regions", "Types");
    browser.click("//h2[starts-with(., 'What stays:')]/button");
    browser.shows("#flame", "all · 48.0 MiB");
  }

  @Test
  void aFunctionWithNoLiveBytesIsNotTheWholeHeap() throws IOException {
    open(shop, "#selected=org.csv.Reader.next");
    browser.click("//button[.='See its holders']");
    browser.shows(".empty", "Reader.next has no live bytes");
    open(shop, "");
    browser.click("#flame [aria-label^='org.csv.Reader.next']");
    browser.click("[data-measure=live]");
    browser.shows("#view .loss", "The box that you zoomed to has no live bytes");
  }

  @Test
  void aHoldersCardHasTheRegionsBytes() throws IOException {
    open(shop, "#view=growth");
    browser.shows(".shared .holder", "42.0 MiB held bystatic Shop.orders");
    open(shop, "#view=growth&scope=region:start");
    browser.shows(".shared .holder", "2.00 MiB held bystatic Shop.orders");
  }

  @Test
  void aResourceWithNoPathHasItsReasonAndNoSearchIsAdvisedTwice() throws IOException {
    open(shop, "#view=holders&scope=resource:direct");
    browser.shows("#view", "no object owns it", "See where they were allocated");
    FoundHolders none = new FoundHolders(0, Map.of(), Map.of(), List.of());
    open(none.addTo(new Bookshop().run(10)), "#view=holders");
    browser.shows(".empty", "The holder search found none");
  }

  @Test
  void aPoolsChunkComesAfterTheLeak() throws IOException {
    Ledger ledger = new Ledger("netty", 0);
    Frame line = Bookshop.frame("com.shop.Shop", "send", 7);
    Frame arena = Bookshop.frame("io.netty.buffer.PoolArena$DirectArena", "newChunk", 1);
    SiteRow chunks =
        ledger.addSite(new SiteKey(List.of(arena, line), false, "direct", List.of(), "direct"));
    SiteRow leak =
        ledger.addSite(new SiteKey(List.of(line), false, "bytebuf", List.of(), "bytebuf"));
    for (int round = 1; round <= 10; round++) {
      ledger.birth(chunks, 4 << 20, 1, 0);
      ledger.birth(leak, 3 << 20, 1, 0);
      ledger.collected(round * 10_000_000_000L, 1, true, null, HeapUse.UNKNOWN, Resident.NONE);
    }
    open(ledger.snapshot(100_000_000_000L, shop.health()), "#view=growth");
    browser.shows("#verdict", "Resource bytebuf gains");
    assertTrue(browser.texts(".finding.growing").get(0).contains("resource bytebuf"));
  }

  @Test
  void aLineHasOnlyItsOwnBytes() throws IOException {
    open(shop, "#view=functions&search=Shop.java:13");
    browser.shows("tbody", "com.shop.Shop.checkout–40.0 MiB");
    open(shop, "#view=functions&search=hop.java:13");
    browser.shows(".empty", "No function matches");
  }

  @Test
  void aLinkKeepsTheOpenStackAndTheZoom() throws IOException {
    open(shop, "#view=growth");
    browser.click(".growing summary");
    browser.awaitTrue("location.hash.includes('open=')");
    browser.view("graph");
    browser.click("[aria-label='Zoom in']");
    String scale = "document.querySelector('#graph > g').transform.baseVal.consolidate().matrix.a";
    double zoomed = browser.script(scale).asDouble();
    browser.open(browser.url());
    assertEquals(zoomed, browser.script(scale).asDouble(), 0.001);
    browser.view("growth");
    browser.shows("#view details[open]", "Basket.java:9");
  }

  @Test
  void tabSkipsArrowsAndShowMoreLeadsToTheNewRows() throws IOException {
    open(shop, "#view=graph");
    browser.type("#graph", Browser.TAB);
    browser.find(".node:focus");
    browser.view("functions");
    browser.click(".more");
    browser.find("tbody tr:nth-child(101):focus");
  }

  @Test
  void theRunsSayWhatLiveIs() throws IOException {
    open(shop, "#view=runs&scope=region:import");
    browser.shows("#view", "Live is what is left of them now");
  }

  @Test
  void theHeaviestEntriesAreOneClickAway() throws IOException {
    Tally bytes = new Tally(4, 4 << 20, 4, 0, 0, 0);
    HeavyEntry entry =
        new HeavyEntry("checkout", 0, 2_000_000_000, "<b>trace", bytes, 1000, Map.of(0L, bytes));
    browser.open(
        urlOf(
            new Profile(
                shop.run(),
                shop.rows(),
                0,
                shop.lost(),
                shop.health(),
                shop.history(),
                shop.peak(),
                List.of(),
                List.of(entry),
                shop.view(),
                shop.operations())));
    browser.shows(".story", "checkout  <b>trace");
    browser.view("entries");
    browser.shows(".finding", "4.00 MiB", "checkout · <b>trace", "took 2 s", "Basket.java:9");
  }

  @Test
  void theCommandsReadThePage() throws IOException {
    open(shop, "");
    Samples.write(shop, folder.resolve("a.html"));
    Samples.write(shop, folder.resolve("a.json"));
    assertEquals(
        Agents.statmem(folder, "report", "a.json").await().ok().out(),
        Agents.statmem(folder, "report", "a.html").await().ok().out());
    assertTrue(
        Agents.statmem(folder, "diff", "a.html", "a.json")
            .await()
            .ok()
            .out()
            .startsWith("UNCHANGED"));
    Agents.statmem(folder, "convert", "a.html", "b.json").await().ok();
    assertEquals(shop, Profiles.read(folder.resolve("b.json")));
  }
}
