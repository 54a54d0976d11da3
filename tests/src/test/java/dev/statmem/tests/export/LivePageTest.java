package dev.statmem.tests.export;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.statmem.export.Profiles;
import dev.statmem.tests.agent.Agents;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.unattended.Hoarder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The page as a running program serves it. */
@MatrixOnly
class LivePageTest extends PageFixture {
  private static final String PASS_A_MINUTE =
      "((now) => void (Date.now = () => now() + 60_000))(Date.now)";

  private ServedBookshop shop;

  @BeforeEach
  void serve() throws IOException {
    shop = new ServedBookshop();
  }

  @AfterEach
  void stopServing() {
    shop.close();
  }

  /** Clicks, and waits until the page has taken the answer. */
  private void ask(String button, String outcome) {
    browser.click(button);
    browser.find("#live[data-outcome=" + outcome + "]");
  }

  @Test
  void aRefreshKeepsTheViewAndResetsTheAge() {
    browser.open(shop.url() + "#view=flame&scope=region:checkout&search=int[]");
    browser.click("#flame [aria-label^='com.shop.Basket']");
    browser.shows("#details", "Total40.0 MiB");
    String address = browser.url();
    browser.script(PASS_A_MINUTE);
    browser.awaitTrue("document.getElementById('age').textContent.includes('min')");
    ask("#refresh", "done");
    browser.shows("#details", "Total44.0 MiB");
    browser.shows("#totals", "Allocated66.0 MiB");
    browser.shows(".cell.match", "int[] · 44.0 MiB");
    browser.lacks("#flame", "char[]");
    browser.lacks("#age", "min");
    browser.find("#refresh:focus");
    assertEquals(address, browser.url());
    assertEquals(List.of("/actuator/statmem", "/actuator/statmem"), shop.requests);
    browser.reload();
    browser.shows(".cell.match", "int[] · 48.0 MiB");
    browser.lacks("#flame", "char[]");
  }

  @Test
  void itRefreshesByItselfWhenAsked() {
    browser.open(shop.url() + "#view=growth");
    browser.click(".growing summary");
    browser.click("#auto-refresh");
    browser.script(PASS_A_MINUTE);
    browser.find("#live[data-outcome=done]");
    browser.lacks("#totals", "Live48.0 MiB");
    browser.shows("#view details[open]", "Basket.java:9");
  }

  @Test
  void pausesStateTheirCostKeepTheFilterAndAreNotRepeated() {
    browser.open(shop.url() + "?region=checkout&gc=1");
    browser.shows("#collect-cost", "Pauses the program");
    browser.shows("#holders-cost", "0.5 s more per million live objects");
    ask("#collect", "done");
    ask("#find-holders", "done");
    browser.shows("#holders", "static Shop.orders · 48.0 MiB");
    browser.reload();
    browser.shows("#holders", "static Shop.orders · 48.0 MiB");
    browser.shows("#notes", "The holders were found about");
    assertEquals(
        Stream.of("&gc=1", "&gc=1", "&holders=1", "")
            .map(pause -> "/actuator/statmem?region=checkout" + pause)
            .toList(),
        shop.requests);
  }

  @Test
  void aPageOfAnotherSiteCannotPauseTheProgram() throws IOException {
    try (ServedBookshop other = new ServedBookshop()) {
      browser.open(other.url());
      browser.script("location.assign(arguments[0])", shop.url() + "?gc=1");
      browser.shows("pre", "a page of another site");
    }
  }

  @Test
  void errorsAreShownInPlace() {
    browser.open(shop.url());
    shop.answerNextWith(429, "text/plain");
    ask("#collect", "failed");
    browser.shows("#live-status", "The collection failed", "figures. Try again in <b>7 s</b>.");
    for (int i = 0; i < 4; i++) {
      ask("#collect", "done");
    }
    ask("#collect", "failed");
    browser.shows("#live-status", "needs a rest. Try again in");
    browser.lacks("#live-status", "429", "gc=1");
    shop.answerNextWith(200, "text/html");
    ask("#refresh", "failed");
    browser.shows("#live-status", "not a profile");
    ask("#refresh", "done");
    assertEquals(List.of(""), browser.texts("#live-status"));
    shop.close();
    ask("#refresh", "failed");
    browser.shows("#live-status", "these are the earlier figures", "did not answer");
    browser.view("types");
    browser.shows("tbody", "int[]60.0 MiB");
  }

  @Test
  void aSavedCopyHasTheLatestFiguresAndNoButtons() throws IOException {
    browser.open(shop.url());
    ask("#refresh", "done");
    browser.script(
        "void (URL.createObjectURL = (blob) => blob.text().then((text) => (window.saved = text)))");
    browser.script("void (HTMLAnchorElement.prototype.click = () => {})");
    browser.click("#save");
    browser.awaitTrue("window.saved");
    Path copy = Files.writeString(folder.resolve("saved.html"), browser.script("saved").asText());
    assertEquals(1_100, Profiles.read(copy).regionEntries("checkout"));
    browser.open(copy.toUri().toString());
    browser.find("#live[hidden]");
    browser.shows("#verdict", "GROWING", "44.0 MiB");
  }

  @Test
  void aRestartIsNoticed() {
    browser.open(shop.url());
    shop.restart();
    ask("#refresh", "done");
    browser.shows("#live-status", "The program has started again");
  }

  @Test
  void aMistypedRegionIsNamed() {
    browser.open(shop.url() + "?region=typo");
    browser.shows("#verdict", "NO SAMPLES", "region “typo”");
    browser.click("#unfiltered");
    browser.find("#verdict[data-kind=GROWING]");
    browser.open(shop.url() + "?virtual=0");
    browser.shows("#covers", "virtual=0");
  }

  @Test
  void theAgentsOwnEndpointCollectsAndFindsHolders() throws Exception {
    Files.writeString(folder.resolve("token"), "sesame");
    try (Command allowed = hoard("http=0,http-holders=true");
        Command refused = hoard("http=0,http-token-file=token")) {
      browser.open(addressOf(allowed) + "debug/pprof/");
      ask("#collect", "done");
      browser.lacks("#totals", "garbage");
      ask("#find-holders", "done");
      browser.click("#holders [aria-label^='static Hoarder.HOARD']");
      browser.shows("#held-stacks", "Hoarder.leakChunks");

      browser.open(addressOf(refused).replace("//", "//any:sesame@") + "?gc=1");
      assertFalse(browser.url().contains("gc=1"), "a reload would collect again");
      ask("#refresh", "done");
      ask("#find-holders", "failed");
      browser.shows("#live-status", "http-holders=true");
    }
  }

  private Command hoard(String options) {
    return Agents.jvm(Jdk.AT_HAND, folder)
        .flags(Agents.flag(options))
        .start(Hoarder.class.getName(), "wait");
  }

  private static String addressOf(Command program) throws InterruptedException {
    return program.awaitOutput("waiting").replaceFirst("(?s).*(http://[^/\\s]+).*", "$1/");
  }
}
