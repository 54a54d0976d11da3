package dev.statmem.tests.export;

import static dev.statmem.tests.export.Bookshop.afterTenRounds;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.statmem.Engine;
import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.Usage;
import dev.statmem.export.text.Figures;
import dev.statmem.export.text.SiteGroup;
import dev.statmem.internal.model.Peak;
import dev.statmem.internal.model.Run;
import dev.statmem.internal.model.SiteFilter;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.TimelineData;
import dev.statmem.ledger.Arithmetic;
import dev.statmem.ledger.Entry;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.Poisson;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.compare.HealthBuilder;
import dev.statmem.tests.harness.MatrixOnly;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Every figure on the page says what it covers, and an empty view says why it is empty. */
@MatrixOnly
class PageFiguresTest extends PageFixture {
  @Test
  void aTaskMeasuredTenTimesIsOneEntryWhoseCardsAndViewsAgree() throws IOException {
    open(afterTenRounds(), "");
    assertEquals(List.of("import30.0 MiB · 0 B kept10 runs"), browser.texts("nav [title=import]"));
    browser.click("nav [title=import]");
    browser.shows("#covers", "Task “import” on the heap, all 10 runs together");
    browser.shows("#totals", "Allocated30.0 MiB", "Allocated per run3.00 MiB");
    browser.shows("#flame", "all · 30.0 MiB");
    browser.view("runs");
    assertEquals(10, browser.texts("#view tbody tr").size());
    browser.shows("#view tbody tr:last-child", "101 min 40 s3.00 MiB exact0 B exact");
    browser.click("nav [title=checkout]");
    browser.find("#runs-tab[hidden]");
    browser.shows("#flame", "all · 60.0 MiB");
  }

  @Test
  void marginsAfterThinningAreThoseOfTheTextReport() throws IOException {
    Profile thinned = thinned();
    List<SiteGroup> functions =
        SiteGroup.of(thinned, null, site -> site.stack().get(0).methodName());
    Map<String, Function<Usage, Estimate>> measures =
        Map.of("live", Usage::liveBytes, "allocated", Usage::allocatedBytes);
    for (String measure : measures.keySet()) {
      Function<Usage, String> shown = usage -> Figures.bytes(measures.get(measure).apply(usage));
      open(thinned, "#view=functions&measure=" + measure);
      for (SiteGroup function : functions) {
        String row = "//tr[.//button[.='com.shop.Cart." + function.name() + "']]";
        if (measures.get(measure).apply(function.usage()).value() > 0) {
          browser.find(row + "/td[starts-with(@title, '" + shown.apply(function.usage()) + "')]");
        } else {
          browser.lacks("tbody", function.name());
        }
      }
      browser.view("types");
      browser.find("td[title^='" + shown.apply(thinned.heap()) + "']");
    }
  }

  /**
   * Each line takes 8 samples. A thinning leaves the function {@code some} with one of them; {@code
   * beside} has a line that keeps none and one that was not thinned, and {@code gone} has nothing
   * left.
   */
  private static Profile thinned() {
    Ledger ledger = new Ledger("thinned", 0);
    int sizeBytes = 64;
    int intervalBytes = 1 << 19;
    double chance = Poisson.chance(sizeBytes, intervalBytes);
    List<String> functions = List.of("whole", "beside", "some", "beside", "gone");
    for (int line = 0; line < functions.size(); line++) {
      Frame frame = Frame.of("com.shop.Cart", functions.get(line), "Cart.java", line + 1);
      SiteRow site = ledger.addSite(new SiteKey(List.of(frame), false, "Item", List.of(), null));
      for (int i = 0; i < 8; i++) {
        Entry sample = ledger.birth(site, sizeBytes, chance, intervalBytes);
        if (line == 2 && i == 0) {
          ledger.reweigh(sample, chance / 32);
        } else if (line >= 2) {
          ledger.abandon(sample, (line == 2 ? 32 : 128) * sizeBytes / chance);
        }
      }
    }
    Health health = new HealthBuilder(Engine.JVMTI, "made up").intervalBytes(intervalBytes).build();
    return ledger.snapshot(1, health);
  }

  @Test
  void thePageOfTestsSpeaksOfTestsAndJudgesNoGrowth() throws IOException {
    Profile data = afterTenRounds();
    Run run = new Run("junit-1", 0, 0, 1, true);
    Profile tests =
        new Profile(
            run,
            data.rows(),
            0,
            Map.of(),
            data.health(),
            TimelineData.EMPTY,
            Peak.NONE,
            data.measurements(),
            List.of(),
            SiteFilter.NONE,
            Arithmetic.INSTANCE);
    open(tests, "#view=growth");
    browser.shows("#covers", "All tests, while their bodies ran");
    browser.shows("#totals", "Kept after48.0 MiB");
    browser.shows("#view", "Growth is judged within one run");
    browser.find("#verdict[hidden]");
  }

  @Test
  void growthTellsASearchOrAScopeFromNoGrowth() throws IOException {
    open(afterTenRounds(), "#view=growth&search=Catalog");
    browser.shows("#view", "No growing site matches “Catalog”");
    browser.lacks("#view", "found to grow");
    browser.click("//button[.='Clear the search']");
    browser.shows(".growing .site", "Basket.java:9", "Files.java:8");
    browser.search("Basket");
    browser.shows("#view", "The search hides 1 more");
    browser.click("nav [title=import]");
    browser.shows("#view", "What grows is outside task “import”");
    browser.click("//button[.='See what grows']");
    assertEquals(2, browser.texts(".growing:not(.shared)").size());
  }

  @Test
  void aRegionWhoseResourceLeaksShowsThat() throws IOException {
    open(afterTenRounds(), "#view=growth&scope=region:upload");
    assertEquals(List.of("com.shop.Files.put(Files.java:8)"), browser.texts(".growing .site"));
    browser.shows("#totals", "Live direct10.0 MiB");
    browser.view("flame");
    browser.shows(".empty", "only resources were sampled");
    browser.click("//button[.='See direct']");
    browser.shows("#flame", "Files.put · 10.0 MiB");
  }

  @Test
  void aFilterIsNamedAndOneThatKeepsNothingHasNoVerdict() throws IOException {
    open(afterTenRounds().inRegion("checkout"), "");
    browser.shows("nav [aria-current=true]", "Only region “checkout”");
    browser.shows("#verdict", "GROWING", "covers only region “checkout”");
    browser.lacks("nav, main", "hole heap");
    open(afterTenRounds().filter(site -> site.type().equals("char[]")), "");
    browser.shows("#covers", "The sites that a filter kept");
    browser.lacks("nav", "import");
    open(afterTenRounds().inRegion("typo"), "");
    browser.lacks("#verdict", "STEADY");
    for (String view : VIEWS) {
      browser.view(view);
      browser.shows("#view", "No sample was taken in region “typo”");
    }
  }

  @Test
  void otherEmptyViewsSayWhy() throws IOException {
    open(new Bookshop().run(10), "#scope=region:gone&view=holders");
    browser.shows("#covers", "This profile has no region “gone”. The whole heap");
    browser.shows(".empty", "no holders", "holders=true");
    browser.view("types");
    browser.click("nav [title=import]");
    browser.click("[data-measure=live]");
    browser.shows(".empty", "Nothing that was sampled in task “import” is still live");
  }

  @Test
  void aRegionHasItsBytesPerRequestAndTheVerdictItsAge() throws IOException {
    open(afterTenRounds(), "#scope=region:checkout");
    browser.shows("nav [title=checkout]", "61.4 KiB per entry");
    browser.shows("#totals", "Allocated per entry61.4 KiB", "1,000 entries");
    browser.shows("#verdict", "covers the whole program", "came 2.5 s before this profile");
  }

  @Test
  void theTimelineHasTheResidentSizeAndTheHeapsLimit() throws IOException {
    open(afterTenRounds(), "#view=timeline");
    browser.shows(".legend", "resident size, last 150 MiB", "last 50.0 MiB", "limit, 256 MiB");
    browser.shows(
        "#process",
        "The process has 150 MiB resident",
        "not)50.0 MiBgrows",
        "direct (sampled)10.0 MiBgrows");
    String top = "document.querySelector('path.' + arguments[0]).getBBox().y";
    double limit = browser.script(top, "limit").asDouble();
    double resident = browser.script(top, "resident").asDouble();
    double used = browser.script(top, "in-use").asDouble();
    assertEquals((256 - 150) / (150 - 50.0), (resident - limit) / (used - resident), 0.01);
  }

  @Test
  void thePeakAndTheLifetimesFollowTheScope() throws IOException {
    open(afterTenRounds(), "#view=peak");
    browser.shows("#view", "48.0 MiB exact was live in the whole heap", "100.0 s into the run");
    browser.find("#view [aria-label^='com.shop.Basket.<init>, 40.0 MiB']");
    browser.click("nav [title=checkout]");
    browser.shows("#peak", "40.0 MiB exact was live in region “checkout”");
    browser.view("lifetimes");
    browser.shows(
        "#lifetimes li", "Basket.java:9", "still live (at least 1 min)", "life: under 20 s");
    browser.lacks("#lifetimes", "Catalog");
  }

  @Test
  void offHeapKindsStandApartAndSayHowTheyRelate() throws IOException {
    open(afterTenRounds(), "#scope=resource:zlib");
    browser.shows("nav h2", "Outside the heap");
    browser.shows("nav [title=zlib]", "estimated sizes");
    browser.shows("#covers", "Inflaters and deflaters", "These sizes are estimates");
    open(LeakyPool.profile(), "#view=growth");
    browser.shows(".finding.growing", "a chunk of Netty's pool; see bytebuf");
    browser.shows("nav [aria-current=true]", "Whole heap0 B");
    browser.view("timeline");
    browser.shows("#view", "the heap has no timeline", "resident size");
    browser.click("nav [title=bytebuf]");
    browser.shows("#covers", "Don't add them");
    browser.shows("#view h2", "Live over time");
  }

  @Test
  void theHolderGraphLeadsToStacksAndBack() throws IOException {
    open(afterTenRounds(), "#view=holders");
    browser.shows("#holders", "all · 48.0 MiB", "static Shop.orders · 42.0 MiB");
    browser.find("#holders [aria-label='(no path found), 1.00 MiB']");
    browser.shows(
        ".cuts li",
        "Clearing static Catalog.titles frees 1.00 MiB",
        "Another 4.00 MiB exact stays, shared with static Index.<b>.");
    String orders = "#holders [aria-label^='static Shop.orders']";
    String width = "document.querySelector(arguments[0]).getBoundingClientRect().width";
    double share =
        browser.script(width, orders).asDouble() / browser.script(width, "#holders").asDouble();
    assertEquals(42 / 48.0, share, 0.001);
    browser.click(orders);
    browser.shows("#held-heading", "Where these 42.0 MiB were allocated");
    browser.find("#held-stacks [aria-label='com.shop.Basket.<init>, 40.0 MiB']");
    browser.click("#held-stacks [aria-label='com.shop.Catalog.load, 2.00 MiB']");
    browser.shows("#details", "under static Shop.orders", "Catalog.java:212.00 MiB");
    browser.click("//button[.='Back to all holders']");
    browser.find("#holders [aria-label^='static Catalog.titles']");
    assertEquals(List.of(), browser.texts("#held-stacks"));

    browser.view("functions");
    browser.click("//td//button[.='com.shop.Catalog.load']");
    browser.click("//button[.='See its holders']");
    browser.shows("#holders", "all · 8.00 MiB", "static Catalog.titles · 5.00 MiB");
  }
}
