package dev.statmem.ledger;

import static dev.statmem.Verdict.Kind.GROWING;
import static dev.statmem.Verdict.Kind.INCONCLUSIVE;
import static dev.statmem.Verdict.Kind.STEADY;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Frame;
import dev.statmem.Verdict;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.SiteKey;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The verdict on a program that makes no marks. A point comes each second. */
class UnattendedVerdictTest {
  private static final long MIB = 1 << 20;
  private static final long SECOND = 1_000_000_000;
  private static final Frame OWN_LINE = Frame.of("com.shop.Cart", "add", "Cart.java", 7);
  private static final Frame MAIN = Frame.of("com.shop.Main", "main", "Main.java", 3);

  private final SimulatedProgram program = new SimulatedProgram(1, 0);
  private final int leak = program.site("Leak");
  private final int garbage = program.site("Garbage");
  private long usedMib;

  /** Keeps some megabytes of a heap of 100, and drops 50. */
  private void step(long keptMib, boolean whole) {
    program.allocate(leak, keptMib, MIB);
    program.churn(garbage, 50 * MIB);
    usedMib += keptMib;
    program.heapUse = new HeapUse(usedMib * MIB, 100 * MIB, false, true, 0);
    program.collect(whole, null);
  }

  private void steps(int count, long keptMib, boolean whole) {
    for (int i = 0; i < count; i++) {
      step(keptMib, whole);
    }
  }

  private void assertVerdict(Verdict.Kind kind, String pattern) {
    Verdict verdict = program.verdict();
    assertEquals(kind, verdict.kind(), verdict.toString());
    assertTrue(verdict.toString().matches(pattern), verdict.toString());
  }

  @Test
  void saysWhenTheHeapWillBeFullAndHowOldItsEvidenceIs() {
    steps(10, 2, true);
    program.idle(2 * SECOND - 1);
    assertVerdict(GROWING, ".* in Leak. Unless that is softly held, .* full in about 40 seconds.");
    assertEquals(40, program.verdict().timeUntilHeapIsFull().orElseThrow().toMillis() / 1e3, 0.01);
    assertEquals(2, program.verdict().evidenceAge().orElseThrow().toSeconds());
  }

  @Test
  void growthPerMarkIsTurnedIntoTime() {
    program.nanosPerPoint = 60 * SECOND;
    for (int mark = 1; mark <= 10; mark++) {
      program.allocate(leak, 2, MIB);
      program.heapUse = new HeapUse(MIB * 2 * mark, 100 * MIB, false, true, 0);
      program.mark();
    }
    assertVerdict(GROWING, ".* per mark .* full in about 40 minutes.");
  }

  @Test
  void aRiseThatEndsAtTheLimitIsGrowthHoweverLongTheHeapThenStaysFull() {
    steps(33, 2, false);
    steps(16, 2, true);
    steps(200, 0, true);
    assertVerdict(GROWING, ".* in Leak. The heap ran out at 1970-01-01T00:00:49Z.");
    assertEquals(Optional.of(Duration.ZERO), program.verdict().timeUntilHeapIsFull());
  }

  @Test
  void oneWholeCollectionAtTheLimitIsEnough() {
    steps(2, 30, false);
    step(30, true);
    assertVerdict(GROWING, ".* in Leak. The heap is nearly full .*");
    step(0, true);
    assertVerdict(GROWING, ".* in Leak. The heap is nearly full .*");
  }

  @ParameterizedTest(name = "{0} MiB in the second")
  @ValueSource(ints = {22, 26})
  void aHeapThatFillsInThreeSlowingStepsGetsItsLineAndNoVerdict(int secondMib) {
    int[] keptMib = {0, 60, secondMib, 0, 91 - 60 - secondMib};
    for (int point = 0; point < keptMib.length; point++) {
      program.allocate(leak, keptMib[point], MIB);
      usedMib += keptMib[point];
      program.heapUse = new HeapUse(usedMib * MIB, 100 * MIB, false, true, 0);
      program.collect(point >= 3, null);
    }
    assertVerdict(INCONCLUSIVE, ".* rose by 91.0 MiB in Leak. The heap is nearly full .*");
  }

  @Test
  void itIsStillGrowthAfterTheErrorHasUnwoundTheLeakButNotForEver() {
    steps(49, 2, true);
    program.free(leak, 1);
    usedMib = 0;
    step(0, true);
    assertVerdict(GROWING, ".*The heap ran out.*");
    steps(200, 0, true);
    assertVerdict(STEADY, ".*That is as of .*");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLeakThatIsLetGoBetweenTwoPointsIsNamedAsItLastStood(boolean byAnError) {
    steps(45, 2, true);
    program.free(leak, 1);
    program.heapUse = new HeapUse(MIB, 100 * MIB, byAnError, true, 0);
    program.collect(true, null);
    assertVerdict(
        GROWING,
        ".* in Leak. It stood at 90.0 MiB until it was let go at the end."
            + (byAnError ? " The heap ran out at .*" : ""));
  }

  @Test
  void aProgramThatHardlyRunsForItsCollectionsHasNotLevelledOff() {
    steps(45, 2, true);
    long pausedNanos = 0;
    for (int second = 0; second < 30; second++) {
      pausedNanos += SECOND * 99 / 100;
      program.heapUse = new HeapUse(usedMib * MIB, 100 * MIB, false, true, pausedNanos);
      program.collect(true, null);
    }
    assertVerdict(GROWING, ".* in Leak. The heap is nearly full .*");
  }

  /** Collects four times a second, and half of that time is pause. */
  private void crawl(int seconds) {
    program.nanosPerPoint = SECOND / 4;
    for (int point = 0; point < 4 * seconds; point++) {
      long pausedNanos = program.heapUse.pausedNanos() + SECOND / 8;
      program.heapUse = new HeapUse(usedMib * MIB, 100 * MIB, false, true, pausedNanos);
      program.collect(true, null);
    }
  }

  @Test
  void aLeakThatBrieflyStallsInACrowdedHeapHasNotEnded() {
    steps(11, 8, true);
    crawl(4);
    assertVerdict(GROWING, ".* in Leak. .*");
    crawl(4);
    assertVerdict(STEADY, ".*");
  }

  @Test
  void pausesAreNoPartOfTheTimeThatAHeapMustBeLevel() {
    steps(20, 0, true);
    step(30, true);
    crawl(4);
    assertVerdict(INCONCLUSIVE, ".*the heap has risen since .*");
    crawl(3);
    assertVerdict(STEADY, ".*");
  }

  @Test
  void aCacheThatStopsShortOfTheLimitIsSteady() {
    steps(46, 2, true);
    steps(30, 0, true);
    assertVerdict(STEADY, ".*The heap is nearly full with 92.0 MiB of 100 MiB in use.");
  }

  @ParameterizedTest(name = "soft cache {0}")
  @ValueSource(booleans = {false, true})
  void aCacheIsSoonSeenToBeFullAndALevelCountHidesNoLeak(boolean leakEvictsASoftCache) {
    SimulatedProgram sampled = new SimulatedProgram(3, SimulatedProgram.DEFAULT_INTERVAL_BYTES);
    int site = sampled.site("Item");
    for (int second = 1; second <= 36; second++) {
      sampled.free(site, second <= 30 || leakEvictsASoftCache ? 0 : 1.0 / 30);
      sampled.allocate(site, 2 * MIB);
      sampled.heapUse = new HeapUse(MIB * 2 * Math.min(second, 30), 100 * MIB, false, true, 0);
      sampled.collect(true, null);
    }
    assertEquals(leakEvictsASoftCache ? GROWING : STEADY, sampled.verdict().kind());
  }

  @Test
  void aHeapThatRanOutInOneStepIsNotCalledSteady() {
    steps(20, 0, true);
    step(99, true);
    assertVerdict(INCONCLUSIVE, ".*rose by 99.0 MiB in Leak. The heap ran out .*");
  }

  @ParameterizedTest(name = "and {0} at the end")
  @ValueSource(ints = {0, 1, 2})
  void collectionsAtTheStartSayNothingOfALaterLeak(int atTheEnd) {
    steps(5, 0, true);
    steps(60, 1, false);
    steps(atTheEnd, 0, true);
    if (atTheEnd == 0) {
      assertVerdict(INCONCLUSIVE, ".* since 1970-01-01T00:00:05Z.*mark-every.*rose by .* in Leak.");
    } else {
      assertVerdict(GROWING, ".* in Leak. .*");
    }
  }

  @Test
  void aSteadySpanGoesStaleByTimeAlone() {
    steps(20, 0, true);
    assertVerdict(STEADY, ".*That is as of 1970-01-01T00:00:20Z.");
    program.idle(60 * SECOND);
    assertVerdict(INCONCLUSIVE, ".*no collection has shown what is live since .*T00:00:20Z. .*");
  }

  @Test
  void aRiseInTheLastStepIsNotYetAOneTimeStep() {
    steps(20, 0, true);
    step(30, true);
    assertVerdict(INCONCLUSIVE, ".*the heap has risen since .*T00:00:18Z.*");
    steps(3, 0, true);
    assertVerdict(STEADY, ".*");
  }

  @Test
  void marksAtTheStartSayNothingOfALaterLeakEither() {
    for (int mark = 0; mark < 5; mark++) {
      program.mark();
    }
    steps(60, 1, false);
    assertVerdict(INCONCLUSIVE, ".*no mark has shown .* in Leak.");
  }

  /** No stack gains more than once, so only their line can be seen to grow. */
  private void leakThroughALibrary(int otherLeakMib) {
    for (int second = 0; second < 12; second++) {
      Frame inner = Frame.of("org.meters.Registry", "register", "Registry.java", second + 1);
      Frame entry = Frame.of("org.meters.Registry", "counter", "Registry.java", 100);
      List<Frame> stack = List.of(inner, entry, OWN_LINE, MAIN);
      program.allocate(program.site(new SiteKey(stack, false, "Meter", List.of(), null)), 1, MIB);
      program.allocate(leak, otherLeakMib, MIB);
      program.collect(true, null);
    }
  }

  @Test
  void aLeakSpreadOverStacksIsNamedByItsOwnLine() {
    leakThroughALibrary(/* otherLeakMib= */ 0);
    assertEquals(List.of(), program.verdict().growingSites());
    assertEquals(List.of(OWN_LINE), program.verdict().growingLines());
    assertEquals(
        "GROWING: 60.0 MiB per minute in 12 sites from com.shop.Cart.add(Cart.java:7)."
            + " Own code is guessed to be com.shop.",
        program.verdict().toString());
  }

  @Test
  void aFasterSiteDoesNotHideALine() {
    leakThroughALibrary(/* otherLeakMib= */ 2);
    assertVerdict(GROWING, ".* in Leak. Also 60.0 MiB per minute in 12 sites from com.shop.Cart.*");
  }

  @Test
  void namedPackagesReplaceTheGuess() {
    leakThroughALibrary(/* otherLeakMib= */ 0);
    program.ownPackages = List.of("com.shop.Main");
    assertVerdict(GROWING, ".* in 12 sites from com.shop.Main.main.Main.java:3..");
  }
}
