package dev.statmem.tests.export;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** One Chromium for a class of tests. Each also checks that the console and network stay quiet. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Execution(ExecutionMode.SAME_THREAD)
abstract class PageFixture {
  static final List<String> VIEWS =
      List.of(
          "summary",
          "flame",
          "graph",
          "functions",
          "types",
          "timeline",
          "peak",
          "lifetimes",
          "holders",
          "growth");

  private static final String LOOPBACK = "http://(\\w+:\\w+@)?(127\\.0\\.0\\.1|localhost):\\S+";

  Path folder;
  Browser browser;

  @BeforeAll
  void startBrowser(@TempDir Path pages) {
    folder = pages;
    browser = Browser.chromium();
    browser.open("about:blank");
    browser.requestedUrls();
  }

  @AfterAll
  void stopBrowser() {
    if (browser != null) {
      browser.close();
    }
  }

  @AfterEach
  void staysSilent() {
    List<String> requests = browser.requestedUrls();
    List<String> messages = new ArrayList<>(browser.consoleMessages());
    // The browser itself logs each request that a test has made fail.
    messages.removeIf(message -> message.matches(LOOPBACK + " - Failed to load resource.*"));
    assertEquals(List.of(), messages);
    assertFalse(requests.isEmpty(), "the log should at least have the page");
    requests.forEach(url -> assertTrue(url.matches("file:.*\\.html|" + LOOPBACK), url));
  }

  String urlOf(Profile profile) throws IOException {
    return Samples.write(profile, Files.createTempFile(folder, "page", ".html")).toUri().toString();
  }

  /** Opens the flame graph, unless the fragment names a view. */
  void open(Profile profile, String fragment) throws IOException {
    String flame = fragment.isEmpty() ? "#view=flame" : fragment + "&view=flame";
    browser.open(urlOf(profile) + (fragment.contains("view=") ? fragment : flame));
  }
}
