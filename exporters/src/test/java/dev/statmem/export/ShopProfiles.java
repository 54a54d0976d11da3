package dev.statmem.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Holder;
import dev.statmem.Measurement;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.compare.HealthBuilder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Profiles of a made-up shop that leaks, with every kind of row that a profile can have. */
public final class ShopProfiles {
  /** Markup, separators, a terminal escape, a lone surrogate and text beyond ASCII. */
  public static final String HOSTILE =
      "</script><img src=x onerror=alert(1)>;\n\u001b[2J\ud800 é😀";

  private static final long INTERVAL_BYTES = 4096;
  private static final long SECOND_NANOS = 1_000_000_000;
  private static final Frame MAIN = frame("com.shop.Main", "main", 10);
  private static final Frame ADD = frame("com.shop.Cart", "add", 3);
  private static final Frame COPY = frame("java.util.Arrays", "copyOf", 3537);
  private static final Frame PARSE = frame("org.acme.json.Parser", "parse", 77);
  private static final Frame LOAD = frame("com.shop.Catalog", "load", 21);

  private final Ledger ledger;
  private final SiteRow leak;
  private final SiteRow churn;
  private final SiteRow lease;
  private int rounds;

  public ShopProfiles(String runId) {
    ledger = new Ledger(runId, 1_700_000_000_000L);
    leak = site("byte[]", List.of("checkout"), null, COPY, ADD, MAIN);
    churn =
        site("java.lang.String", List.of("browse", "search", "browse"), null, PARSE, LOAD, MAIN);
    lease =
        site(
            "com.shop.Lease",
            List.of("checkout"),
            "buffer",
            frame("com.shop.Pool", "<init>", 5),
            MAIN);
    count(
        site(HOSTILE, List.of(HOSTILE), null, Frame.of(HOSTILE, HOSTILE, HOSTILE, 1), MAIN),
        9000,
        40);
    List<Frame> cut =
        List.of(Frame.of("Deep", "recurse", null, 0), Frame.of("Deep", "recurse", null, 0));
    count(ledger.addSite(new SiteKey(cut, true, "int[]", List.of(), null)), 24, 30);
    count(ledger.addSite(SiteKey.overflow(List.of(), null)), 100, 3);
    ledger.countLost(ledger.addSite(SiteKey.lost(null)), new Tally(1, 4100.5, 3.5, 1e7, 9, 1.6e7));
  }

  /** Returns the profile after six rounds, which is the one in the version 1 sample. */
  public static Profile shop() {
    return new ShopProfiles("run-1").after(6);
  }

  /** Runs more rounds, each ending in a mark, and returns the profile. */
  public Profile after(int more) {
    for (int i = 0; i < more; i++) {
      for (int sample = 0; sample < 5; sample++) {
        ledger.survival(ledger.birth(leak, 200_000, chance(200_000), INTERVAL_BYTES));
      }
      for (int sample = 0; sample < 700; sample++) {
        ledger.death(ledger.birth(churn, 48, chance(48), INTERVAL_BYTES));
      }
      ledger.birth(lease, 1000, 1, 0);
      ledger.collected(
          ++rounds * SECOND_NANOS,
          1,
          true,
          rounds == 2 ? HOSTILE : "order",
          HeapUse.UNKNOWN,
          Resident.NONE);
    }
    Profile data = ledger.snapshot(rounds * SECOND_NANOS + 5, health());
    List<Site> sites = new ArrayList<>(data.rows());
    sites.replaceAll(site -> site.id() == leak.id() ? held(site) : site);
    Measurement task =
        new Measurement("search", SECOND_NANOS, sites.get((int) churn.id()).usage(), 4096);
    return data.withSites(sites).withMeasurements(List.of(task));
  }

  public static String written(Profile profile, Format format) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Profiles.write(profile, format, out);
    return out.toString(UTF_8);
  }

  public static Health health() {
    return new HealthBuilder(Engine.JVMTI, "Test VM 17")
        .intervalBytes(INTERVAL_BYTES)
        .engineIntervalBytes(1024)
        .regionIntervalBytes(Map.of(HOSTILE, 512L))
        .resourceIntervalBytes(Map.of("buffer", 0L))
        .jvmAllocatedBytes(24_000_000)
        .liveBackedByCollection(true)
        .biasAllowance(0.03)
        .counters(Map.of("lostSamples", 1L))
        .notes(List.of("The log is truncated at byte 99."))
        .build();
  }

  private static Site held(Site site) {
    Tally live = site.usage().live().added();
    List<Holder> holders =
        List.of(
            new Holder(List.of("static Shop.orders", "ArrayList"), false, live),
            new Holder(List.of(HOSTILE), true, new Tally(1, 200_000, 1, 0, 0, 0)));
    return new Site(site.id(), site.key(), site.usage(), site.liveSamples(), holders);
  }

  private SiteRow site(String type, List<String> regions, String kind, Frame... stack) {
    return ledger.addSite(new SiteKey(List.of(stack), false, type, regions, kind));
  }

  private void count(SiteRow site, long sizeBytes, int samples) {
    for (int i = 0; i < samples; i++) {
      ledger.count(site, sizeBytes, chance(sizeBytes), INTERVAL_BYTES);
    }
  }

  private static double chance(long sizeBytes) {
    return -StrictMath.expm1(-(double) sizeBytes / INTERVAL_BYTES);
  }

  private static Frame frame(String className, String methodName, int line) {
    String fileName = className.substring(className.lastIndexOf('.') + 1) + ".java";
    return Frame.of(className, methodName, fileName, line);
  }
}
