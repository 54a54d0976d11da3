package dev.statmem.tests.export;

import static org.junit.jupiter.api.Assertions.assertEquals;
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
import java.util.regex.Pattern;

/** Headless Chromium, driven through the few WebDriver commands that the tests need. */
final class Browser implements AutoCloseable {
  static final String BACKSPACE = "\uE003";
  static final String END = "\uE010";
  static final String ENTER = "\uE007";
  static final String ESCAPE = "\uE00C";
  static final String RIGHT = "\uE014";
  static final String DOWN = "\uE015";

  private static final Duration HANG = Duration.ofMinutes(2);
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Command driver;
  private final String session;

  Browser() throws Exception {
    String chromium = Tools.program("chromium", "chromium-browser", "google-chrome").toString();
    driver =
        Command.start(new ProcessBuilder(Tools.program("chromedriver").toString(), "--port=0"));
    try {
      String output = driver.awaitOutput("started successfully on port");
      String port =
          Pattern.compile("successfully on port (\\d+)")
              .matcher(output)
              .results()
              .findFirst()
              .orElseThrow()
              .group(1);
      String sessions = "http://127.0.0.1:" + port + "/session";
      Map<String, ?> wanted =
          Map.of(
              "goog:chromeOptions", Map.of("binary", chromium, "args", flags()),
              "goog:loggingPrefs", Map.of("browser", "ALL", "performance", "ALL"),
              "timeouts", Map.of("implicit", HANG.toMillis() / 2));
      session =
          sessions
              + "/"
              + send("POST", sessions, Map.of("capabilities", Map.of("alwaysMatch", wanted)))
                  .get("sessionId")
                  .asText();
    } catch (Throwable e) {
      driver.close();
      throw e;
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

  /** Loads a page afresh, and forgets the logs of earlier ones. */
  void open(String url) {
    post("/url", Map.of("url", "about:blank"));
    consoleMessages();
    requestedUrls();
    post("/url", Map.of("url", url));
  }

  void back() {
    post("/back", Map.of());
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
      return fail("chromedriver did not answer " + url, e);
    }
  }

  @Override
  public void close() {
    try (driver) {
      send("DELETE", session, Map.of());
    }
  }
}
