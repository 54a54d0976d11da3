package dev.statmem.tests.export;

import static dev.statmem.tests.export.Samples.shop;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens our files in flamegraph.pl and speedscope. */
class FlameViewersTest {
  private static final Path DEBIAN_FLAMEGRAPH =
      Path.of("/usr/share/perl5/Devel/NYTProf/flamegraph.pl");

  @TempDir Path folder;

  @Test
  void flamegraphPlTakesEveryLine() throws IOException {
    Path script =
        Files.exists(DEBIAN_FLAMEGRAPH) ? DEBIAN_FLAMEGRAPH : Tools.program("flamegraph.pl");
    Path file = Samples.write(shop(), folder.resolve("shop.collapsed"));
    Command.Result result =
        Command.run(Tools.program("perl"), script, "--countname=bytes", file).ok();
    assertEquals("", result.err());
    long bytes = Math.round(shop().heap().allocatedBytes().value());
    assertTrue(
        result.out().contains(String.format(Locale.ROOT, "all (%,d bytes", bytes)), result.out());
    assertTrue(result.out().contains("com.shop.Cart.add (6,000,000 bytes"), result.out());
  }

  @Test
  void speedscopeShowsTheBytesOfBothFormats() throws Exception {
    Path page =
        Tools.program("speedscope")
            .toRealPath()
            .resolveSibling("../dist/release/index.html")
            .normalize();
    try (Browser browser = Browser.chromium()) {
      assertEquals("6,000,000 (25%)", totalOfCartAdd(browser, page, "shop.collapsed"));
      assertEquals("5.72 MB (25%)", totalOfCartAdd(browser, page, "shop.pb.gz"));
    }
  }

  /** Hands over the file the way speedscope's own command does, and reads its table. */
  private String totalOfCartAdd(Browser browser, Path page, String name) throws IOException {
    byte[] content = Files.readAllBytes(Samples.write(shop(), folder.resolve(name)));
    String call =
        "speedscope.loadFileFromBase64('"
            + name
            + "', '"
            + Base64.getEncoder().encodeToString(content)
            + "')";
    Path loader = Files.writeString(folder.resolve(name + ".js"), call, UTF_8);
    browser.open(page.toUri() + "#localProfilePath=" + loader);
    browser.click("//div[contains(text(), 'Sandwich')]");
    String row = "//tr[contains(., 'com.shop.Cart.add')]/td[1]";
    browser.find(row);
    return browser
        .script("document.evaluate(arguments[0], document, null, 2).stringValue", row)
        .asText();
  }
}
