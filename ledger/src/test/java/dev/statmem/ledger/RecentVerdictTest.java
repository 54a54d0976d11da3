package dev.statmem.ledger;

import static dev.statmem.Verdict.Kind.GROWING;
import static dev.statmem.Verdict.Kind.INCONCLUSIVE;
import static dev.statmem.Verdict.Kind.STEADY;
import static dev.statmem.ledger.SimulatedProgram.DEFAULT_INTERVAL_BYTES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.Holder;
import dev.statmem.Profile;
import dev.statmem.Verdict;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.TimelineData;
import dev.statmem.internal.model.WatchState;
import dev.statmem.ledger.log.FoundHolders;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Leaks that start late, come in bursts or are one array, and what only looks like them. */
class RecentVerdictTest {
  private static final long MIB = 1 << 20;
  private static final long SECOND = 1_000_000_000;

  private final SimulatedProgram program = new SimulatedProgram(5, DEFAULT_INTERVAL_BYTES);

  private void assertKind(Verdict.Kind kind) {
    assertEquals(kind, program.verdict().kind(), program.verdict()::toString);
  }

  private static void assertPace(double bytes, Verdict verdict) {
    Estimate pace = verdict.growth(verdict.growingSites().get(0)).orElseThrow();
    assertEquals(bytes, pace.value(), 5 * pace.standardError(), verdict::toString);
    assertTrue(pace.standardError() < bytes / 5, verdict::toString);
  }

  @ParameterizedTest
  @CsvSource({"200, 20", "1000, 30"})
  void aLateLeakHasItsOwnPace(int levelMarks, int leakingMarks) {
    int site = program.site("Item");
    program.allocate(site, 50 * MIB);
    for (int mark = 0; mark < levelMarks + leakingMarks; mark++) {
      program.allocate(site, mark < levelMarks ? 0 : 4 * MIB);
      program.mark();
    }
    assertKind(GROWING);
    assertPace(4 * MIB, program.verdict());
  }

  @Test
  void aLeakAfterAMonthIsNamedWithinEightPoints() {
    int cache = program.site("Cache");
    int leak = program.site("Leak");
    program.watch = WatchState.ON;
    program.nanosPerPoint = 600 * SECOND;
    program.allocate(cache, 30 * MIB);
    for (int point = 0; point < 30 * 24 * 6; point++) {
      program.free(cache, 0.5);
      program.allocate(cache, 15 * MIB);
      program.collect(true, null);
    }
    assertKind(STEADY);
    program.nanosPerPoint = 5 * SECOND;
    for (int point = 0; point < 8; point++) {
      program.allocate(leak, 4 * MIB);
      program.collect(true, null);
    }
    assertEquals("Leak", program.verdict().growingSites().get(0).type());
    assertPace(48 * MIB, program.verdict());
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource({
    "GROWING, 12 30 52 73 73 73 73 82 93",
    "GROWING, 40 60 73 73 73 73 73 73 73 73 82 93",
    "GROWING, 0 20 20 20 20 20 20 40 40 40 40 40 40 60 60 60 60 60 60 80 80 80 80",
    "STEADY, 0 20 20 20 40 40 40 60 60 60 60 60 60 60 60 60 60 60 60 60",
    "STEADY, 5 5 5 5 5 5 5 5 5 5 5 5 15 25 35 45 55 55 55 55 55",
    "STEADY, 0 0 0 0 0 0 0 0 1 3 10 16 15 15 14",
    "STEADY, 9 19 29 39 49 59 9 19 29 39 49 59",
    "GROWING, 9 19 29 39 19 29 39 49 29 39 49 59 39 49 59 69 49 59 69 79 59 69 79 89 69 79 89 99",
  })
  void burstsGoOnWhereAFillAndAToothDoNot(Verdict.Kind kind, String mebibytes) {
    SimulatedProgram exact = new SimulatedProgram(1, 0);
    int site = exact.site("Item");
    for (String level : mebibytes.split(" ", -1)) {
      exact.resize(site, 16 * Integer.parseInt(level), MIB / 16);
      exact.collect(true, null);
    }
    assertEquals(kind, exact.verdict().kind(), exact.verdict()::toString);
  }

  /** Looks that come late on a busy machine may each see a doubling, which then seems even. */
  @Test
  void oneArrayIsNotSteadyBetweenUnevenLooks() {
    for (int seed = 0; seed < 200; seed++) {
      SimulatedProgram run = new SimulatedProgram(seed, DEFAULT_INTERVAL_BYTES);
      int site = run.site("Buffer");
      double bytesPerSecond = run.random.nextDouble(2, 4) * MIB;
      long capacityBytes = MIB;
      boolean grew = false;
      for (double seconds = 0; seconds < 60; ) {
        double gap = run.random.nextBoolean() ? 2 : run.random.nextDouble(2, 6);
        for (seconds += gap; capacityBytes < bytesPerSecond * seconds; ) {
          run.free(site, 1);
          capacityBytes *= 2;
          run.allocate(site, 1, capacityBytes);
        }
        run.nanosPerPoint = (long) (gap * SECOND);
        run.collect(true, null);
        Verdict.Kind kind = run.verdict().kind();
        grew |= kind == GROWING;
        assertFalse(grew && kind == STEADY, "seed " + seed + " at " + seconds + " s");
      }
      assertTrue(grew, "seed " + seed);
    }
  }

  /** Each new array comes from another line of the program, as when a shared buffer overflows. */
  @ParameterizedTest
  @ValueSource(doubles = {1.5, 2})
  void oneArrayIsGrowingAtEveryLook(double factor) {
    int[] sites = new int[3];
    for (int line = 0; line < sites.length; line++) {
      List<Frame> stack =
          List.of(
              Frame.of("java.util.Arrays", "copyOf", "Arrays.java", 1),
              Frame.of("java.io.ByteArrayOutputStream", "grow", "ByteArrayOutputStream.java", 2),
              Frame.of("shop.Export", "row", "Export.java", 10 + line));
      sites[line] = program.site(new SiteKey(stack, false, "byte[]", List.of(), null));
    }
    program.nanosPerPoint = 2 * SECOND;
    long capacityBytes = 4 * MIB;
    int line = 0;
    for (int point = 1; point <= 100; point++) {
      while (point == 1 ? line == 0 : capacityBytes < 5 * MIB * point) {
        program.free(sites[line++ % 3], 1);
        capacityBytes = (long) (capacityBytes * factor);
        program.allocate(sites[line % 3], 1, capacityBytes);
      }
      program.collect(true, null);
      if (point >= 5) {
        assertKind(GROWING);
        assertEquals(
            10 + line % 3, program.verdict().growingSites().get(0).stack().get(2).lineNumber());
      }
    }
  }

  @Test
  void aTimersMarksGiveGrowthPerMinute() {
    int site = program.site("Item");
    for (int mark = 0; mark < 10; mark++) {
      program.allocate(site, 10 * MIB);
      program.collect(true, TimelineData.TIMER_LABEL);
    }
    assertEquals(Verdict.Unit.MINUTE, program.verdict().unit());
    assertPace(600 * MIB, program.verdict());
  }

  @ParameterizedTest(name = "after full collections: {0}")
  @ValueSource(booleans = {true, false})
  void theJvmsCountShowsALeakThatHasTooFewSamples(boolean exact) {
    SimulatedProgram coarse = new SimulatedProgram(2, (exact ? 20 : 5) * MIB);
    int site = coarse.site("Item");
    for (int second = 0; second < 10; second++) {
      coarse.allocate(site, second % 4 == 0 ? 5 * MIB : 0);
      coarse.heapUse = new HeapUse((7 + 5 * second) * MIB, 512 * MIB, false, exact, 0);
      coarse.collect(true, null);
    }
    Verdict verdict = coarse.verdict();
    assertTrue(
        verdict.toString().matches("GROWING: 300 MiB per minute.* own count.*"), verdict::toString);
    assertEquals(STEADY, coarse.profile().inRegion("other").verdict().kind());
  }

  @Test
  void garbageThatCyclesLeaveInTheCountIsNoLeak() {
    int cache = program.site("Cache");
    program.allocate(cache, 50 * MIB);
    for (int second = 0; second < 20; second++) {
      program.free(cache, 0.1);
      program.allocate(cache, 5 * MIB);
      program.heapUse = new HeapUse((60 + 5 * second) * MIB, 512 * MIB, false, false, 0);
      program.collect(true, null);
    }
    assertKind(STEADY);
  }

  @ParameterizedTest(name = "soft: {0}")
  @ValueSource(booleans = {true, false})
  void holdersTellASoftCacheFromALeak(boolean soft) {
    int site = program.site("Thumbnail");
    for (int second = 1; second <= 20; second++) {
      program.allocate(site, 5 * MIB);
      program.heapUse = new HeapUse(5 * MIB * second, 512 * MIB, false, true, 0);
      program.collect(true, null);
    }
    assertFalse(program.verdict().toString().contains("will be full"));
    Profile data = program.profile();
    Holder holder =
        new Holder(List.of("static Shop.CACHE"), soft, data.rows().get(0).usage().live().added());
    Profile searched =
        new FoundHolders(0, Map.of((long) site, List.of(holder)), Map.of(), List.of()).addTo(data);
    String pattern =
        soft ? "STEADY: .* are softly held, which is no leak." : "GROWING: .* will be full .*";
    assertTrue(searched.verdict().toString().matches(pattern), searched.verdict()::toString);
  }

  @ParameterizedTest(name = "in {0}, {1} MiB a second")
  @CsvSource({"CACHE, 2, STEADY", "AUDIT, 2, GROWING", "CACHE, 20, GROWING"})
  void theEntriesOfASoftCacheGoWithItsValues(String field, long entryMib, Verdict.Kind kind) {
    int values = program.site("Thumbnail");
    int entries = program.site("Entry");
    for (int second = 1; second <= 20; second++) {
      program.allocate(values, 10 * MIB);
      program.allocate(entries, entryMib * MIB);
      program.collect(true, null);
    }
    Profile data = program.profile();
    Holder soft =
        new Holder(
            List.of("static Shop.CACHE", "HashMap", "SoftReference.referent"),
            true,
            data.rows().get(values).usage().live().added());
    Holder strong =
        new Holder(
            List.of("static Shop." + field, "HashMap"),
            false,
            data.rows().get(entries).usage().live().added());
    Map<Long, List<Holder>> found =
        Map.of((long) values, List.of(soft), (long) entries, List.of(strong));
    assertEquals(
        kind, new FoundHolders(0, found, Map.of(), List.of()).addTo(data).verdict().kind());
  }

  @Test
  void aSpikeOfTwoSecondsIsNeverGrowing() {
    int site = program.site("Batch");
    program.nanosPerPoint = 2 * SECOND;
    for (int point = 0; point < 30; point++) {
      program.nanosPerPoint = point < 10 ? 2 * SECOND : SECOND / 4;
      program.allocate(site, point >= 10 && point < 18 ? 100 * MIB : 0);
      program.free(site, point == 26 ? 1 : 0);
      program.collect(true, null);
      assertTrue(program.verdict().kind() != GROWING, program.verdict()::toString);
    }
  }

  @ParameterizedTest(name = "goes on: {0}")
  @ValueSource(booleans = {true, false})
  void aLeakThatOutgrowsTheRoundsIsStillALeak(boolean goesOn) {
    int site = program.site("Item");
    program.watch = WatchState.PAUSE_TOO_LONG;
    for (int second = 0; second < 40; second++) {
      program.allocate(site, second < 10 || goesOn ? 5 * MIB : 0);
      program.collect(second < 10, null);
    }
    assertKind(goesOn ? GROWING : INCONCLUSIVE);
  }

  @Test
  void aWatchThatCannotCollectSaysWhyAndGivesTheLines() {
    int site = program.site("Item");
    program.watch = WatchState.PAUSE_TOO_LONG;
    for (int second = 0; second < 30; second++) {
      program.allocate(site, 3 * MIB);
      program.collect(false, null);
    }
    assertKind(INCONCLUSIVE);
    assertTrue(program.verdict().toString().matches(".* over 250 ms.* rose by .* in Item."));
  }
}
