package dev.statmem.export.text;

import static dev.statmem.export.ShopProfiles.shop;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.export.ShopProfiles;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TextReportTest {
  @Test
  void verdictAndGrowingSitesComeFirstAndHealthLast() throws IOException {
    String report = report(shop(), TextOptions.DEFAULTS);
    assertEquals(shop().verdict().toString(), report.lines().findFirst().orElseThrow());
    assertInOrder(
        report,
        "GROWING",
        "Growing sites",
        "com.shop.Cart.add(Cart.java:3)  byte[] in checkout",
        "held by static Shop.orders -> ArrayList",
        "(softly held)",
        "Own code is guessed to be com.shop.",
        "Heap",
        "allocated ",
        Figures.bytes(shop().heap().allocatedBytes()),
        "Top sites by allocated bytes",
        "0%  com.shop.Catalog.load(Catalog.java:21)",
        "100%  com.shop.Cart.add(Cart.java:3)",
        "Top sites by live bytes",
        "Top types by allocated bytes",
        "Top types by live bytes",
        "Regions",
        "Measured tasks",
        "Resource buffer",
        "5.86 KiB exact",
        "coverage",
        "lost samples 1",
        "truncated at byte 99");
  }

  @Test
  void longListsSayWhatWasLeftOut() throws IOException {
    String report = report(shop(), new TextOptions(2, List.of(), null));
    assertInOrder(
        report,
        "Top sites by allocated bytes",
        "... 4 more left out, with 532 KiB",
        "Top sites by live");
  }

  @Test
  void ownPackagesNameTheSites() throws IOException {
    String report = report(shop(), new TextOptions(10, List.of("com.shop"), null));
    assertTrue(report.contains("com.shop.Catalog.load(Catalog.java:21)"), report);
    assertFalse(report.contains("Parser"), report);
  }

  @Test
  void oneKindLeavesTheHeapOut() throws IOException {
    String report = report(shop(), new TextOptions(10, List.of(), "buffer"));
    assertInOrder(report, "Resource buffer", "com.shop.Pool.<init>(Pool.java:5)", "com.shop.Lease");
    assertFalse(report.contains("java.lang.String"), report);
  }

  @Test
  void differenceShowsWhatShrank() throws IOException {
    Profile fewer = shop().since(new ShopProfiles("run-2").after(8));
    assertInOrder(
        report(fewer, TextOptions.DEFAULTS),
        "INCONCLUSIVE",
        "Top sites by live bytes",
        "-1.91 MiB");
  }

  @Test
  void namesCannotDriveTheTerminal() throws IOException {
    String report = report(shop(), TextOptions.DEFAULTS);
    assertTrue(report.contains(";\\u000a\\u001b[2J\\ud800 é😀"), report);
    assertTrue(report.chars().noneMatch(c -> c < ' ' && c != '\n'));
  }

  @Test
  void siteIsNamedByOwnCodeElseOutsideTheJdkElseInnermost() {
    Frame jdk = Frame.of("java.util.Arrays", "copyOf", null, 0);
    Frame lookalike = Frame.of("com.shopping.Bag", "fill", null, 0);
    Frame own = Frame.of("com.shop.Cart$Item", "add", null, 0);
    assertEquals(own, new SiteNames(List.of("com.shop.*")).frame(List.of(jdk, lookalike, own)));
    assertEquals(own, new SiteNames(List.of("com.shop.Cart")).frame(List.of(jdk, lookalike, own)));
    assertEquals(lookalike, new SiteNames(List.of("org")).frame(List.of(jdk, lookalike, own)));
    assertEquals(jdk, new SiteNames(List.of()).frame(List.of(jdk)));
    assertNull(new SiteNames(List.of()).frame(List.of()));
  }

  private static String report(Profile profile, TextOptions options) throws IOException {
    StringBuilder text = new StringBuilder();
    TextReport.write(profile, options, new Sheet(text, false));
    return text.toString();
  }

  private static void assertInOrder(String report, String... parts) {
    int at = 0;
    for (String part : parts) {
      at = report.indexOf(part, at);
      assertTrue(at >= 0, () -> "'" + part + "' is missing or out of order in:\n" + report);
    }
  }
}
