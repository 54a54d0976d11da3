package dev.statmem.tests.export;

import static dev.statmem.tests.export.Samples.shop;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.export.text.Figures;
import dev.statmem.internal.model.Counter;
import dev.statmem.ledger.compare.HealthBuilder;
import dev.statmem.ledger.compare.Sums;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Clicks through the page of a profile that 0.1.0 wrote. */
class ReportPageTest extends PageFixture {
  private static final String MARKUP = "</script><img src=x onerror=alert(1)>";

  @BeforeEach
  void openShop() throws IOException {
    open(shop(), "");
  }

  @Test
  void opensOnVerdictTotalsAndAllocatedBytes() throws IOException {
    browser.shows("#verdict", "GROWING: The heap gains 977 KiB a mark", "Cart.add(Cart.java:3)");
    browser.shows("#totals", "Allocated" + Figures.bytes(shop().heap().allocatedBytes()));
    browser.shows("#totals", "Live" + Figures.bytes(shop().heap().liveBytes()));
    browser.shows("#totals", "High-water5.72 MiB");
    browser.shows("#health summary", "6 collections", "coverage");
    browser.shows("#flame", "Cart.add · 5.72 MiB");
    browser.shows("#flame", "Parser.parse · 16.5 MiB");
  }

  @Test
  void theNotesOfATruncatedLogAreOpen() throws IOException {
    Health cut = HealthBuilder.from(shop().health()).count(Counter.TRUNCATED_LOGS, 1).build();
    open(shop().withHealth(cut), "");
    browser.shows("#health[open]", "truncated at byte 99");
  }

  @Test
  void flameZoomsSearchesAndComesBackFromItsUrl() {
    browser.click("#flame [aria-label^='com.shop.Cart.add']");
    assertEquals(5, browser.texts("#flame .cell").size(), "all, main, add, copyOf and byte[]");
    browser.search("COPYOF");
    browser.find("#flame .match");
    browser.shows("#flame .match", "Arrays.copyOf");
    browser.shows("#view [role=status]", "Matches: 5.72 MiB");
    staysSilent();
    browser.open(browser.url());
    assertEquals(5, browser.texts("#flame .cell").size());
    browser.shows("#flame .match", "Arrays.copyOf");
    browser.click("//button[.='Reset zoom']");
    browser.shows("#flame", "Parser.parse");
    browser.back();
    browser.find("//button[.='Reset zoom']");
  }

  @Test
  void scopeNarrowsEveryView() throws IOException {
    browser.click("nav [title=browse]");
    browser.shows(
        "#totals", "Allocated" + Figures.bytes(shop().inRegion("browse").heap().allocatedBytes()));
    for (String view : VIEWS.subList(1, VIEWS.size())) {
      browser.view(view);
      String text = browser.texts("#view").get(0);
      assertFalse(
          text.contains("Cart") || text.contains("byte[]") || text.contains("5.72 MiB"),
          view + ": " + text);
    }
    // The summary is of the whole profile, so its tab widens the totals again.
    browser.view("summary");
    browser.shows("#totals", "Allocated" + Figures.bytes(shop().heap().allocatedBytes()));
    browser.click("nav [title=buffer]");
    browser.shows("#flame", "Pool.<init> · 5.86 KiB");
    browser.shows("#totals", "Live5.86 KiB exact");
    browser.shows("nav [title=search]", "0 B kept");
    browser.click("nav [title=search]");
    browser.shows("#totals", "Kept after0 B");
    browser.shows("#flame", "Parser.parse");
  }

  @Test
  void switchesChangeWhatIsCountedAndWhoIsCharged() {
    browser.click("[data-measure=live]");
    browser.shows("#flame", "all · 5.72 MiB");
    browser.click("[data-unit=objects]");
    browser.shows("#flame", "all · 30");
    browser.view("functions");
    assertEquals("java.util.Arrays.copyOf", firstName());
    browser.click("#library");
    assertEquals("com.shop.Cart.add", firstName());
    browser.click("[data-measure=allocated]");
    assertEquals("com.shop.Catalog.load", firstName());
    browser.type("#own", "org.acme" + Browser.ENTER);
    assertEquals("org.acme.json.Parser.parse", firstName());
  }

  @Test
  void tablesSortAndAgreeWithTheProfile() throws IOException {
    browser.view("functions");
    assertEquals("org.acme.json.Parser.parse", firstName());
    browser.click("//th/button[.='Total']");
    assertEquals("com.shop.Main.main", firstName());
    browser.click("//th/button[.='Total']");
    assertEquals("(no stack)", firstName());
    browser.shows("tbody", "Deep.recurse120 KiB");
    assertFalse(browser.texts("tbody").get(0).contains("241 KiB"), "recursion counts once");
    browser.view("types");
    // The page has its own copy of the interval's arithmetic, which must give the same margins.
    for (String type : List.of("java.lang.String", "int[]", "(other sites)")) {
      Profile ofType = shop().filter(site -> site.type().equals(type));
      browser.shows(
          "tbody", type + Figures.bytes(ofType.heap().allocatedBytes()).replace(" ±", "±"));
    }
  }

  @Test
  void detailsLeadFromAFunctionToItsCallersAndCallees() {
    browser.view("functions");
    browser.click("//td//button[.='com.shop.Cart.add']");
    assertEquals(List.of("Main.main5.72 MiB"), browser.texts("#details [aria-label=Callers] li"));
    assertEquals(
        List.of("Arrays.copyOf5.72 MiB"), browser.texts("#details [aria-label=Callees] li"));
    browser.click("#details [aria-label=Callees] button");
    browser.shows("#details h2", "Arrays.copyOf");
    browser.shows("#details [aria-label=Allocates]", "byte[]");
  }

  @Test
  void callGraphPansZoomsFocusesAndShrinks() {
    browser.view("graph");
    assertEquals(9, browser.texts("#graph .node").size());
    JsonNode opening = graphTransform();
    JsonNode box = browser.script("document.getElementById('graph').getBoundingClientRect()");
    browser.drag(box.get("x").asInt() + 5, box.get("y").asInt() + 5, 40);
    assertEquals(opening.get("x").asDouble() + 40, graphTransform().get("x").asDouble(), 0.01);
    browser.click("[aria-label='Zoom out']");
    assertTrue(graphTransform().get("k").asDouble() < opening.get("k").asDouble());
    browser.click("#graph [aria-description='com.shop.Cart.add']");
    browser.click("//button[.='Focus the call graph']");
    assertEquals(List.of("main", "add", "copyOf"), browser.texts("#graph .node .name"));
    browser.type(
        "#graph-top", Browser.END + Browser.BACKSPACE + Browser.BACKSPACE + "2" + Browser.ENTER);
    browser.find("#graph-top[value='2']");
    assertEquals(List.of("add", "copyOf"), browser.texts("#graph .node .name"));
  }

  @Test
  void timelineHasMarksAndGrowthHasHolders() {
    browser.view("timeline");
    assertEquals(6, browser.texts(".chart .mark").size());
    browser.shows(".chart .mark-label", "order");
    browser.click("//button[.='See what grows']");
    browser.shows(".finding.growing", "+977 KiB");
    browser.shows(".finding.growing .site", "com.shop.Cart.add(Cart.java:3)");
    browser.shows(".finding.growing .holder", "held bystatic Shop.orders→ArrayList");
  }

  @Test
  void keyboardReachesFlameTabsAndSearch() {
    browser.type("#flame [tabindex='0']", Browser.DOWN);
    browser.press(Browser.DOWN, Browser.RIGHT, Browser.ENTER);
    browser.shows("#details h2", "Cart.add");
    browser.press(Browser.ESCAPE);
    browser.shows(".cell:focus", "Cart.add");
    browser.press(Browser.ESCAPE);
    browser.shows("#flame", "Parser.parse");
    browser.type("[data-view=flame]", Browser.RIGHT);
    browser.shows("[aria-selected=true]", "Call graph");
    browser.press("/", "C");
    browser.find("#graph .match");
  }

  @Test
  void themeSwitches() {
    String background = "getComputedStyle(document.body).backgroundColor";
    JsonNode before = browser.script(background);
    browser.click("#theme");
    assertNotEquals(before, browser.script(background));
    assertTrue(browser.url().contains("theme="), browser.url());
  }

  @Test
  void markupStaysText() {
    browser.shows("nav", MARKUP);
    for (String view : List.of("functions", "types", "timeline", "growth")) {
      browser.view(view);
      browser.shows("#view", MARKUP);
      assertEquals(List.of(), browser.texts("img"));
    }
    browser.click("nav [title^='</script>']");
    browser.view("flame");
    browser.shows("#flame", MARKUP);
    assertEquals(List.of(), browser.texts("img"));
  }

  @Test
  void emptyProfilesDifferencesAndBadFragmentsDrawEveryView() throws IOException {
    Profile twice = Sums.of(List.of(shop(), shop()));
    String difference = urlOf(shop().since(twice));
    String garbled =
        "#view=constructor&scope=task:9&zoom=1.x.99&held=7&top=-4&focus=%&sort=z&selected=all";
    for (String url :
        List.of(urlOf(shop().filter(site -> false)), urlOf(shop()) + garbled, difference)) {
      staysSilent();
      browser.open(url);
      for (String view : VIEWS) {
        browser.view(view);
        String text = browser.texts("header, .workspace").toString();
        assertFalse(text.contains("NaN") || text.contains("undefined"), text);
      }
    }
    browser.view("flame");
    browser.shows("#flame", "Cart.add · -5.72 MiB");
  }

  private String firstName() {
    return browser.texts("td.name").get(0);
  }

  private JsonNode graphTransform() {
    return browser.script("({...d3.zoomTransform(document.getElementById('graph'))})");
  }
}
