package dev.statmem.ledger;

import static dev.statmem.Verdict.Kind.GROWING;
import static dev.statmem.Verdict.Kind.INCONCLUSIVE;
import static dev.statmem.Verdict.Kind.SHRINKING;
import static dev.statmem.Verdict.Kind.STEADY;
import static dev.statmem.ledger.SimulatedProgram.MB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Verdict;
import dev.statmem.internal.model.SiteKey;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerdictTest {
  private final SimulatedProgram exact = new SimulatedProgram(1, 0);
  private final SimulatedProgram sampled = new SimulatedProgram(1, 64 << 10);

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a leak, GROWING, 1 2 3 4 5 6 7 8 9 10",
    "the shortest leak, GROWING, 1 2 3 4",
    "a leak that starts late, GROWING, 5 5 5 5 5 5 5 6 7 8",
    "a leak in bursts, GROWING, 1 1 1 9 9 9 17 17 17 25 25 25 33 33 33 41 41",
    "a leak beside a one-time buffer, GROWING, 1 2 3 4 5 96 97 98 99 100",
    "a slow leak after a long warm-up, GROWING, 10 20 30 40 50 60 61 62 63 64",
    "nothing changes, STEADY, 7 7 7 7 7 7",
    "warm-up, STEADY, 1 50 80 90 90 90 90 90 90 90",
    "a buffer half way, STEADY, 1 1 1 1 1 90 90 90 90 90",
    "a buffer at the end, STEADY, 1 1 1 1 1 1 1 1 1 90",
    "two buffers, STEADY, 1 1 1 1 1 50 50 50 99 99",
    "a cache that levels off late, STEADY, 1 2 3 4 5 6 7 8 8 8",
    "a cache that nears its ceiling, STEADY, 0 512 768 896 960 992 1008 1016 1020 1022 1023",
    "a leak behind a fading warm-up, GROWING, 0 200 300 350 370 380 385 390 395 400 405",
    "a sawtooth, STEADY, 1 2 3 4 1 2 3 4 1 2 3 4",
    "a one-time release, STEADY, 90 90 90 90 90 90 1 1 1 1",
    "a queue that drains, SHRINKING, 10 9 8 7 6 5 4 3 2 1",
    "three marks, INCONCLUSIVE, 1 2 3",
  })
  void judgesTheShapeOfASite(String shape, Verdict.Kind expected, String megabytes) {
    int site = exact.site("Item");
    for (String level : megabytes.split(" ", -1)) {
      exact.resize(site, Integer.parseInt(level), MB);
      exact.mark();
    }
    Verdict verdict = exact.verdict();
    assertEquals(expected, verdict.kind(), shape + ": " + verdict);
    assertTrue(verdict.toString().startsWith(expected + ": "));
  }

  @ParameterizedTest
  @CsvSource({"GROWING, 1 2 4 4 8 8 8 8 16 16", "STEADY, 1 2 4 4 8 8 8 8 8 8"})
  void anArrayThatKeepsDoublingIsALeak(Verdict.Kind expected, String megabytes) {
    int site = exact.site("byte[]");
    String capacity = "";
    for (String needed : megabytes.split(" ", -1)) {
      if (!needed.equals(capacity)) {
        exact.free(site, 1);
        exact.allocate(site, 1, Integer.parseInt(needed) * MB);
        capacity = needed;
      }
      exact.mark();
    }
    assertEquals(expected, exact.verdict().kind());
  }

  @Test
  void givesGrowthBySiteRegionAndKindAndNarrowsWithTheView() {
    int slow = exact.site("Slow", "server", "alice");
    int fast = exact.site("Fast", "server", "bob");
    int still = exact.site("Still", "carol");
    int lease = exact.site(new SiteKey(List.of(), false, "Lease", List.of("bob"), "connections"));
    exact.allocate(still, 1, 50 * MB);
    for (int mark = 0; mark < 6; mark++) {
      exact.allocate(slow, 1, MB);
      exact.allocate(fast, 3, MB);
      exact.allocate(lease, 2, 1);
      exact.mark();
    }
    Profile profile = exact.profile();
    Verdict verdict = profile.verdict();

    assertEquals("GROWING: 2.86 MiB per mark in Fast, and 2 more sites.", verdict.toString());
    assertEquals(
        List.of("Fast", "Slow", "Lease"), verdict.growingSites().stream().map(Site::type).toList());
    assertEquals(List.of("server", "bob", "alice"), verdict.growingRegions());
    assertEquals(List.of("connections"), verdict.growingResourceKinds());
    assertEquals(4.0 * MB, verdict.growth().orElseThrow().value());
    assertEquals(3.0 * MB, verdict.regionGrowth("bob").orElseThrow().low());
    assertEquals(2, verdict.resourceGrowth("connections").orElseThrow().high());
    assertEquals(1.0 * MB, profile.inRegion("alice").verdict().growth().orElseThrow().value());
    assertEquals(STEADY, profile.inRegion("carol").verdict().kind());
  }

  @Test
  void survivorsCancelAndThinningIsNoChange() {
    int still = sampled.site("Still");
    sampled.allocate(still, 500 * MB);
    for (int mark = 0; mark < 10; mark++) {
      sampled.mark();
      if (mark % 4 == 0) {
        sampled.thin(still);
      }
    }
    Estimate growth = sampled.verdict().growth().orElseThrow();
    assertEquals(0, growth.value());
    assertEquals(0, growth.standardError());
    assertTrue(0 < growth.high() && growth.high() < MB, growth.toString());
    assertTrue(sampled.verdict().toString().startsWith("STEADY: no growth found; can't rule out "));
  }

  @Test
  void aLeakIsMeasuredThroughThinnings() {
    int leak = sampled.site("Leak");
    for (int mark = 0; mark < 10; mark++) {
      sampled.allocate(leak, 20 * MB);
      sampled.mark();
      if (mark % 3 == 2) {
        sampled.thin(leak);
      }
    }
    // Six marks of 20 MB, with samples that stand for 512 KiB at most.
    double sigmaBytes = Math.sqrt(6 * 20.0 * MB * (512 << 10)) / 6;
    assertEquals(GROWING, sampled.verdict().kind());
    assertEquals(20.0 * MB, sampled.verdict().growth().orElseThrow().value(), 5 * sigmaBytes);
  }

  @Test
  void aLeakSpreadOverManySitesShowsInTheWhole() {
    for (int mark = 0; mark < 10; mark++) {
      for (int i = 0; i < 100; i++) {
        sampled.allocate(sampled.site("Thin"), 50_000);
      }
      sampled.mark();
    }
    Verdict verdict = sampled.verdict();
    assertEquals(List.of(), verdict.growingSites());
    assertTrue(verdict.toString().matches("GROWING: .* in the heap; no site stands out.*Thin."));
  }

  @Test
  void withoutMarksOnlyCollectionsThatShowLivenessCount() {
    int leak = exact.site("Leak");
    int garbage = exact.site("PromotedGarbage");
    for (int second = 1; second <= 2000; second++) {
      exact.allocate(leak, 1, 1000);
      exact.allocate(garbage, 1, MB);
      exact.free(garbage, second % 50 == 0 ? 1 : 0);
      exact.collect(second % 50 == 0, null);
    }
    Verdict verdict = exact.verdict();
    assertEquals(Verdict.Unit.MINUTE, verdict.unit());
    assertEquals(List.of("Leak"), verdict.growingSites().stream().map(Site::type).toList());
    assertEquals(60_000, verdict.growth().orElseThrow().value(), 1e-3);
  }

  @Test
  void cyclesThatEndedWithWarmUpAreNoVerdict() {
    int cache = exact.site("Cache");
    for (int second = 0; second < 30; second++) {
      exact.free(cache, second < 6 ? 0 : 1);
      exact.allocate(cache, second < 6 ? 1 : 6, MB);
      exact.collect(second < 6, null);
    }
    assertInconclusive("no collection has shown what is live since 1970-01-01T00:00:06Z");
  }

  @Test
  void marksOfTwoPhasesAreComparedWithTheirOwnKind() {
    int site = exact.site("Document");
    for (int cycle = 1; cycle <= 6; cycle++) {
      exact.resize(site, 100 + cycle, MB);
      exact.collect(true, "opened");
      exact.resize(site, cycle, MB);
      exact.collect(true, "closed");
    }
    assertEquals(GROWING, exact.verdict().kind());
    assertEquals(0.5 * MB, exact.verdict().growth().orElseThrow().value());
  }

  @Test
  void marksFromLongAgoGiveWayToLaterCollections() {
    int site = exact.site("Item");
    for (int second = 0; second < 30; second++) {
      exact.resize(site, second < 5 ? 40 + second : 50 - second, MB);
      exact.collect(true, second < 5 ? "starting" : null);
    }
    assertEquals(SHRINKING, exact.verdict().kind());
  }

  @Test
  void aDifferenceJudgesOnlyItsOwnTime() {
    int site = exact.site("Item");
    Profile earlier = exact.profile();
    for (int mark = 0; mark < 30; mark++) {
      exact.allocate(site, mark < 26 ? 1 : 2, MB);
      exact.mark();
      earlier = mark == 24 ? exact.profile() : earlier;
    }
    Profile difference = exact.profile().since(earlier);
    assertEquals(5, difference.timeline().points().size());
    assertEquals(2.0 * MB, difference.verdict().growth().orElseThrow().value());
  }

  @Test
  void saysWhatToDoWhenItCannotJudge() {
    int site = exact.site("Item");
    exact.nanosPerPoint = 10_000_000;
    assertInconclusive("Statmem.mark");
    for (int i = 0; i < 10; i++) {
      exact.allocate(site, 1, MB);
      exact.collect(false, null);
    }
    assertInconclusive("no collection has shown what is live");
    exact.collect(false, "step");
    assertInconclusive("marks could not collect");
    for (int i = 0; i < 10; i++) {
      exact.allocate(site, 1, MB);
      exact.collect(true, null);
    }
    assertInconclusive("too recently to tell");
    exact.liveTracking = false;
    assertInconclusive("live tracking is off");
  }

  @Test
  void theLineNamesTheProgramsOwnFrameAndStaysOneLine() {
    List<Frame> stack =
        List.of(
            Frame.of("java.util.Arrays", "copyOf", "Arrays.java", 1),
            Frame.of("shop.Cart", "add\n\u001b\ud800", "Cart.java", 7));
    int site = exact.site(new SiteKey(stack, false, "byte[]", List.of(), null));
    for (int mark = 0; mark < 4; mark++) {
      exact.allocate(site, 1, 1024);
      exact.mark();
    }
    assertEquals(
        "GROWING: 1.00 KiB per mark in byte[] from shop.Cart.add\\u000a\\u001b\\ud800(Cart.java:7)."
            + " Own code is guessed to be shop.",
        exact.verdict().toString());
  }

  @Test
  void findsOneLeakAmongAHundredThousandSites() {
    for (int site = 0; site < 100_000; site++) {
      exact.allocate(exact.site("Still"), 1, 1000);
    }
    int leak = exact.site("Leak");
    for (int mark = 0; mark < 30; mark++) {
      exact.allocate(leak, 1, MB);
      exact.mark();
    }
    assertEquals(List.of("Leak"), exact.verdict().growingSites().stream().map(Site::type).toList());
  }

  private void assertInconclusive(String advice) {
    Verdict verdict = exact.verdict();
    assertEquals(INCONCLUSIVE, verdict.kind());
    assertEquals(Optional.empty(), verdict.growth());
    assertTrue(verdict.toString().contains(advice), verdict.toString());
  }
}
