package dev.statmem.tests.export;

import static dev.statmem.tests.export.Bookshop.afterTenRounds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs axe-core over each view, in both themes. */
@MatrixOnly
class PageAccessibilityTest extends PageFixture {
  private static final String SERIOUS_FINDINGS =
      """
      axe.run({preload: false, resultTypes: ['violations']}).then(({violations}) => violations
          .filter(({impact}) => impact === 'serious' || impact === 'critical')
          .map(({id, nodes}) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`))""";

  private String axe;

  /** The package lies beside the folder of npm's programs, which is on the PATH. */
  @BeforeAll
  void readAxe() throws IOException {
    axe =
        Files.readString(
            Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .map(programs -> Path.of(programs, "../axe-core/axe.min.js"))
                .filter(Files::exists)
                .findFirst()
                .orElseGet(() -> Tools.missing("axe-core from npm, with its .bin on the PATH")));
  }

  private void openWithAxe(String url) {
    browser.open(url);
    browser.script("void function () {" + axe + "\n}()");
  }

  private void check(String what) {
    for (int theme = 0; theme < 2; theme++) {
      browser.script("document.getElementById('theme').click()");
      assertEquals(
          "[]", browser.script(SERIOUS_FINDINGS).toString(), what + " at " + browser.url());
    }
  }

  @BeforeEach
  void widen() {
    browser.resize(1280, 1600);
  }

  @Test
  void axeSeesAFaultThatIsPlanted() throws IOException {
    openWithAxe(urlOf(Samples.shop()));
    browser.script("document.getElementById('covers').style.color = 'var(--wash)'");
    assertTrue(browser.script(SERIOUS_FINDINGS).toString().contains("color-contrast"));
  }

  @Test
  void everyViewOfAProfile() throws IOException {
    // The shop has every kind of colour, and a short table.
    openWithAxe(urlOf(Samples.shop()) + "#selected=com.shop.Cart.add&scope=region:gone");
    for (String view : VIEWS) {
      browser.view(view);
      check(view);
    }
  }

  @Test
  void chosenHoldersSearchesRunsAndTheNarrowWindow() throws IOException {
    String url = urlOf(afterTenRounds());
    openWithAxe(url + "#view=holders&search=Basket");
    browser.click("#holders [aria-label^='static Shop.orders']");
    check("stacks under a holder");
    browser.view("timeline");
    browser.click("#view summary");
    check("the process's memory");
    browser.click("nav [title=import]");
    browser.view("runs");
    check("runs");
    browser.resize(390, 1600);
    openWithAxe(url + "#view=types&search=nothing");
    check("an empty view in a narrow window");
  }

  @Test
  void aComparison() throws IOException {
    openWithAxe(urlOf(ComparisonPageTest.after().since(ComparisonPageTest.before())));
    for (String view : List.of("flame", "graph", "functions")) {
      browser.view(view);
      check(view);
    }
  }

  @Test
  void theLivePageWithAnError() throws IOException {
    try (ServedBookshop shop = new ServedBookshop()) {
      openWithAxe(shop.url() + "?region=checkout");
      shop.answerNextWith(200, "text/html");
      browser.click("#refresh");
      browser.find("#live[data-outcome=failed]");
      check("the live page");
    }
  }
}
