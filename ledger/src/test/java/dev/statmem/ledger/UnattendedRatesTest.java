package dev.statmem.ledger;

import static dev.statmem.Verdict.Kind.GROWING;
import static dev.statmem.Verdict.Kind.STEADY;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Verdict;
import dev.statmem.ledger.SimulatedService.Collector;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Counts wrong verdicts on services that nobody marks, and prints docs/internals/growth.md's
 * figures.
 */
@Tag("matrix")
class UnattendedRatesTest {
  private static final int RUNS = 1000;

  @ParameterizedTest
  @EnumSource
  void aServiceWithNoLeakIsRarelyCalledGrowing(Collector collector) {
    assertAtMost(
        10,
        "no leak, " + collector,
        seed -> new SimulatedService(seed, collector, 0),
        (service, verdict) -> verdict.kind() == GROWING);
  }

  @ParameterizedTest
  @EnumSource
  void norIsOneWhoseCacheFillsTheHeap(Collector collector) {
    assertAtMost(
        10,
        "no leak and 92% full, " + collector,
        seed -> new SimulatedService(seed, collector, 0.92),
        (service, verdict) -> verdict.kind() == GROWING);
  }

  @ParameterizedTest
  @EnumSource
  void theBoundOfASteadyVerdictHolds(Collector collector) {
    assertAtMost(
        10,
        "a slow leak, " + collector,
        seed -> {
          SimulatedService service = new SimulatedService(seed, collector, 0);
          return service.leaking(service.between(0.01, 0.8));
        },
        (service, verdict) ->
            verdict.kind() == STEADY
                && verdict.growth().orElseThrow().high() < service.leakedBytesPerMinute());
  }

  @ParameterizedTest
  @EnumSource
  void aLeakThatEndsAtTheLimitIsNamed(Collector collector) {
    assertAtMost(
        10,
        "a leak until the heap runs out, " + collector,
        seed -> {
          SimulatedService service = new SimulatedService(seed, collector, 0);
          return service.leaking(service.between(1.1, 2));
        },
        (service, verdict) ->
            !service.hasRunOut() || !verdict.toString().matches("GROWING: .*Leak.*heap ran out.*"));
  }

  private static void assertAtMost(
      int most,
      String what,
      LongFunction<SimulatedService> services,
      BiPredicate<SimulatedService, Verdict> isWrong) {
    Map<Verdict.Kind, Integer> kinds = new TreeMap<>();
    int wrong = 0;
    String example = "";
    for (int seed = 0; seed < RUNS; seed++) {
      SimulatedService service = services.apply(seed);
      Verdict verdict = service.run();
      kinds.merge(verdict.kind(), 1, Integer::sum);
      if (isWrong.test(service, verdict)) {
        wrong++;
        example = ", such as seed " + seed + ": " + verdict;
      }
    }
    String result = what + ": " + wrong + " wrong among " + kinds;
    System.out.println(result);
    assertTrue(wrong <= most, result + example);
  }
}
