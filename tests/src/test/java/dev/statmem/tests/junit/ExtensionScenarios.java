package dev.statmem.tests.junit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Measurement;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.export.Profiles;
import dev.statmem.tests.harness.Scenarios;
import dev.statmem.tests.junit.Launch.Ending;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs the fixtures through the launcher. The working folder is the child's own. */
public final class ExtensionScenarios {
  private static final Path PAGE = Path.of("target/statmem-tests.html");
  private static final String AUTO_DETECT = "junit.jupiter.extensions.autodetection.enabled=true";

  private ExtensionScenarios() {}

  /** It runs first, while the JVM has most to load. */
  public static void aColdTestWithinItsBudgetPasses() {
    Launch launch = Launch.of(Fixtures.WithinBudget.class).passed(206);
    assertEquals(2048, launch.one("toTheByte").bytes("allocated"));
    assertEquals(0, launch.one("inheritsTheBudget").bytes("allocated"));
    assertEquals(503 << 10, launch.one("keepsLittle").bytes("allocated"));
    assertEquals(3 << 10, launch.one("keepsLittle").bytes("kept"));
    assertEquals(0, launch.one("keepsNoneOfItsHumongousArrays").bytes("kept"));
    assertFalse(Files.exists(PAGE));
  }

  public static void aTestOverItsBudgetFailsWithItsSites() {
    Launch launch = Launch.of(Fixtures.OverBudget.class);
    List<String> repeats = launch.all("oneObject").stream().map(Ending::failure).toList();
    assertEquals(200, repeats.size());
    assertEquals(List.of(repeats.get(0)), repeats.stream().distinct().toList());
    assertMatches(
        "java.lang.AssertionError: @AllocatesNothing: the test allocated 16 bytes in 1 object, over"
            + " its budget of 0.\n  16 bytes in 1 object: java.lang.Object\n"
            + "\tat dev.statmem.tests.junit.Fixtures.OverBudget.oneObject\\(Fixtures.java:\\d+\\)",
        repeats.get(0));
    assertMatches(
        ".*2,048 bytes in 2 objects, over its budget of 2,047.*at .*churn.*at .*oneByteOver.*",
        launch.one("oneByteOver").failure());
    assertMatches(".*kept 2,048 bytes in 1 object.*", launch.one("keepsTooMuch").failure());
    assertFalse(launch.one("keepsTooMuch").failure().contains("churn"));
    assertEquals(List.of(true, true, false), passes(launch.all("sized")));
    assertEquals(
        List.of(0L, 1024L, 16L),
        launch.all("dynamic").stream().map(ending -> ending.bytes("allocated")).toList());
    assertEquals(List.of(true, false, false), passes(launch.all("dynamic")));
    assertEquals(8, launch.all("lookAlikes").size());
    launch.all("lookAlikes").forEach(each -> assertMatches(".*over its budget.*", each.failure()));
    assertEquals("java.lang.IllegalStateException: mine", launch.one("throwsItsOwn").failure());
    assertMatches(".*TestAbortedException.*", launch.one("aborts").failure());
    assertMatches(".*@AllocatesAtMost.*'lots' is not a size.*", launch.one("badSize").failure());
    assertMatches(".*warmUps is -1.*", launch.one("badWarmUps").failure());
  }

  public static void parallelTestsAreKeptApart() {
    Launch launch =
        Launch.of(
                Fixtures.Parallel.class,
                "junit.jupiter.execution.parallel.enabled=true",
                "junit.jupiter.execution.parallel.mode.default=concurrent",
                "junit.jupiter.execution.parallel.config.strategy=fixed",
                "junit.jupiter.execution.parallel.config.fixed.parallelism=2")
            .passed(2);
    assertTrue(launch.one("small").bytes("allocated") >= 100 << 10);
    assertTrue(launch.one("largeOnAnotherThread").bytes("allocated") >= 1000 << 10);
  }

  public static void theAnnotationGivesFiguresAndAPage() throws IOException {
    checkFigures(Launch.of(Fixtures.Profiled.class).passed(2));
    assertEquals(Optional.empty(), Statmem.current());
    assertTrue(Files.readString(PAGE).contains("churns()"));
    Files.delete(PAGE);
  }

  public static void autoDetectionListsEveryTest() throws IOException {
    assertEquals(Map.of(), Launch.of(Fixtures.Plain.class).one("keeps").entry());
    Launch launch =
        Launch.of(Fixtures.Plain.class, AUTO_DETECT, "statmem.junit.report=new/%p.json").passed(2);
    checkFigures(launch);
    Profile profile = Profiles.read(Path.of("new", ProcessHandle.current().pid() + ".json"));
    assertEquals(2, profile.measurements().size());
    for (Measurement test : profile.measurements()) {
      Ending ending = launch.one(test.name().replaceAll(".* > |\\(\\)", ""));
      assertEquals((double) ending.bytes("allocated"), test.usage().allocatedBytes().value(), 1);
      assertEquals(
          (double) ending.bytes("kept"),
          profile.inRegion(test.name()).heap().liveBytes().value(),
          1);
    }
  }

  /** Surefire launches JUnit anew for each class of a fork, and for each rerun. */
  public static void thePageKeepsTheTestsOfEveryLaunch() throws IOException {
    Launch.of(Fixtures.Profiled.class, "statmem.junit.report=all.json").passed(2);
    Launch.of(Fixtures.Plain.class, AUTO_DETECT, "statmem.junit.report=all.json").passed(2);
    assertEquals(4, Profiles.read(Path.of("all.json")).measurements().size());
  }

  public static void noPeakIsTooBrief() {
    Launch launch = Launch.of(Fixtures.Peaks.class);
    assertEquals("", launch.one("holdsLittleAtATime").failure());
    assertMatches(
        "(?s).*at one time held [45],\\d+,\\d+ bytes in .*over its budget of 4,194,304.*Peaks.hold.*",
        launch.one("holdsTooMuchForAMoment").failure());
  }

  public static void workThatIsHandedOnCountsAndOtherWorkGetsAWarning() {
    Launch launch = Launch.of(Fixtures.HandsOff.class);
    assertMatches(
        "(?s).*allocated 2\\d,\\d+ bytes.*over its budget.*", launch.one("followed").failure());
    assertEquals("", launch.one("unseen").failure() + launch.one("propagated").failure());
    assertMatches(
        ".*did not see.* [\\d.]+ MiB on \"plain-pool\".*Statmem.propagate.*",
        launch.one("unseen").entry().get("statmem.warning"));
    assertFalse(launch.one("propagated").entry().containsKey("statmem.warning"));
  }

  /** At 4 KiB, the standard error of B bytes is at most the root of 4096 B. Six of them pass. */
  private static void checkFigures(Launch launch) {
    assertEquals(
        8 << 20,
        (double) launch.one("churns").bytes("allocated"),
        6 * Math.sqrt(4096.0 * (8 << 20)));
    assertEquals(0, launch.one("churns").bytes("kept"));
    assertEquals(
        4 << 20, (double) launch.one("keeps").bytes("kept"), 6 * Math.sqrt(4096.0 * (4 << 20)));
  }

  public static void aRunningSamplerIsSharedAndLeftAsItWas() {
    try (Sampler sampler = Statmem.start(Scenarios.options())) {
      for (int run = 0; run < 2; run++) {
        Launch launch = Launch.of(Fixtures.Budgeted.class).passed(2);
        assertEquals(1024, launch.one("allocates").bytes("allocated"));
      }
      assertSame(sampler, Statmem.current().orElseThrow());
      assertEquals(Map.of(), sampler.snapshot().health().regionIntervalBytes());

      sampler.pause();
      Launch.of(Fixtures.Budgeted.class)
          .all()
          .forEach(each -> assertMatches(".*can't be checked.*paused.*", each.failure()));
    }
  }

  // The rest are not public, since they run only by name.

  /** For the bytecode engine, which takes seconds to start. */
  static void budgetsHoldOnOneSampler() {
    Sampler sampler = Statmem.start(Scenarios.options());
    try (sampler) {
      aColdTestWithinItsBudgetPasses();
      aTestOverItsBudgetFailsWithItsSites();
      parallelTestsAreKeptApart();
    }
  }

  static void aLongRunRenewsItsSamplerAndStaysExact() {
    Launch launch = Launch.of(Fixtures.Many.class).passed(700);
    launch.all().forEach(each -> assertEquals(1024, each.bytes("allocated")));
    assertTrue(Fixtures.Many.SAMPLERS.size() > 1);
    assertEquals(Optional.empty(), Statmem.current());
  }

  static void hotCodeAllocatesNothing() {
    Launch.of(Fixtures.Hot.class).passed(20);
  }

  static void aBudgetThatCannotBeCheckedFails() {
    SamplerOptions options = Scenarios.options();
    assertUnchecked(options.withOnlyRegions("other"), "allocates", "only other regions");
    assertUnchecked(options.withMaxSites(1), "allocates", "maxSites");
    assertUnchecked(options.withMaxLiveSamples(0), "keeps", "live tracking");
  }

  private static void assertUnchecked(SamplerOptions options, String test, String reason) {
    Sampler sampler = Statmem.start(options);
    try (sampler) {
      assertMatches(
          ".*can't be checked.*" + reason + ".*",
          Launch.of(Fixtures.Budgeted.class).one(test).failure());
    }
  }

  static void collectionsRunOnlyForKeptAfter() {
    long before = fullCollections();
    Launch launch =
        Launch.of(
            Fixtures.Profiled.class, "statmem.junit.keptAfter=false", "statmem.junit.report=a.txt");
    assertFalse(launch.passed(2).one("keeps").entry().containsKey("statmem.keptBytes"));
    assertEquals(before, fullCollections());
    Launch.of(Fixtures.Budgeted.class).passed(2);
    assertEquals(before + 2, fullCollections());
  }

  private static long fullCollections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .filter(collector -> collector.getName().equals("G1 Old Generation"))
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }

  static void badSettingsAreNamedAndAMissingPageFailsNoTest() throws IOException {
    for (String key : List.of("report", "interval", "keptAfter", "engine")) {
      String setting = "statmem.junit." + key;
      assertMatches(
          ".*" + setting + ": .*nonsense.*",
          Launch.of(Fixtures.Profiled.class, setting + "=nonsense").one("keeps").failure());
    }
    Files.writeString(Path.of("file"), "");
    Launch.of(Fixtures.Profiled.class, "statmem.junit.report=file/page.html").passed(2);
  }

  /** For a JVM in which the chosen engine can't start. */
  static void withoutASamplerOnlyBudgetsFail() {
    Launch.of(Fixtures.Profiled.class).passed(2);
    assertMatches(
        ".*can't check the budget.*shim.*",
        Launch.of(Fixtures.Budgeted.class).one("allocates").failure());
  }

  private static List<Boolean> passes(List<Ending> endings) {
    return endings.stream().map(ending -> ending.failure().isEmpty()).toList();
  }

  private static void assertMatches(String pattern, String text) {
    assertTrue(text.matches("(?s)" + pattern), text);
  }
}
