package dev.statmem.tests.export;

import static dev.statmem.tests.export.Bookshop.afterTenRounds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.statmem.tests.harness.MatrixOnly;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The page in a narrow window, under the keyboard, and while it is searched or redrawn. */
@MatrixOnly
class PageHandlingTest extends PageFixture {
  /** Lists what reaches past the window's sides, or needs scrolling sideways. */
  private static final String CUT_ELEMENTS =
      """
      [...document.querySelectorAll('html, body *:not(svg *, option, optgroup, .cell, input)')]
          .filter((e) => e.getBoundingClientRect().right > innerWidth
              || e.scrollWidth > e.clientWidth + 1 && getComputedStyle(e).overflowX === 'auto')
          .map((e) => e.outerHTML.slice(0, 80))""";

  private String url;

  @BeforeAll
  void writePage() throws IOException {
    url = urlOf(afterTenRounds());
  }

  @BeforeEach
  void widen() {
    browser.resize(1280, 900);
  }

  @ParameterizedTest
  @ValueSource(ints = {390, 640, 960})
  void aNarrowWindowCutsNothingAndOpensTheDetailsInSight(int widthPixels) {
    browser.resize(widthPixels, 800);
    browser.open(url);
    for (String view : VIEWS) {
      browser.view(view);
      browser.script("document.querySelectorAll('details').forEach((each) => each.open = true)");
      assertEquals("[]", browser.script(CUT_ELEMENTS).toString(), view);
    }
    browser.view("functions");
    browser.click("tbody tr:nth-child(50) button");
    JsonNode panel =
        browser.script("document.getElementById('details').getBoundingClientRect().toJSON()");
    assertTrue(
        panel.get("top").asInt() >= 0 && panel.get("bottom").asInt() <= 800, panel::toString);
    assertTrue(panel.get("height").asInt() > 200, panel::toString);
    String rowTop = "document.querySelector('.selected button').getBoundingClientRect().top";
    double topPixels = browser.script(rowTop).asDouble();
    assertTrue(topPixels >= 0 && topPixels < panel.get("top").asDouble(), "the row is in sight");
    browser.click("[aria-label='Close the details']");
    browser.click(widthPixels < 800 ? "option[value='resource:zlib']" : "nav [title=zlib]");
    browser.shows("#covers", "zlib");
  }

  @Test
  void focusMovesToTheDetailsAndBack() {
    browser.open(url + "#view=functions");
    browser.type("//td//button[.='com.shop.Basket.<init>']", Browser.ENTER);
    browser.find("#details:focus");
    browser.press(Browser.TAB, Browser.ENTER);
    browser.shows("td :focus", "Basket.<init>");
    browser.press(Browser.ENTER);
    browser.type("#details [aria-label=Callers] button", Browser.ENTER);
    browser.shows("#details:focus h2", "Shop.checkout");
    browser.press(Browser.ESCAPE);
    browser.shows("td :focus", "Basket.<init>");
    browser.find("#details[hidden]");
  }

  @Test
  void theListOfPartsIsOneStopForTab() {
    browser.open(url);
    browser.type("nav [aria-current=true]", Browser.DOWN);
    browser.press(Browser.ENTER);
    browser.shows("nav [aria-current=true]:focus", "checkout");
    browser.press(Browser.TAB);
    browser.find("[role=tab]:focus");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Shop.java:13",
        " shop.java: 13 ",
        "int[] from com.shop.Shop.checkout(Shop.java:13).",
        "at com.shop.Shop.checkout(Shop.java:13)"
      })
  void aLineIsFoundAsItIsPrinted(String search) {
    browser.open(url + "#search=" + URLEncoder.encode(search, UTF_8));
    browser.shows("#view [role=status]", "Matches: 40.0 MiB");
    assertEquals(List.of("Shop.checkout · 60.0 MiB"), browser.texts(".cell.match"));
    browser.view("graph");
    assertEquals(List.of("checkout"), browser.texts(".node.match .name"));
    browser.view("functions");
    assertEquals(List.of("com.shop.Shop.checkout"), browser.texts("td.name"));
    browser.view("growth");
    assertEquals(List.of("com.shop.Basket.<init>(Basket.java:9)"), browser.texts(".growing .site"));
  }

  @Test
  void aMatchThatIsOutOfSightSaysWhereItIs() {
    browser.open(url + "#view=flame");
    browser.click("#flame [aria-label^='com.shop.Shop.checkout']");
    browser.search("Reader.next");
    browser.shows(
        "#view [role=status]", "No match in the zoomed box. Outside the zoomed box: 30.0");
    browser.open(url + "#search=Support77.");
    browser.shows("#view [role=status]", "Matches: 93 B", "too narrow to draw");
    browser.shows(".cell.hides-match", "Main.main");
    browser.view("graph");
    assertEquals(List.of("createProxiedInstance"), browser.texts(".node.match .name"));
    browser.open(url + "#search=Reader.next&library=off&own=com.shop");
    browser.click("//button[.='Show the library frames that do']");
    browser.shows(".cell.match", "Reader.next");
  }

  @Test
  void aClickAfterTypingOwnCodeIsNotLost() {
    browser.open(url + "#view=functions&library=off");
    browser.type("#own", "com.shop, org.csv");
    browser.click("//td//button[.='com.shop.Catalog.load']");
    browser.shows("#details h2", "Catalog.load");
    browser.shows("td.name", "org.csv.Reader.next");
  }

  @Test
  void aResizeLeavesStacksOpen() {
    browser.open(url + "#view=growth");
    browser.click(".growing summary");
    browser.script("document.querySelector('.growing').dataset.old = 'yes'");
    browser.resize(1000, 900);
    browser.awaitTrue("!document.querySelector('[data-old]')");
    assertEquals(1, browser.texts("#view details[open]").size());
    browser.shows("#view details[open]", "Basket.java:9");
  }

  @Test
  void goingBackKeepsTheTheme() {
    browser.open(url + "#theme=light");
    browser.view("types");
    browser.click("#theme");
    browser.back();
    browser.find(".story");
    assertEquals("dark", browser.script("document.documentElement.dataset.theme").asText());
    assertTrue(browser.url().endsWith("#theme=dark"), browser.url());
  }
}
