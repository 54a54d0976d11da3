package dev.statmem.tests.leaks;

import static dev.statmem.Verdict.Kind.GROWING;
import static dev.statmem.Verdict.Kind.INCONCLUSIVE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Resource;
import dev.statmem.Sampler;
import dev.statmem.Site;
import dev.statmem.Statmem;
import dev.statmem.Timeline;
import dev.statmem.Verdict;
import dev.statmem.tests.harness.Scenarios;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Programs that leak and programs that don't, each run in a child JVM by {@link LeakTest}. */
final class LeakScenarios {
  private static final int MIB = 1 << 20;
  private static final int CHUNK_BYTES = 512;
  private static final int CHUNK_HEADER_BYTES = 16;
  private static final long INTERVAL_BYTES = 32 << 10;

  private static final List<Object> leaked = new ArrayList<>();
  private static final List<Object> buffers = new ArrayList<>();
  private static final Deque<Object> cache = new ArrayDeque<>();

  @SuppressWarnings("UnusedVariable") // The write keeps the allocation from being optimised away.
  private static volatile Object garbage;

  private LeakScenarios() {}

  static void marksFindALeak() {
    try (Sampler sampler = start()) {
      for (int mark = 0; mark < 7; mark++) {
        leak(2 * MIB);
        refresh(2 * MIB, 4 * MIB);
        Statmem.mark("step");
      }
      Profile profile = sampler.snapshot();
      List<Timeline.Point> marks =
          profile.timeline().points().stream().filter(point -> point.label() != null).toList();
      assertEquals(7, marks.size());
      assertTrue(marks.stream().allMatch(Timeline.Point::showsLiveness));
      Site site = assertLeaks(profile, Verdict.Unit.MARK);
      // The growth is taken over the last four steps.
      double sigmaBytes = Math.sqrt(4.0 * 2 * MIB * INTERVAL_BYTES) / 4;
      assertEquals(2 * MIB, profile.verdict().growth(site).orElseThrow().value(), 6 * sigmaBytes);
    }
  }

  static void anUnforcedCollectionShowsLiveness() throws InterruptedException {
    try (Sampler sampler = start()) {
      while (livenessPoints(sampler) == 0) {
        refresh(20 * MIB, 48 * MIB);
        Thread.sleep(20);
      }
    }
  }

  static void youngCollectionsShowNoLiveness() {
    try (Sampler sampler = start()) {
      for (int round = 0; round < 40; round++) {
        // Every other round overflows the survivor space, which promotes objects early.
        refresh(round % 2 * 2 * MIB, 2 * MIB);
        churn(8 * MIB);
        assertEquals(0, livenessPoints(sampler));
      }
      assertTrue(sampler.snapshot().timeline().points().size() >= 30);
      assertEquals(INCONCLUSIVE, sampler.snapshot().verdict().kind());
    }
  }

  static void cyclesFindALeak() throws InterruptedException {
    assertLeaks(serve(/* leakBytes= */ MIB / 4), Verdict.Unit.MINUTE);
  }

  static void cyclesClearASteadyProgram() throws InterruptedException {
    Verdict verdict = serve(/* leakBytes= */ 0).verdict();
    assertEquals(Verdict.Kind.STEADY, verdict.kind(), verdict.toString());
  }

  /**
   * Works until G1 has finished 15 cycles of its own accord, and there is a verdict. A last cycle
   * that spares much garbage leaves none until the next has shown that the rise didn't go on.
   */
  private static Profile serve(int leakBytes) throws InterruptedException {
    try (Sampler sampler = start()) {
      long fullCollections = fullCollections();
      fill(buffers, 80 * MIB);
      Profile profile = sampler.snapshot();
      for (long seen = 0, rounds = 0;
          seen < 15 || rounds < 80 || profile.verdict().kind() == INCONCLUSIVE;
          rounds++) {
        leak(leakBytes);
        refresh(4 * MIB, 16 * MIB);
        churn(8 * MIB);
        Thread.sleep(20);
        seen = livenessPoints(sampler);
        profile = sampler.snapshot();
      }
      long cycles = livenessPoints(sampler) - (fullCollections() - fullCollections);
      assertTrue(cycles >= 10, "only " + cycles + " points came from concurrent cycles");
      return profile;
    }
  }

  static void droppedMemoryIsInconclusive() {
    try (Sampler sampler = Statmem.start(Scenarios.options().withLeakWatch(false))) {
      fill(leaked, 200 * MIB);
      leaked.clear();
      Profile profile = sampler.snapshot();
      assertFalse(profile.health().liveBackedByCollection());
      assertEquals(INCONCLUSIVE, profile.verdict().kind(), profile.verdict().toString());
    }
  }

  static void marksUnderEpsilonSaySo() {
    try (Sampler sampler = start()) {
      for (int mark = 0; mark < 8; mark++) {
        refresh(2 * MIB, 0);
        Statmem.mark("step");
      }
      Profile profile = sampler.snapshotAfterGc();
      assertTrue(profile.verdict().toString().matches("INCONCLUSIVE: .*Epsilon.*"));
      assertTrue(profile.health().notes().toString().contains("Epsilon"));
    }
  }

  static void labelsAreNoLeak() {
    try (Sampler sampler = start()) {
      sampler.setIntervalBytes(0);
      for (int mark = 0; mark < 8; mark++) {
        Statmem.mark("x".repeat(200 + mark));
      }
      Verdict verdict = sampler.snapshot().verdict();
      assertEquals(Verdict.Kind.STEADY, verdict.kind(), verdict.toString());
    }
  }

  static void lostLeasesAreALeak() {
    try (Sampler sampler = start()) {
      sampler.setResourceIntervalBytes("connections", 0);
      for (int mark = 0; mark < 5; mark++) {
        for (int i = 0; i < 10; i++) {
          Resource lease = Statmem.acquire("connections", 1);
          if (i >= 3) {
            lease.close();
          }
        }
        Statmem.mark("request");
      }
      Verdict verdict = sampler.snapshot().verdict();
      assertEquals(List.of("connections"), verdict.growingResourceKinds());
      assertEquals(3, verdict.resourceGrowth("connections").orElseThrow().value());
    }
  }

  /** These are about the JVM's own collections and marks, so the leak watch adds none. */
  private static Sampler start() {
    leaked.clear();
    buffers.clear();
    cache.clear();
    System.gc();
    return Statmem.start(
        Scenarios.options().withIntervalBytes(INTERVAL_BYTES).withLeakWatch(false));
  }

  private static Site assertLeaks(Profile profile, Verdict.Unit unit) {
    Verdict verdict = profile.verdict();
    String seen = verdict + " " + profile.timeline().points();
    assertEquals(GROWING, verdict.kind(), seen);
    assertEquals(unit, verdict.unit());
    Site site = verdict.growingSites().get(0);
    assertTrue(site.stack().stream().anyMatch(frame -> frame.methodName().equals("leak")), seen);
    return site;
  }

  private static long livenessPoints(Sampler sampler) {
    return sampler.snapshot().timeline().points().stream()
        .filter(Timeline.Point::showsLiveness)
        .count();
  }

  private static long fullCollections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .filter(bean -> bean.getName().equals("G1 Old Generation"))
        .mapToLong(bean -> bean.getCollectionCount())
        .sum();
  }

  private static void churn(int bytes) {
    for (int i = 0; i < bytes / CHUNK_BYTES; i++) {
      garbage = new byte[CHUNK_BYTES];
    }
  }

  private static void leak(int bytes) {
    fill(leaked, bytes);
  }

  private static void fill(List<Object> list, int bytes) {
    for (int i = 0; i < bytes / CHUNK_BYTES; i++) {
      list.add(new byte[CHUNK_BYTES - CHUNK_HEADER_BYTES]);
    }
  }

  /** Adds to a cache, whose oldest entries make way. */
  private static void refresh(int bytes, int capacityBytes) {
    for (int i = 0; i < bytes / CHUNK_BYTES; i++) {
      cache.addLast(new byte[CHUNK_BYTES - CHUNK_HEADER_BYTES]);
      if (cache.size() > capacityBytes / CHUNK_BYTES) {
        cache.removeFirst();
      }
    }
  }
}
