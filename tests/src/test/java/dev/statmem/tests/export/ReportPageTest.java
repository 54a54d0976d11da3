package dev.statmem.tests.export;

import static dev.statmem.tests.export.Samples.shop;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.statmem.Profile;
import dev.statmem.export.text.Figures;
import dev.statmem.internal.model.Sums;
import dev.statmem.internal.spi.Model;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Clicks through the page. Every test also checks that the console and the network stay silent. */
@Execution(ExecutionMode.SAME_THREAD)
class ReportPageTest {
  private static final List<String> VIEWS =
      List.of("flame", "graph", "functions", "types", "timeline", "growth");
  private static final String MARKUP = "</script><img src=x onerror=alert(1)>";

  @TempDir static Path folder;
  private static Browser browser;
  private static String shopUrl;

  @BeforeAll
  static void startBrowser() throws Exception {
    shopUrl = urlOf(shop(), "shop");
    browser = new Browser();
  }

  @AfterAll
  static void stopBrowser() {
    if (browser != null) {
      browser.close();
    }
  }

  @BeforeEach
  void openShop() {
    browser.open(shopUrl);
  }

  @AfterEach
  void staysSilent() {
    assertEquals(List.of(), browser.consoleMessages());
    List<String> requests = browser.requestedUrls();
    assertFalse(requests.isEmpty(), "the log should at least have the page");
    requests.forEach(url -> assertTrue(url.matches("file:.*\\.html"), url));
  }

  @Test
  void opensOnVerdictTotalsAndAllocatedBytes() throws IOException {
    assertShows("#verdict", shop().verdict().toString());
    assertShows("#totals", "Allocated" + Figures.bytes(shop().heap().allocatedBytes()));
    assertShows("#totals", "Live" + Figures.bytes(shop().heap().liveBytes()));
    assertShows("#totals", "High-water5.72 MiB");
    assertShows("#totals", "Collections6");
    assertShows("#totals", "Coverage");
    assertShows("#health[open]", "truncated at byte 99");
    assertShows("#flame", "Cart.add · 5.72 MiB");
    assertShows("#flame", "Parser.parse · 16.5 MiB");
  }

  @Test
  void flameZoomsSearchesAndComesBackFromItsUrl() {
    browser.click("#flame [aria-label^='com.shop.Cart.add']");
    assertEquals(5, browser.texts("#flame .cell").size(), "all, main, add, copyOf and byte[]");
    browser.type("#search", "COPYOF");
    browser.find("#flame .match");
    assertShows("#flame .match", "Arrays.copyOf");
    assertShows("[role=status]", "Matches: 5.72 MiB");
    staysSilent();
    browser.open(browser.url());
    assertEquals(5, browser.texts("#flame .cell").size());
    assertShows("#flame .match", "Arrays.copyOf");
    browser.click("//button[.='Reset zoom']");
    assertShows("#flame", "Parser.parse");
    browser.back();
    browser.find("//button[.='Reset zoom']");
  }

  @Test
  void scopeNarrowsEveryView() throws IOException {
    browser.click("nav [title=browse]");
    assertShows(
        "#totals", "Allocated" + Figures.bytes(shop().inRegion("browse").heap().allocatedBytes()));
    for (String view : VIEWS) {
      show(view);
      String text = browser.texts("#view").get(0);
      assertFalse(
          text.contains("Cart") || text.contains("byte[]") || text.contains("5.72 MiB"),
          view + ": " + text);
    }
    show("flame");
    browser.click("nav [title=buffer]");
    assertShows("#flame", "Pool.<init> · 5.86 KiB");
    assertShows("#totals", "Live5.86 KiB exact");
    assertShows("nav [title=search]", "0 B kept");
    browser.click("nav [title=search]");
    assertShows("#totals", "Kept after0 B");
    assertShows("#flame", "Parser.parse");
  }

  @Test
  void switchesChangeWhatIsCountedAndWhoIsCharged() {
    browser.click("[data-measure=live]");
    assertShows("#flame", "all · 5.72 MiB");
    browser.click("[data-unit=objects]");
    assertShows("#flame", "all · 30");
    show("functions");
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
    show("functions");
    assertEquals("org.acme.json.Parser.parse", firstName());
    browser.click("//th/button[.='Total']");
    assertEquals("com.shop.Main.main", firstName());
    browser.click("//th/button[.='Total']");
    assertEquals("(no stack)", firstName());
    assertShows("tbody", "Deep.recurse120 KiB");
    assertFalse(browser.texts("tbody").get(0).contains("241 KiB"), "recursion counts once");
    show("types");
    // The page has its own copy of the interval's arithmetic, which must give the same margins.
    for (String type : List.of("java.lang.String", "int[]", "(other sites)")) {
      Profile ofType = shop().filter(site -> site.type().equals(type));
      assertShows("tbody", type + Figures.bytes(ofType.heap().allocatedBytes()).replace(" ±", "±"));
    }
  }

  @Test
  void detailsLeadFromAFunctionToItsCallersAndCallees() {
    show("functions");
    browser.click("//td//button[.='com.shop.Cart.add']");
    assertEquals(List.of("Main.main5.72 MiB"), browser.texts("#details [aria-label=Callers] li"));
    assertEquals(
        List.of("Arrays.copyOf5.72 MiB"), browser.texts("#details [aria-label=Callees] li"));
    browser.click("#details [aria-label=Callees] button");
    assertShows("#details h2", "Arrays.copyOf");
    assertShows("#details [aria-label=Allocates]", "byte[]");
  }

  @Test
  void callGraphPansZoomsFocusesAndShrinks() {
    show("graph");
    assertEquals(9, browser.texts("#graph .node").size());
    JsonNode opening = graphTransform();
    JsonNode box = browser.script("document.getElementById('graph').getBoundingClientRect()");
    browser.drag(box.get("x").asInt() + 5, box.get("y").asInt() + 5, 40);
    assertEquals(opening.get("x").asDouble() + 40, graphTransform().get("x").asDouble(), 0.01);
    browser.click("[aria-label='Zoom out']");
    assertTrue(graphTransform().get("k").asDouble() < opening.get("k").asDouble());
    browser.click("#graph [aria-label='com.shop.Cart.add']");
    browser.click("//button[.='Focus the call graph']");
    assertEquals(List.of("main", "add", "copyOf"), browser.texts("#graph .node .name"));
    browser.type(
        "#graph-top", Browser.END + Browser.BACKSPACE + Browser.BACKSPACE + "2" + Browser.ENTER);
    browser.find("#graph-top[value='2']");
    assertEquals(List.of("add", "copyOf"), browser.texts("#graph .node .name"));
  }

  @Test
  void timelineHasMarksAndGrowthHasHolders() {
    show("timeline");
    assertEquals(6, browser.texts(".chart .mark").size());
    assertShows(".chart .mark-label", "order");
    browser.click("//button[.='See what grows']");
    assertShows(".finding.growing", "+977 KiB");
    assertShows(".finding.growing .site", "com.shop.Cart.add(Cart.java:3)");
    assertShows(".finding.growing .holder", "held bystatic Shop.orders→ArrayList");
  }

  @Test
  void aPoolsChunksPointToItsBuffersAndTheTimelineHasTheResidentSize() throws IOException {
    browser.open(urlOf(LeakyPool.profile(), "pool"));
    show("growth");
    assertShows(".finding.growing", "a chunk of Netty's pool; see bytebuf");
    show("timeline");
    assertShows("#view h2", "Resident size");
    browser.click("nav [title^='bytebuf']");
    assertShows("#totals", "Don't add them");
    assertShows("#view h2", "Live over time");
  }

  @Test
  void keyboardReachesFlameTabsAndSearch() {
    browser.type("#flame [tabindex='0']", Browser.DOWN);
    browser.press(Browser.DOWN, Browser.RIGHT, Browser.ENTER);
    assertShows("#details h2", "Cart.add");
    assertShows(":focus", "Cart.add");
    browser.press(Browser.ESCAPE);
    assertShows("#flame", "Parser.parse");
    browser.type("[data-view=flame]", Browser.RIGHT);
    assertShows("[aria-selected=true]", "Call graph");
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
    assertShows("nav", MARKUP);
    for (String view : List.of("functions", "types", "timeline", "growth")) {
      show(view);
      assertShows("#view", MARKUP);
      assertEquals(List.of(), browser.texts("img"));
    }
    browser.click("nav [title^='</script>']");
    show("flame");
    assertShows("#flame", MARKUP);
    assertEquals(List.of(), browser.texts("img"));
  }

  @Test
  void emptyProfilesDifferencesAndBadFragmentsDrawEveryView() throws IOException {
    Model model = Model.get();
    Profile twice = model.profile(Sums.of(List.of(model.data(shop()), model.data(shop()))));
    String difference = urlOf(shop().since(twice), "difference");
    String garbled =
        "#view=constructor&scope=task:9&zoom=1.x.99&top=-4&focus=%&sort=z&selected=all";
    for (String url :
        List.of(urlOf(shop().filter(site -> false), "empty"), shopUrl + garbled, difference)) {
      staysSilent();
      browser.open(url);
      for (String view : VIEWS) {
        show(view);
        String text = browser.texts("header, .workspace").toString();
        assertFalse(text.contains("NaN") || text.contains("undefined"), text);
      }
    }
    show("flame");
    assertShows("#flame", "Cart.add · -5.72 MiB");
  }

  private static String urlOf(Profile profile, String name) throws IOException {
    return Samples.write(profile, folder.resolve(name + ".html")).toUri().toString();
  }

  private static void show(String view) {
    browser.click("[data-view=" + view + "]");
  }

  private static String firstName() {
    return browser.texts("td.name").get(0);
  }

  private static JsonNode graphTransform() {
    return browser.script("({...d3.zoomTransform(document.getElementById('graph'))})");
  }

  private static void assertShows(String selector, String text) {
    List<String> texts = browser.texts(selector);
    assertTrue(
        texts.stream().anyMatch(each -> each.contains(text)),
        () -> selector + " lacks '" + text + "': " + texts);
  }
}
