package dev.statmem.tests.export;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.fail;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Tools;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A headless browser, driven through the few WebDriver commands that the tests need. */
final class Browser implements AutoCloseable {
  static final String BACKSPACE = "\uE003";
  static final String TAB = "\uE004";
  static final String END = "\uE010";
  static final String ENTER = "\uE007";
  static final String ESCAPE = "\uE00C";
  static final String RIGHT = "\uE014";
  static final String DOWN = "\uE015";

  private static final Duration HANG = Duration.ofSeconds(Long.getLong("browser.seconds", 120));
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Command driver;
  private final String session;

  private Browser(Command driver, String listening, Map<String, ?> options) {
    this.driver = driver;
    try {
      String sessions = "http://127.0.0.1:" + awaitPort(listening) + "/session";
      session =
          sessions
              + "/"
              + send("POST", sessions, Map.of("capabilities", Map.of("alwaysMatch", options)))
                  .get("sessionId")
                  .asText();
      post("/timeouts", Map.of("implicit", HANG.toMillis() / 2, "script", HANG.toMillis() / 2));
    } catch (Throwable e) {
      driver.close();
      throw e;
    }
  }

  static Browser chromium() {
    String chromium = Tools.program("chromium", "chromium-browser", "google-chrome").toString();
    return new Browser(
        Command.start(new ProcessBuilder(Tools.program("chromedriver").toString(), "--port=0")),
        "started successfully on port ",
        Map.of(
            "goog:chromeOptions", Map.of("binary", chromium, "args", flags()),
            "goog:loggingPrefs", Map.of("browser", "ALL", "performance", "ALL")));
  }

  /** Returns a browser that has no logs and can't be resized. */
  static Browser firefox() throws IOException {
    String firefox = Tools.program("firefox-esr", "firefox").toRealPath().toString();
    String driver = Tools.program("geckodriver").toString();
    List<String> flags = List.of("-headless", "--width=1400", "--height=1200");
    return new Browser(
        Command.start(new ProcessBuilder(driver, "--port=0", "--websocket-port=0")),
        "Listening on 127.0.0.1:",
        Map.of("moz:firefoxOptions", Map.of("binary", firefox, "args", flags)));
  }

  private String awaitPort(String listening) {
    // The port is whole only once its line has ended.
    Pattern line = Pattern.compile(Pattern.quote(listening) + "(\\d+)\\D");
    return await(
            () -> line.matcher(driver.awaitOutput(listening)).results().findFirst(),
            Optional::isPresent,
            "the driver's port")
        .orElseThrow()
        .group(1);
  }

  /** Reads a value until it passes the test, and returns it. */
  static <T> T await(Callable<T> read, Predicate<T> test, String what) {
    long deadlineNanos = System.nanoTime() + HANG.toNanos() / 2;
    try {
      for (T value = read.call(); ; value = read.call()) {
        if (test.test(value)) {
          return value;
        }
        if (System.nanoTime() > deadlineNanos) {
          return fail("Waited in vain for " + what + ", and last saw " + value);
        }
        Thread.sleep(20);
      }
    } catch (Exception e) {
      return fail("Could not read " + what, e);
    }
  }

  private static List<String> flags() {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--window-size=1400,1200",
                "--disable-gpu",
                "--disable-dev-shm-usage",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync"));
    if (System.getProperty("user.name").equals("root")) {
      flags.add("--no-sandbox"); // Chromium won't start as root without it.
    }
    return flags;
  }

  /** Loads a page afresh. */
  void open(String url) {
    post("/url", Map.of("url", "about:blank"));
    post("/url", Map.of("url", url));
  }

  void back() {
    post("/back", Map.of());
  }

  void reload() {
    post("/refresh", Map.of());
  }

  /** Sets the size of the page's window, which may be smaller than a real one can be. */
  void resize(int widthPixels, int heightPixels) {
    Map<String, ?> size =
        Map.of(
            "width", widthPixels, "height", heightPixels, "deviceScaleFactor", 1, "mobile", false);
    post("/goog/cdp/execute", Map.of("cmd", "Emulation.setDeviceMetricsOverride", "params", size));
    awaitTrue("innerWidth === " + widthPixels);
  }

  String url() {
    return send("GET", session + "/url", Map.of()).asText();
  }

  /** Clicks the first match of a CSS selector, or of an XPath if it starts with a slash. */
  void click(String selector) {
    post("/element/" + find(selector) + "/click", Map.of());
  }

  void type(String selector, String keys) {
    post("/element/" + find(selector) + "/value", Map.of("text", keys));
  }

  /** Presses keys, one after another, wherever the focus is. */
  void press(String... keys) {
    List<Map<String, String>> actions = new ArrayList<>();
    for (String key : keys) {
      actions.add(Map.of("type", "keyDown", "value", key));
      actions.add(Map.of("type", "keyUp", "value", key));
    }
    post(
        "/actions",
        Map.of("actions", List.of(Map.of("type", "key", "id", "keys", "actions", actions))));
  }

  /** Drags the pointer from one place in the window to the right. */
  void drag(int x, int y, int pixels) {
    List<?> actions =
        List.of(
            Map.of("type", "pointerMove", "x", x, "y", y),
            Map.of("type", "pointerDown", "button", 0),
            Map.of("type", "pointerMove", "x", x + pixels, "y", y),
            Map.of("type", "pointerUp", "button", 0));
    post(
        "/actions",
        Map.of("actions", List.of(Map.of("type", "pointer", "id", "mouse", "actions", actions))));
  }

  /** Waits for an element, and returns its id. */
  String find(String selector) {
    String using = selector.startsWith("/") ? "xpath" : "css selector";
    return post("/element", Map.of("using", using, "value", selector)).elements().next().asText();
  }

  /** Returns the text of each match of a CSS selector, without waiting. */
  List<String> texts(String selector) {
    List<String> texts = new ArrayList<>();
    script(
            "[...document.querySelectorAll(arguments[0])].map((e) => e.textContent.toWellFormed())",
            selector)
        .forEach(text -> texts.add(text.asText()));
    return texts;
  }

  /** Returns the value of a JavaScript expression. */
  JsonNode script(String expression, Object... arguments) {
    return post("/execute/sync", Map.of("script", "return " + expression, "args", arguments));
  }

  void awaitTrue(String expression) {
    await(() -> script("Boolean(" + expression + ")"), JsonNode::asBoolean, expression);
  }

  /** Waits until some match of a CSS selector holds each text. */
  void shows(String selector, String... parts) {
    for (String part : parts) {
      await(
          () -> texts(selector),
          texts -> texts.stream().anyMatch(text -> text.contains(part)),
          "'" + part + "' in " + selector);
    }
  }

  /** Fails unless the selector has a match, and none holds one of the texts. */
  void lacks(String selector, String... parts) {
    List<String> texts = texts(selector);
    assertFalse(texts.isEmpty(), selector + " is not there");
    for (String part : parts) {
      assertFalse(
          texts.toString().contains(part), () -> selector + " has '" + part + "': " + texts);
    }
  }

  /** Types into the empty search box, and waits until the page has drawn all of the text. */
  void search(String text) {
    type("#search", text);
    String drawn = "new URLSearchParams(location.hash.slice(1)).get('search')";
    await(() -> script(drawn).asText(), text::equals, "the search");
  }

  /** Opens one of the page's tabs. */
  void view(String name) {
    click("[data-view=" + name + "]");
    find("[data-view=" + name + "][aria-selected=true]");
  }

  /** Returns what the console has shown since the last call. */
  List<String> consoleMessages() {
    return post("/se/log", Map.of("type", "browser")).findValuesAsText("message");
  }

  /** Returns what the page has asked for since the last call. */
  List<String> requestedUrls() {
    List<String> urls = new ArrayList<>();
    for (String event :
        post("/se/log", Map.of("type", "performance")).findValuesAsText("message")) {
      if (event.contains("\"Network.requestWillBeSent\"")) {
        try {
          urls.add(JSON.readTree(event).at("/message/params/request/url").asText());
        } catch (IOException e) {
          fail(event, e);
        }
      }
    }
    return urls;
  }

  private JsonNode post(String path, Map<String, ?> body) {
    return send("POST", session + path, body);
  }

  private JsonNode send(String method, String url, Map<String, ?> body) {
    try {
      byte[] content = method.equals("POST") ? JSON.writeValueAsBytes(body) : new byte[0];
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(url))
              .timeout(HANG)
              .method(method, HttpRequest.BodyPublishers.ofByteArray(content))
              .build();
      HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
      assertEquals(200, response.statusCode(), () -> body + " gave " + response.body());
      return JSON.readTree(response.body()).get("value");
    } catch (IOException | InterruptedException e) {
      return fail("The driver did not answer " + url, e);
    }
  }

  @Override
  public void close() {
    try (driver) {
      send("DELETE", session, Map.of());
    }
  }
}
