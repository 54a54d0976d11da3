package dev.statmem.ledger;

import static dev.statmem.ledger.SimulatedProgram.DEFAULT_INTERVAL_BYTES;
import static dev.statmem.ledger.SimulatedProgram.MB;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Site;
import dev.statmem.Verdict;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Counts wrong verdicts over seeded simulations, and prints the figures of
 * docs/internals/growth.md.
 */
@Tag("matrix")
class VerdictRatesTest {
  private static final int RUNS = 1000;
  private static final int MARKS = 10;
  private static final int SITES = 1000;
  private static final long LIVE_BYTES = 500 * MB;
  private static final long LEAK_BYTES = 10 * MB;

  /** How the live bytes are spread over the sites, and what share of them each mark replaces. */
  enum Heap {
    EVEN_ALL_REPLACED(false, 1),
    SKEWED_THIRD_REPLACED(true, 1.0 / 3);

    private static final double HARMONIC_SUM =
        IntStream.rangeClosed(1, SITES).mapToDouble(rank -> 1.0 / rank).sum();

    private final boolean zipf;
    private final double turnover;

    Heap(boolean zipf, double turnover) {
      this.zipf = zipf;
      this.turnover = turnover;
    }

    private double siteBytes(int site) {
      return LIVE_BYTES / (zipf ? (site + 1) * HARMONIC_SUM : SITES);
    }

    /** Leaks at one of the busy sites, which the seed picks. */
    Verdict run(long seed, long leakBytes) {
      SimulatedProgram program = new SimulatedProgram(seed, DEFAULT_INTERVAL_BYTES);
      int leaky = (int) (seed % SITES);
      for (int site = 0; site < SITES; site++) {
        program.site(site == leaky ? "Leaky" : "Busy");
      }
      for (int mark = 0; mark < MARKS; mark++) {
        for (int site = 0; site < SITES; site++) {
          program.free(site, turnover);
          program.allocate(site, (long) (siteBytes(site) * (mark == 0 ? 1 : turnover)));
        }
        program.leak(leaky, leakBytes);
        program.mark();
      }
      return program.verdict();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aHeapThatTurnsOverIsRarelyCalledGrowing(Heap heap) {
    assertAtMost(50, "false alarms, " + heap, seed -> grows(heap.run(seed, 0)));
  }

  @ParameterizedTest
  @EnumSource
  void aLeakIsFoundAtItsSiteWithAnHonestInterval(Heap heap) {
    int[] uncovered = {0};
    assertAtMost(
        50,
        "leaks missed, " + heap,
        seed -> {
          Verdict verdict = heap.run(seed, LEAK_BYTES);
          List<Site> sites = verdict.growingSites();
          if (sites.isEmpty() || !sites.get(0).type().equals("Leaky")) {
            return true;
          }
          Estimate growth = verdict.growth(sites.get(0)).orElseThrow();
          uncovered[0] += growth.low() <= LEAK_BYTES && LEAK_BYTES <= growth.high() ? 0 : 1;
          return false;
        });
    System.out.println("intervals that miss the leak, " + heap + ": " + uncovered[0]);
    // A 95% interval misses 50 in 1,000, with a sigma of 7.
    assertTrue(uncovered[0] <= 50 + 5 * 7, uncovered[0] + " intervals miss the true growth");
  }

  @Test
  void aCacheThatFillsHalfWayThroughIsRarelyCalledGrowing() {
    assertAtMost(
        50,
        "false alarms, a cache that is full after 6 marks",
        seed -> {
          SimulatedProgram program = new SimulatedProgram(seed, DEFAULT_INTERVAL_BYTES);
          int cache = program.site("Cache");
          for (int mark = 0; mark < MARKS; mark++) {
            program.free(cache, mark < 6 ? 0 : 1.0 / 6);
            program.allocate(cache, LEAK_BYTES);
            program.mark();
          }
          return grows(program.verdict());
        });
  }

  @Test
  void exactCountsThatJitterAreRarelyCalledGrowing() {
    assertAtMost(
        50,
        "false alarms, 100 sites that jitter at interval 0",
        seed -> {
          SimulatedProgram program = new SimulatedProgram(seed, 0);
          for (int mark = 0; mark < MARKS; mark++) {
            for (int site = 0; site < 100; site++) {
              program.free(mark == 0 ? program.site("Queue") : site, 1);
              program.allocate(site, 1, program.random.nextLong(MB, 2 * MB));
            }
            program.mark();
          }
          return grows(program.verdict());
        });
  }

  @Test
  void aLeakOfOneLargeArrayAMarkIsFound() {
    assertAtMost(
        50,
        "leaks missed, one array of 2 MB a mark",
        seed -> {
          SimulatedProgram program = new SimulatedProgram(seed, DEFAULT_INTERVAL_BYTES);
          int arrays = program.site("byte[]");
          for (int mark = 0; mark < MARKS; mark++) {
            program.allocate(arrays, 1, 2 * MB);
            program.mark();
          }
          return !grows(program.verdict());
        });
  }

  private static boolean grows(Verdict verdict) {
    return verdict.kind() == Verdict.Kind.GROWING;
  }

  private static void assertAtMost(int most, String what, LongPredicate wrong) {
    long count = LongStream.range(0, RUNS).filter(wrong).count();
    System.out.println(what + ": " + count + " of " + RUNS);
    assertTrue(count <= most, what + ": " + count + " of " + RUNS);
  }
}
