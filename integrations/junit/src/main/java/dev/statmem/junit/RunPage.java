package dev.statmem.junit;

import dev.statmem.Health;
import dev.statmem.Measurement;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.export.Profiles;
import dev.statmem.internal.model.Peak;
import dev.statmem.internal.model.Run;
import dev.statmem.internal.model.SiteFilter;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TimelineData;
import dev.statmem.internal.spi.Checks;
import dev.statmem.ledger.Arithmetic;
import dev.statmem.ledger.compare.HealthBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the tests of a JVM into one profile, in which each is a region and a measurement.
 * Surefire starts JUnit anew for each class of a fork and for each rerun, so a page outlives a run.
 */
final class RunPage {
  private static final int MAX_SITES = 50_000;
  private static final int MAX_TESTS = 50_000;
  private static final String OTHER_TESTS = "(other tests)";

  private static final int MAX_PAGES = 16;

  // Guarded by the class. A build names one file.
  private static final Map<Path, RunPage> PAGES = new HashMap<>();

  private final long startEpochMillis = System.currentTimeMillis();
  private final long startNanos = System.nanoTime();

  // Guarded by this.
  private final Map<SiteKey, Usage> sites = new LinkedHashMap<>();
  private final List<Measurement> tests = new ArrayList<>();
  private final Map<String, Integer> nameCounts = new HashMap<>();
  private final Map<String, Tally> lost = new HashMap<>();
  private @Nullable Health latestHealth;
  private double resolutionBytes;
  private boolean collected = true;

  private RunPage() {}

  static synchronized RunPage of(Path file) {
    if (PAGES.size() >= MAX_PAGES && !PAGES.containsKey(file)) {
      PAGES.clear();
    }
    return PAGES.computeIfAbsent(file, unused -> new RunPage());
  }

  synchronized void add(String testName, Profile profile) {
    String name = OTHER_TESTS;
    if (tests.size() < MAX_TESTS) {
      int copy = nameCounts.merge(testName, 1, Integer::sum);
      name = copy == 1 ? testName : Checks.shorten(testName + " #" + copy);
      Usage usage = Usage.sum(profile.sitesOf(null));
      tests.add(new Measurement(name, elapsedNanos(), usage, profile.resolutionBytes()));
    }
    for (Site site : profile.rows()) {
      sites.merge(inTest(name, site.key()), site.usage(), Usage::plus);
    }
    profile.lost().forEach((kind, tally) -> lost.merge(kind, tally, Tally::plus));
    latestHealth = profile.health();
    resolutionBytes = Math.max(resolutionBytes, profile.resolutionBytes());
    collected &= profile.health().liveBackedByCollection();
  }

  private SiteKey inTest(String name, SiteKey key) {
    if (sites.size() >= MAX_SITES) {
      return SiteKey.overflow(List.of(name), key.resourceKind());
    }
    List<String> regions = new ArrayList<>(List.of(name));
    regions.addAll(key.regions());
    return new SiteKey(key.stack(), key.truncated(), key.type(), regions, key.resourceKind());
  }

  /** Writes the page, unless no test was added since the last time. */
  synchronized void write(Path file) throws IOException {
    if (latestHealth == null) {
      return;
    }
    List<Site> rows = new ArrayList<>();
    sites.forEach(
        (key, usage) -> rows.add(new Site(rows.size(), key, usage, List.of(), List.of())));
    Run run =
        new Run("junit-" + Long.toHexString(startNanos), startEpochMillis, 0, elapsedNanos(), true);
    Profile profile =
        new Profile(
            run,
            rows,
            resolutionBytes,
            lost,
            health(latestHealth),
            TimelineData.EMPTY,
            Peak.NONE,
            tests,
            List.of(),
            SiteFilter.NONE,
            Arithmetic.INSTANCE);
    latestHealth = null;
    Files.createDirectories(file.resolveSibling(""));
    Profiles.write(profile, file);
  }

  /** There is no coverage, since the JVM's own count includes JUnit. */
  private Health health(Health latest) {
    return new HealthBuilder(latest.engine(), latest.jvm())
        .intervalBytes(Math.round(resolutionBytes))
        .engineIntervalBytes(latest.engineIntervalBytes())
        .resourceIntervalBytes(latest.resourceIntervalBytes())
        .liveTracking(latest.liveTracking())
        .liveBackedByCollection(collected)
        .biasAllowance(latest.biasAllowance())
        .counters(latest.counters())
        .notes(latest.notes())
        .build()
        .withNotes(
            List.of("These are the bodies of tests. Live is what each had left when it ended."));
  }

  private long elapsedNanos() {
    return System.nanoTime() - startNanos;
  }
}
