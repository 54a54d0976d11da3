package dev.statmem.export.text;

import static dev.statmem.export.ShopProfiles.shop;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Holder;
import dev.statmem.Profile;
import dev.statmem.export.ShopProfiles;
import dev.statmem.internal.model.Cut;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.HeavyEntry;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.ledger.Entry;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.compare.HealthBuilder;
import dev.statmem.ledger.log.FoundHolders;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TextReportTest {
  @Test
  void theAnswerComesFirstAndTrustLast() throws IOException {
    String report = report(shop(), TextOptions.DEFAULTS);
    assertTrue(report.matches("(?s)GROWING: The heap gains 977 KiB a mark[^.]*.\n\n.*"), report);
    assertInOrder(
        answer(report),
        "Allocated at  com.shop.Cart.add(Cart.java:3)",
        "in Arrays.copyOf: byte[]",
        "In region     checkout",
        "Held by       static Shop.orders -> ArrayList",
        "To fix",
        "Also growing");
    assertInOrder(
        report,
        "Who allocates: " + Figures.bytes(shop().heap().allocatedBytes()),
        "0%  com.shop.Catalog.load(Catalog.java:21)",
        "in Parser.parse: String",
        "100%  com.shop.Cart.add(Cart.java:3)",
        "What stays",
        "(softly held)",
        "Regions",
        "Measured tasks",
        "Types",
        "What stays of buffer: 5.86 KiB exact",
        "Own code is guessed to be com.shop.",
        "coverage",
        "lost samples 1",
        "truncated at byte 99");
    for (String once : List.of("static Shop.orders", "Own code", "truncated at")) {
      assertEquals(report.indexOf(once), report.lastIndexOf(once), report);
    }
  }

  /** Returns the first 15 lines, which must fit a terminal. */
  private static String answer(String report) {
    List<String> lines = report.lines().limit(15).toList();
    lines.forEach(line -> assertTrue(line.length() <= 100, report));
    return String.join("\n", lines);
  }

  private static final Frame HANDLE = Frame.of("com.shop.Events", "handle", "Events.java", 23);

  /** Returns the report of a run in which each site keeps so many MiB in each of some rounds. */
  private static String keeping(
      int rounds, Map<SiteKey, Integer> mibs, UnaryOperator<Profile> change) throws IOException {
    Ledger ledger = new Ledger("run", 0);
    Map<SiteRow, Integer> rows = new LinkedHashMap<>();
    mibs.forEach((key, mib) -> rows.put(ledger.addSite(key), mib));
    for (int round = 1; round <= rounds; round++) {
      rows.forEach((row, mib) -> ledger.survival(ledger.birth(row, (long) mib << 20, 1, 0)));
      ledger.collected(round * 10_000_000_000L, 1, true, null, HeapUse.UNKNOWN, Resident.NONE);
    }
    Health health =
        new HealthBuilder(Engine.JVMTI, "made up").ownPackages(List.of("com.shop")).build();
    return report(
        change.apply(ledger.snapshot(rounds * 10_000_000_000L, health)), TextOptions.DEFAULTS);
  }

  private static SiteKey under(String className, String method, String type, String kind) {
    return new SiteKey(
        List.of(Frame.of(className, method, null, 0), HANDLE), false, type, List.of(), kind);
  }

  @Test
  void aLeakHasItsLibrarysFunctionsAndAllItsTypes() throws IOException {
    Map<SiteKey, Integer> sites =
        Map.of(
            under("org.json.Text", "read", "byte[]", null), 5,
            under("org.json.Text", "read", "java.lang.String", null), 2,
            under("org.json.Types", "find", "java.util.HashMap$Node", null), 3);
    String answer = answer(keeping(8, sites, profile -> profile));
    assertInOrder(
        answer,
        "60.0 MiB a minute",
        "70% in Text.read: byte[], String",
        "30% in Types.find: HashMap$Node",
        "holders=true");
    FoundHolders none = new FoundHolders(0, Map.of(), Map.of(), List.of());
    assertFalse(keeping(8, sites, none::addTo).contains("holders=true"), "that search was made");
  }

  @Test
  void theGravestKindLeadsAndNoneIsLeftOut() throws IOException {
    String report =
        keeping(
            8,
            Map.of(
                under("org.json.Text", "read", "byte[]", null), 2,
                under("org.net.Pool", "take", "direct", "direct"), 30),
            profile -> profile);
    assertInOrder(
        answer(report),
        "Resource direct gains 180 MiB a minute",
        "in Pool.take",
        "Close or release",
        "Also growing  12.0 MiB a minute at com.shop.Events.handle");
  }

  @Test
  void aLongPathKeepsTheReadersOwnField() throws IOException {
    List<String> path =
        IntStream.range(0, 12)
            .mapToObj(i -> i == 4 ? "Events.cache" : "SomeRatherLongClassName.field" + i)
            .toList();
    Holder holder = new Holder(path, false, new Tally(8, 40 << 20, 8, 0, 0, 0));
    String report =
        keeping(
            8,
            Map.of(under("org.json.Text", "read", "byte[]", null), 5),
            new FoundHolders(0, Map.of(0L, List.of(holder)), Map.of(), List.of())::addTo);
    assertInOrder(answer(report), "... -> Events.cache -> ... -> ", "field11", "To fix");
  }

  @Test
  void aLeakThatWasLetGoIsNotBlamedOnTheHolderOfWhatIsLeft() throws IOException {
    Ledger ledger = new Ledger("run", 0);
    SiteRow leak = ledger.addSite(under("org.json.Text", "read", "byte[]", null));
    List<Entry> leaked = new ArrayList<>();
    for (int round = 1; round <= 13; round++) {
      if (round < 13) {
        leaked.add(ledger.birth(leak, 5 << 20, 1, 0));
        ledger.survival(leaked.get(round - 1));
      } else {
        leaked.subList(1, 12).forEach(ledger::death);
      }
      ledger.collected(round * 10_000_000_000L, 1, true, null, HeapUse.UNKNOWN, Resident.NONE);
    }
    Profile profile =
        ledger.snapshot(130_000_000_000L, new HealthBuilder(Engine.JVMTI, "made up").build());
    FoundHolders after = heldBy("static Other.LAST", 5);
    String answer = answer(report(after.addTo(profile), TextOptions.DEFAULTS));
    assertInOrder(answer, "until it was let go", "It was gone before a search");
    assertFalse(answer.contains("Held by"), answer);

    FoundHolders both = after.orEarlier(heldBy("static Events.CACHE", 20));
    assertInOrder(
        answer(report(both.addTo(profile), TextOptions.DEFAULTS)),
        "until it was let go",
        "Held by       static Events.CACHE");
  }

  private static FoundHolders heldBy(String link, int mibs) {
    Holder holder = new Holder(List.of(link), false, mib(mibs));
    return new FoundHolders(0, Map.of(0L, List.of(holder)), Map.of(), List.of());
  }

  private static Tally mib(int count) {
    return new Tally(1, count << 20, 1, 0, 0, 0);
  }

  @Test
  void aLargeCacheWithTwoWaysInComesFirstAndItsCutIsNoAdvice() throws IOException {
    Cut useless = new Cut("Cache.data", Tally.ZERO, mib(38), List.of("Cache.queue"), 0, 0);
    List<Holder> holders =
        List.of(
            new Holder(List.of("static Small.LIST", "ArrayList"), false, mib(2)),
            new Holder(
                List.of("static Big.CACHE", "Cache.data"), false, mib(38), useless, Doubt.NONE));
    FoundHolders found = new FoundHolders(0, Map.of(0L, holders), Map.of(), List.of());
    Map<SiteKey, Integer> site = Map.of(under("org.json.Text", "read", "byte[]", null), 5);
    assertInOrder(answer(keeping(8, site, found::addTo)), "Big.CACHE", "To fix        Remove");
    assertInOrder(keeping(2, site, found::addTo), "held by static Big", "held by static Small");
  }

  @Test
  void aLongPathKeepsItsEndsInTheAnswerAndIsWholeBelow() throws IOException {
    List<String> path =
        IntStream.range(0, 12).mapToObj(i -> "SomeRatherLongClassName.field" + i).toList();
    Holder holder = new Holder(path, false, new Tally(8, 40 << 20, 8, 0, 0, 0));
    String report =
        keeping(
            8,
            Map.of(under("org.json.Text", "read", "byte[]", null), 5),
            new FoundHolders(0, Map.of(0L, List.of(holder)), Map.of(), List.of())::addTo);
    assertInOrder(answer(report), "field0 -> ... -> ", "field11", "To fix");
    assertTrue(report.contains(holder.toString()), report);
  }

  @Test
  void withNoLeakItLeadsWithWhoAllocatesAndHasNoFalseLeads() throws IOException {
    String report =
        keeping(
            2,
            Map.of(
                under("org.json.Text", "read", "byte[]", null), 50,
                under("java.lang.ClassLoader", "loadClass", "zlib", "zlib"), 1),
            profile -> profile);
    assertInOrder(
        answer(report), "INCONCLUSIVE", "Rising", "Next", "Who allocates", "Events.handle");
    assertFalse(report.contains("zlib"), report);
    assertFalse(report.contains("may be garbage"), "whole collections have seen them");
  }

  @Test
  void aKindsRemarkStandsOnceWhetherOrNotAnyOfItStays() throws IOException {
    for (int staying = 0; staying <= 1; staying++) {
      Ledger ledger = new Ledger("run", 0);
      SiteRow row = ledger.addSite(under("java.util.zip.Deflater", "<init>", "Deflater", "zlib"));
      ledger.death(ledger.birth(row, 1 << 20, 1, 0));
      if (staying == 1) {
        ledger.birth(row, 1 << 20, 1, 0);
      }
      Profile profile = ledger.snapshot(1, new HealthBuilder(Engine.JVMTI, "made up").build());
      String report = report(profile, TextOptions.DEFAULTS);
      assertEquals(2, report.split("These sizes are estimates", -1).length, report);
    }
  }

  @Test
  void onlyAnEntryThatStandsOutIsListed() throws IOException {
    List<HeavyEntry> entries =
        List.of(
            new HeavyEntry(
                "checkout",
                0,
                2_000_000_000,
                "trace-1",
                new Tally(25, 5e6, 25, 0, 0, 0),
                900,
                Map.of(0L, new Tally(25, 5e6, 25, 0, 0, 0))),
            new HeavyEntry(
                "checkout", 0, 1, "lucky", new Tally(3, 12_288, 3, 5e7, 3, 5e7), 900, Map.of()));
    Profile shop = shop();
    Health health =
        HealthBuilder.from(shop.health()).regionEntries(Map.of("checkout", 900L)).build();
    Profile profile =
        new Profile(
            shop.run(),
            shop.rows(),
            0,
            shop.lost(),
            health,
            shop.history(),
            shop.peak(),
            List.of(),
            entries,
            shop.view(),
            shop.operations());
    String report = report(profile, TextOptions.DEFAULTS);
    assertInOrder(
        report,
        "Entries that",
        "4.77 MiB exact",
        "2.00 s",
        "checkout  trace-1",
        "at com.shop.Cart.add");
    assertFalse(report.contains("lucky"), report);
  }

  @Test
  void longListsSayWhatWasLeftOut() throws IOException {
    String report = report(shop(), new TextOptions(2, List.of(), null));
    assertInOrder(report, "Who allocates", "... 4 more left out, with 532 KiB", "What stays");
  }

  @Test
  void ownPackagesNameTheSites() throws IOException {
    String report = report(shop(), new TextOptions(10, List.of("com.shop"), null));
    assertTrue(report.contains("com.shop.Catalog.load(Catalog.java:21)"), report);
    assertFalse(report.contains("Parser.java"), report);
  }

  @Test
  void oneKindLeavesTheHeapOut() throws IOException {
    String report = report(shop(), new TextOptions(10, List.of(), "buffer"));
    assertInOrder(
        report, "Who allocates buffer", "com.shop.Pool.<init>(Pool.java:5)", "com.shop.Lease");
    assertFalse(report.contains("java.lang.String"), report);
  }

  @Test
  void differenceShowsWhatShrank() throws IOException {
    Profile fewer = shop().since(new ShopProfiles("run-2").after(8));
    assertInOrder(
        report(fewer, TextOptions.DEFAULTS), "INCONCLUSIVE", "Change in what stays", "-1.91 MiB");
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
    TextReport.of(profile, options).print(text, false);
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
