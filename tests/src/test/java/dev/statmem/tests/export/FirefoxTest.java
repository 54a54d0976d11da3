package dev.statmem.tests.export;

import static dev.statmem.tests.export.Bookshop.afterTenRounds;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.statmem.Profile;
import dev.statmem.tests.harness.MatrixOnly;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page's main jobs in the other engine. */
@MatrixOnly
class FirefoxTest {
  @TempDir Path folder;

  @Test
  void findsALeakItsHolderAndAChangeAndRefreshes() throws IOException {
    try (Browser browser = Browser.firefox();
        ServedBookshop shop = new ServedBookshop()) {
      findALeak(browser);
      compare(browser);
      browser.open(shop.url() + "#scope=region:checkout");
      browser.click("#refresh");
      browser.shows("#flame", "all · 66.0 MiB");
      browser.click("#find-holders");
      browser.shows("#holders", "static Shop.orders · 48.0 MiB");
      shop.answerNextWith(429, "text/plain");
      browser.click("#collect");
      browser.shows("#live-status", "Try again in");
    }
  }

  private void open(Browser browser, Profile profile, String name) throws IOException {
    browser.open(Samples.write(profile, folder.resolve(name)).toUri().toString());
  }

  private void findALeak(Browser browser) throws IOException {
    open(browser, afterTenRounds(), "leak.html");
    browser.shows("#verdict", "GROWING", "Basket.java:9", "static Shop.orders");
    browser.press("/");
    browser.search("Shop.java:13");
    browser.shows("#view [role=status]", "Matches: 40.0 MiB");
    browser.click(".cell.match");
    browser.shows("#details:focus", "Shop.java:1340.0 MiB");
    browser.press(Browser.ESCAPE);
    browser.shows(".cell:focus", "Shop.checkout");
    browser.view("graph");
    browser.shows(".node.match", "checkout");
    browser.view("timeline");
    browser.shows(".legend", "limit, 256 MiB");
    browser.click("//button[.='See what grows']");
    browser.shows(".growing", "+4.00 MiB", "Basket.java:9");
    browser.view("holders");
    browser.click("#holders [aria-label^='static Shop.orders']");
    browser.shows("#held-stacks", "Basket.<init> · 40.0 MiB");
    browser.click("#theme");
    browser.back();
    browser.find("#holders [aria-label^='static Catalog.titles']");
    browser.view("functions");
    browser.click("#library");
    browser.type("#own", "com.shop, org.csv");
    browser.click("//td//button[.='com.shop.Catalog.load']");
    browser.shows("#details h2", "Catalog.load");
    browser.shows("td.name", "org.csv.Reader.next");
  }

  private void compare(Browser browser) throws IOException {
    open(browser, ComparisonPageTest.after().since(ComparisonPageTest.before()), "change.html");
    browser.shows("#verdict", "CHANGED");
    browser.view("flame");
    browser.shows(".cell.fell", "▼ Cart.fall");
    browser.view("types");
    assertEquals(List.of("▲ rose", "≈ noise", "≈ noise", "▼ fell"), browser.texts(".trend"));
  }
}
