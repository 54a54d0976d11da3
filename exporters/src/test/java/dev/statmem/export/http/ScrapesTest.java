package dev.statmem.export.http;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteTable;
import dev.statmem.ledger.compare.HealthBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class ScrapesTest {
  private static final Health HEALTH = new HealthBuilder(Engine.JVMTI, "fake").build();

  private static final int SAMPLE_BYTES = 100;

  private final SplittableRandom random = new SplittableRandom(11);
  private final Ledger ledger = new Ledger("run", 0);
  private final SiteTable sites = new SiteTable(ledger, 16);
  private double trueBytes;

  /** Counts as Alloy does: each row less its last value ever, and a new row as all new. */
  private static final class Scraper {
    private final Map<SiteKey, Double> last = new HashMap<>();
    double bytes;

    void read(Profile answer) {
      for (Site site : answer.rows()) {
        double now = site.usage().allocated().bytes();
        double more = now - last.getOrDefault(site.key(), 0.0);
        assertTrue(more >= 0, site::toString);
        bytes += more;
        last.put(site.key(), now);
      }
    }
  }

  /** Samples some of 40 lines, from the given one on. */
  private Profile allocate(int firstLine) {
    for (int left = random.nextInt(60); left > 0; left--) {
      int line = firstLine + random.nextInt(40);
      List<Frame> stack = List.of(Frame.of("Shop", "work", null, line));
      SiteKey site = new SiteKey(stack, false, "byte[]", List.of("region " + line % 2), null);
      ledger.count(sites.rowOf(site), SAMPLE_BYTES, 1, 0);
      trueBytes += SAMPLE_BYTES;
    }
    return ledger.snapshot(0, HEALTH);
  }

  @Test
  void eachOfSeveralScrapersSeesEachByteOnceAcrossEvictions() {
    Scrapes scrapes = new Scrapes();
    List<Scraper> scrapers = List.of(new Scraper(), new Scraper(), new Scraper());
    Profile answer = null;
    for (int scrape = 0; scrape < 300; scrape++) {
      Scraper scraper = scrapers.get(random.nextInt(scrapers.size()));
      Profile snapshot = allocate(0);
      answer = scrapes.next(snapshot, /* subtracts= */ scraper == scrapers.get(0));
      scraper.read(answer);
      assertEquals(trueBytes, scraper.bytes, "scrape " + scrape);
      assertEquals(
          snapshot.inRegion("region 1").heap().allocatedBytes().value(),
          answer.inRegion("region 1").heap().allocatedBytes().value());
    }
    assertTrue(answer.health().counters().get("evictedSites") > 1000);
  }

  @Test
  void pastTheCapScrapersStillCountTrueAndOtherReadersGetTheWholeTotal() {
    int maxRows = 100;
    Scrapes scrapes = new Scrapes(/* maxFrames= */ maxRows * 65);
    List<Scraper> scrapers = List.of(new Scraper(), new Scraper());
    Profile answer = null;
    for (int scrape = 0; scrape < 300; scrape++) {
      Scraper scraper = scrapers.get(scrape % 2);
      Profile snapshot = allocate(5 * scrape);
      answer = scrapes.next(snapshot, /* subtracts= */ true);
      scraper.read(answer);
      assertEquals(trueBytes, scraper.bytes, "scrape " + scrape);
      assertTrue(answer.sites().size() <= snapshot.sites().size() + maxRows);
      Profile whole = scrapes.next(snapshot, /* subtracts= */ false);
      assertEquals(trueBytes, whole.heap().allocatedBytes().value());
    }
    assertTrue(answer.health().notes().toString().contains("evicted long ago"));
  }
}
