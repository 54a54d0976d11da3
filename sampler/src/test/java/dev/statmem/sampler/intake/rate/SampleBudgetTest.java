package dev.statmem.sampler.intake.rate;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.ledger.Poisson;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SampleBudgetTest {
  private static final int SIZE_BYTES = 256;

  @ParameterizedTest
  @ValueSource(ints = {100, 1000})
  void staysWithinTheBudgetAndUnbiasedThroughAHundredfoldBurst(int perSecond) {
    SplittableRandom random = new SplittableRandom(perSecond);
    SampleBudget budget = new SampleBudget(perSecond, 0);
    long nowNanos = 0;
    long samples = 0;
    for (long objectsPerSecond : new long[] {10_000, 1_000_000, 10_000}) {
      double bytes = 0;
      double variance = 0;
      for (long i = 0; i < 10 * objectsPerSecond; i++) {
        nowNanos += 1_000_000_000 / objectsPerSecond;
        double chance = Poisson.chance(SIZE_BYTES, budget.intervalBytes());
        variance += SIZE_BYTES * SIZE_BYTES * (1 - chance) / chance;
        if (random.nextDouble() < chance) {
          samples++;
          bytes += SIZE_BYTES / chance;
          budget.add(SIZE_BYTES / chance, nowNanos);
        } else if (nowNanos % 100_000_000 == 0) {
          budget.add(0, nowNanos);
        }
      }
      assertEquals(10.0 * objectsPerSecond * SIZE_BYTES, bytes, 6 * Math.sqrt(variance));
    }
    assertTrue(samples <= 30L * perSecond && samples > 20L * perSecond, samples + " samples");
  }
}
