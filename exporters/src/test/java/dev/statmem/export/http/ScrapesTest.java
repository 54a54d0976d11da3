package dev.statmem.export.http;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.internal.model.HealthData;
import dev.statmem.internal.model.SiteData;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.spi.Model;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ScrapesTest {
  private static final HealthData HEALTH = HealthData.builder(Engine.JVMTI, "fake").build();

  /** The scraper takes each row less its last value, and a row that it didn't have as all new. */
  @Test
  void aScraperSeesEachByteOnceAcrossEvictions() {
    SplittableRandom random = new SplittableRandom(11);
    Ledger ledger = new Ledger("run", 0);
    SiteTable sites = new SiteTable(ledger, 16);
    Scrapes scrapes = new Scrapes();
    Map<SiteKey, Double> last = Map.of();
    Profile served = null;
    for (int scrape = 0; scrape < 300; scrape++) {
      int samples = random.nextInt(60);
      for (int i = 0; i < samples; i++) {
        List<Frame> stack = List.of(Frame.of("Shop", "work", null, random.nextInt(40)));
        ledger.count(sites.rowOf(new SiteKey(stack, false, "byte[]", List.of(), null)), 100, 1, 0);
      }
      served = scrapes.next(Model.get().profile(ledger.snapshot(scrape, HEALTH)));
      Map<SiteKey, Double> rows = new HashMap<>();
      double newBytes = 0;
      for (SiteData site : Model.get().data(served).sites()) {
        double bytes = site.usage().allocated().added().bytes();
        double more = bytes - last.getOrDefault(site.key(), 0.0);
        assertTrue(more >= 0, site::toString);
        newBytes += more;
        rows.put(site.key(), bytes);
      }
      assertEquals(100.0 * samples, newBytes, "scrape " + scrape);
      last = rows;
    }
    assertTrue(served.health().counters().get("evictedSites") > 1000);
  }
}
