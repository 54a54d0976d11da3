package dev.statmem.tests.export;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.tests.agent.Agents;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.unattended.Hoarder;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page as a running program serves it. */
class LivePageTest {
  @TempDir Path folder;

  private Command serve(String options) {
    return Agents.jvm(Jdk.AT_HAND, folder)
        .flags(Agents.flag(options))
        .start(Hoarder.class.getName(), "wait");
  }

  private static String urlOf(Command program) throws InterruptedException {
    return program.awaitOutput("waiting").replaceFirst("(?s).*(http://\\S+).*", "$1");
  }

  @MatrixOnly
  @Test
  void theButtonFindsHoldersAndShowsARefusalInPlace() throws Exception {
    try (Command allowed = serve("http=0,http-holders=true");
        Command refused = serve("http=0");
        Browser browser = new Browser()) {
      browser.open(urlOf(allowed));
      for (int search = 0; search < 2; search++) {
        browser.script("document.body.dataset.old = 'yes'");
        browser.click("#find-holders");
        browser.find("body:not([data-old]) .shared .holder");
        assertTrue(browser.texts(".shared .holder").get(0).contains("static Hoarder.HOARD"));
      }
      assertFalse(browser.url().contains("holders=1"), "a reload would search again");
      assertEquals(List.of(), browser.consoleMessages());
      browser.click("#find-holders");
      browser.find("//p[@id='live-status' and contains(., 'used too often')]");
      browser.click("[data-view=types]");
      browser.find("#view table");

      browser.open(urlOf(refused));
      browser.click("#find-holders");
      browser.find("//p[@id='live-status' and contains(., 'http-holders=true')]");
    }
  }
}
