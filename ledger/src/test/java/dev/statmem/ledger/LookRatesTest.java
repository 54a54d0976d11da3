package dev.statmem.ledger;

import static dev.statmem.Verdict.Kind.GROWING;
import static dev.statmem.Verdict.Kind.STEADY;
import static dev.statmem.ledger.SimulatedProgram.DEFAULT_INTERVAL_BYTES;
import static dev.statmem.ledger.SimulatedProgram.MB;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Verdict;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Counts wrong verdicts as the leak watch meets them, and prints docs/internals/growth.md's
 * figures.
 */
@Tag("matrix")
class LookRatesTest {
  private static final int SITES = 20;
  private static final int LOOKS = 400;

  /** A healthy heap: its share of 100 MB at each point, and the share that each point replaces. */
  enum Healthy {
    LEVEL(point -> 1, 0.3),
    WARMING(point -> -Math.expm1(-(point + 1) / 3.0), 0.1),
    FILLING(point -> Math.min(1, (point + 1) / 4.0), 0.1),
    SAWTOOTH(point -> 0.3 + 0.7 * ((point + 6) % 8) / 7, 0),
    UNEVEN_SAWTOOTH(
        point -> 1 - Math.abs(Math.sin(Math.floorDiv(point, 7) * 1.7)) * (6 - point % 7) / 7, 0);

    @SuppressWarnings("ImmutableEnumChecker") // None has state.
    final IntToDoubleFunction share;

    final double turnover;

    Healthy(IntToDoubleFunction share, double turnover) {
      this.share = share;
      this.turnover = turnover;
    }
  }

  /** A heap whose sites are sized by Zipf's law, and one more site that may leak. */
  private static final class Service {
    final SimulatedProgram program;
    final int leak;
    private double share;
    private int point;

    Service(long seed) {
      program = new SimulatedProgram(seed, DEFAULT_INTERVAL_BYTES);
      program.nanosPerPoint = 2_000_000_000L;
      for (int site = 0; site < SITES; site++) {
        program.site("Busy");
      }
      leak = program.site("Leak");
    }

    void step(Healthy heap) {
      double next = heap.share.applyAsDouble(point++);
      double kept = Math.min(next, share * (1 - heap.turnover));
      for (int site = 0; site < SITES; site++) {
        program.free(site, share == 0 ? 0 : 1 - kept / share);
        program.allocate(site, (long) ((next - kept) * 28 * MB / (site + 1)));
      }
      share = next;
      program.collect(true, null);
    }
  }

  @ParameterizedTest
  @EnumSource
  void fewLooksAtAHealthyHeapSayGrowing(Healthy heap) {
    int runs = 15;
    int wrong = 0;
    for (int seed = 0; seed < runs; seed++) {
      Service service = new Service(seed);
      for (int look = 0; look < LOOKS; look++) {
        service.step(heap);
        wrong += service.program.verdict().kind() == GROWING ? 1 : 0;
      }
    }
    report("looks that say GROWING, " + heap, wrong, runs * LOOKS, 0.01);
  }

  /** The samples fall on the eight points at random, and there are just twenty. */
  @ParameterizedTest
  @ValueSource(ints = {4, 100, 1000})
  void aLeakOfTwentySamplesIsNamedWithinEightPoints(int pointsBefore) {
    int runs = pointsBefore < 1000 ? 500 : 100;
    int missed = 0;
    for (int seed = 0; seed < runs; seed++) {
      Service service = new Service(seed);
      for (int point = 0; point < pointsBefore; point++) {
        service.step(Healthy.LEVEL);
      }
      int[] samples = new int[8];
      service.program.random.ints(20, 0, samples.length).forEach(point -> samples[point]++);
      boolean named = false;
      for (int count : samples) {
        service.program.pick(service.leak, count);
        service.step(Healthy.LEVEL);
        named |=
            service.program.verdict().growingSites().stream()
                .anyMatch(site -> site.type().equals("Leak"));
      }
      missed += named ? 0 : 1;
    }
    report("leaks of 20 samples missed after " + pointsBefore + " points", missed, runs, 0.02);
  }

  /** The leak has gone on for 4 to 60 points, and is too slow to be sure of. */
  @ParameterizedTest
  @EnumSource(names = {"LEVEL", "SAWTOOTH"})
  void theBoundOfSteadyHolds(Healthy heap) {
    int steady = 0;
    int tooLow = 0;
    for (int seed = 0; seed < 1000; seed++) {
      Service service = new Service(seed);
      int leaking = service.program.random.nextInt(4, 61);
      long bytes = service.program.random.nextLong(12 * MB) / leaking;
      for (int point = 0; point < 60; point++) {
        service.program.allocate(service.leak, point < 60 - leaking ? 0 : bytes);
        service.step(heap);
      }
      Verdict verdict = service.program.verdict();
      steady += verdict.kind() == STEADY ? 1 : 0;
      tooLow +=
          verdict.kind() == STEADY && verdict.growth().orElseThrow().high() < 30.0 * bytes ? 1 : 0;
    }
    report("bounds of STEADY under the true pace, " + heap, tooLow, steady, 0.05);
  }

  private static void report(String what, int wrong, int all, double mostShare) {
    String result = what + ": " + wrong + " wrong among " + all;
    System.out.println(result);
    assertTrue(all > 50 && wrong <= mostShare * all, result);
  }
}
