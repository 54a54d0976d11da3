package dev.statmem.export.http;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.compare.HealthBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pyroscope's limits, and what Alloy's subtraction of one scrape from the next relies on. */
class ScrapeLimitsTest {
  private final Ledger ledger = new Ledger("run", 0);
  private final SplittableRandom random = new SplittableRandom(3);
  private final List<SiteRow> sites = new ArrayList<>();

  private SiteRow addSite(int depth, int distinctFrames) {
    List<Frame> stack =
        IntStream.range(0, depth)
            .map(i -> i == 0 ? -sites.size() : random.nextInt(distinctFrames))
            .mapToObj(id -> Frame.of("com.shop.C" + id, "run", "C" + id + ".java", 1))
            .toList();
    SiteRow site =
        ledger.addSite(
            new SiteKey(stack, false, "byte[]", List.of("GET /" + sites.size() % 50), null));
    sites.add(site);
    return site;
  }

  @ParameterizedTest
  @CsvSource({"7000, 3, 10", "2000, 60, 20000", "500, 1024, 100"})
  void eachScrapeFitsKeepsTheTotalsAndLetsNoCounterFall(int newSites, int depth, int distinctFrames)
      throws IOException {
    ScrapeLimits limits = new ScrapeLimits();
    Map<String, Double> earlier = new HashMap<>();
    for (int scrape = 1; scrape <= 3; scrape++) {
      for (int i = 0; i < newSites; i++) {
        addSite(depth, distinctFrames);
      }
      sites.forEach(site -> ledger.birth(site, 1 + random.nextInt(1000), 1, 0));
      SiteRow hot = addSite(depth, distinctFrames);
      ledger.birth(hot, 1_000_000, 1, 0);
      Profile whole = ledger.snapshot(scrape, new HealthBuilder(Engine.JVMTI, "fake").build());
      Profile served = limits.next(whole);

      byte[] pprof = Route.ALLOCS.encode(served, false, false);
      int unpackedBytes =
          new GZIPInputStream(new ByteArrayInputStream(pprof)).readAllBytes().length;
      assertTrue(unpackedBytes <= 4 << 20 && served.sites().size() <= 16_000, unpackedBytes + " B");
      assertEquals(
          whole.heap().allocatedBytes().value(), served.heap().allocatedBytes().value(), 0.5);
      assertEquals(whole.heap().liveBytes().value(), served.heap().liveBytes().value(), 0.5);
      Map<String, Double> now = new HashMap<>();
      for (Site site : served.sites()) {
        assertTrue(site.stack().size() <= 998);
        now.put(
            site.stack().isEmpty() ? site.type() : site.stack().get(0).className(),
            site.usage().allocatedBytes().value());
      }
      earlier.forEach((row, bytes) -> assertTrue(now.get(row) >= bytes, row));
      assertEquals(1_000_000, now.get(hot.key().stack().get(0).className()));
      assertTrue(scrape < 3 || now.containsKey("(smaller sites)"));
      earlier = now;
    }
  }
}
