package dev.statmem.tests.accuracy;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.examples.workloads.Mix;
import dev.statmem.tests.contract.Kit;
import dev.statmem.tests.harness.Scenarios;
import java.util.EnumSet;

/** A smaller version of the benchmark's {@code accuracy} command. */
public final class AccuracyScenarios {
  private static final long DEFAULT_INTERVAL_BYTES = 512 << 10;

  private AccuracyScenarios() {}

  public static void everySiteOfEveryMixAtDefaultSettings() throws InterruptedException {
    // Short threads are slow to run, and one at a time is their worst case.
    for (Mix mix : EnumSet.complementOf(EnumSet.of(Mix.SHORT_THREADS_TOGETHER))) {
      // 1,024 samples a site allow 19%, and 400 allow 30%. Not aimed, the JVM is off by up to 380%.
      long bytesPerSite = mix == Mix.SHORT_THREADS ? 200L << 20 : 512L << 20;
      try (Sampler sampler = Statmem.start(Scenarios.options())) {
        long[] truth = mix.run(bytesPerSite * mix.sizes().length);
        Profile profile = sampler.snapshot();
        assertEquals(0, profile.health().lostSamples());
        for (int site = 0; site < truth.length; site++) {
          try {
            Kit.assertNear(
                (double) truth[site], Mix.estimate(profile, site), DEFAULT_INTERVAL_BYTES);
          } catch (AssertionError e) {
            throw new AssertionError(mix + ", site " + site, e);
          }
        }
      }
    }
  }

  /**
   * At a true rate of 95%, 2,000 trials put 92% six sigma away. At exactly 3 samples the true rate
   * is 93.8%, since "under 3 intervals" just misses, and that takes 6,000 trials.
   */
  public static void intervalsOfDifferencesHoldTheTruth() {
    int intervalBytes = 4 << 10;
    try (Sampler sampler =
        Statmem.start(Scenarios.options().withIntervalBytes(intervalBytes).withMaxLiveSamples(0))) {
      for (int samples : new int[] {3, 30, 100}) {
        long trueBytes = (long) samples * intervalBytes;
        int trials = samples < 30 ? 6000 : 2000;
        int held = 0;
        Profile before = sampler.snapshot();
        for (int trial = 0; trial < trials; trial++) {
          Kit.churn(trueBytes, 64);
          Profile after = sampler.snapshot();
          sampler.pause();
          Estimate bytes = Kit.arrays(after.since(before)).heap().allocatedBytes();
          sampler.resume();
          held += bytes.low() <= trueBytes && trueBytes <= bytes.high() ? 1 : 0;
          before = after;
        }
        double share = (double) held / trials;
        System.out.println(samples + " samples: " + share + " held");
        assertTrue(
            share >= 0.92 && (samples < 30 || share <= 0.99), samples + " samples: " + share);
      }
    }
  }
}
