package dev.statmem.ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Estimate;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.Usage;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.TallyBuilder;
import dev.statmem.ledger.compare.HealthBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Feeds a ledger from an ideal, seeded sampler, and compares profiles with the known bytes. */
class EstimateTest {
  private static final long INTERVAL_BYTES = 1 << 16;
  private static final int TRIALS = 2000;

  private static final class Run {
    final Ledger ledger;
    final SplittableRandom random;
    final SiteRow site;
    long timeNanos;

    Run(String id, SplittableRandom random) {
      this.ledger = new Ledger(id, 0);
      this.random = random;
      this.site = ledger.addSite(new SiteKey(List.of(), false, "byte[]", List.of("region"), null));
    }

    List<Entry> allocate(long count, long sizeBytes) {
      double chance = Poisson.chance(sizeBytes, INTERVAL_BYTES);
      List<Entry> picked = new ArrayList<>();
      // The objects between two picks are geometric in number.
      for (long next = skip(chance); next < count; next += 1 + skip(chance)) {
        picked.add(ledger.birth(site, sizeBytes, chance, INTERVAL_BYTES));
      }
      return picked;
    }

    long skip(double chance) {
      return (long) (Math.log1p(-random.nextDouble()) / Math.log1p(-chance));
    }

    Profile snapshot() {
      Health health =
          new HealthBuilder(Engine.JVMTI, "")
              .intervalBytes(INTERVAL_BYTES)
              .engineIntervalBytes(INTERVAL_BYTES)
              .liveBackedByCollection(true)
              .build();
      return ledger.snapshot(++timeNanos, health);
    }
  }

  private static int holds(Estimate estimate, double truth) {
    return estimate.low() <= truth && truth <= estimate.high() ? 1 : 0;
  }

  @Tag("matrix")
  @ParameterizedTest
  @CsvSource({
    "3,64",
    "10,64",
    "30,64",
    "300,64",
    "3000,64",
    "3,65536",
    "30,65536",
    "300,65536",
    "3000,65536"
  })
  void intervalsHoldTheTruthAsOftenAsTheySay(int samples, long sizeBytes) {
    SplittableRandom random = new SplittableRandom(samples + sizeBytes);
    long count = Math.round(samples / Poisson.chance(sizeBytes, INTERVAL_BYTES));
    long half = count / 2;
    int[] held = new int[5];
    for (int trial = 0; trial < TRIALS; trial++) {
      Run run = new Run("run", random);
      run.allocate(half, sizeBytes);
      List<Entry> doomed = run.allocate(count - half, sizeBytes);
      Profile first = run.snapshot();
      doomed.forEach(run.ledger::death);
      run.allocate(count, sizeBytes);
      Usage change = run.snapshot().since(first).heap();
      Run other = new Run("other", random);
      other.allocate(half, sizeBytes);
      held[0] += holds(first.heap().allocatedBytes(), (double) count * sizeBytes);
      held[1] += holds(first.heap().allocatedObjects(), (double) count);
      held[2] += holds(change.allocatedBytes(), (double) count * sizeBytes);
      held[3] += holds(change.liveBytes(), (double) half * sizeBytes);
      held[4] +=
          holds(
              other.snapshot().since(first).heap().allocatedBytes(),
              (double) (half - count) * sizeBytes);
    }
    for (int count95 : held) {
      String rates = Arrays.toString(held) + " of " + TRIALS;
      assertTrue(count95 >= 0.92 * TRIALS, rates);
      assertTrue(samples < 30 || count95 <= 0.99 * TRIALS, rates);
    }
  }

  @ParameterizedTest
  @CsvSource({"16", "65536", "8388608"})
  void estimateMatchesTrueBytesAtAnySize(long sizeBytes) {
    Run run = new Run("run", new SplittableRandom(17));
    double chance = Poisson.chance(sizeBytes, INTERVAL_BYTES);
    long count = Math.round(50_000 / chance);
    run.allocate(count, sizeBytes);
    // Picks are binomial. Six sigma rejects about 2 seeds in a billion.
    double sigmaBytes = sizeBytes * Math.sqrt(count * (1 - chance) / chance);
    Estimate bytes = run.snapshot().heap().allocatedBytes();
    assertEquals((double) count * sizeBytes, bytes.value(), 6 * sigmaBytes + 1);
    assertEquals(sigmaBytes, bytes.standardError(), 0.03 * sigmaBytes + 1);
  }

  @Test
  void noSampleMeansUnderThreeIntervals() {
    Estimate bytes =
        new Run("run", new SplittableRandom(1))
            .snapshot()
            .inRegion("quiet")
            .heap()
            .allocatedBytes();
    assertEquals(0, bytes.low());
    assertEquals(3, bytes.high() / INTERVAL_BYTES, 0.01);
  }

  @Test
  void sharedSurvivorsCancel() {
    Run run = new Run("run", new SplittableRandom(1));
    run.allocate(1_000_000, 1024);
    Profile first = run.snapshot();
    Profile second = run.snapshot();
    assertEquals(0, second.since(first).heap().liveBytes().standardError());
    assertEquals(List.of(), second.since(first).sites());
    assertTrue(
        assertThrows(IllegalArgumentException.class, () -> first.since(second))
            .getMessage()
            .contains("later.since(earlier)"));
  }

  @Test
  void lostWeightIsInTheTotalAndWidensFilteredViews() {
    Run run = new Run("run", new SplittableRandom(1));
    run.allocate(100_000, 1024);
    Estimate before = run.snapshot().inRegion("region").heap().allocatedBytes();
    TallyBuilder lost = new TallyBuilder();
    lost.addSample(1 << 30, 1, INTERVAL_BYTES);
    run.ledger.countLost(run.ledger.addSite(SiteKey.lost(null)), lost.build());
    Profile profile = run.snapshot();
    Estimate after = profile.inRegion("region").heap().allocatedBytes();
    assertEquals(before.value() + (1 << 30), profile.heap().allocatedBytes().value(), 1);
    assertEquals(
        List.of(before.low(), before.value(), before.high() + (1 << 30)),
        List.of(after.low(), after.value(), after.high()));
  }
}
