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

/** A smaller version of the benchmark's {@code accuracy} command. */
public final class AccuracyScenarios {
  private static final long DEFAULT_INTERVAL_BYTES = 512 << 10;

  private AccuracyScenarios() {}

  public static void everySiteOfEveryMixAtDefaultSettings() throws InterruptedException {
    for (Mix mix : Mix.values()) {
      // 2,048 samples a site allow 18%, and 400 allow 35%. Untreated, the JVM is off by up to 176%.
      long bytesPerSite = mix.name().startsWith("SHORT") ? 200L << 20 : 1L << 30;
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

  /** With a true rate of 95%, 2,000 trials have a sigma of 0.5%, so 92% is six sigma away. */
  public static void intervalsOfDifferencesHoldTheTruth() {
    int intervalBytes = 4 << 10;
    try (Sampler sampler =
        Statmem.start(Scenarios.options().withIntervalBytes(intervalBytes).withMaxLiveSamples(0))) {
      for (int samples : new int[] {3, 30, 100}) {
        long trueBytes = (long) samples * intervalBytes;
        int held = 0;
        Profile before = sampler.snapshot();
        for (int trial = 0; trial < 2000; trial++) {
          Kit.churn(trueBytes, 64);
          Profile after = sampler.snapshot();
          sampler.pause();
          Estimate bytes = Kit.arrays(after.since(before)).heap().allocatedBytes();
          sampler.resume();
          held += bytes.low() <= trueBytes && trueBytes <= bytes.high() ? 1 : 0;
          before = after;
        }
        System.out.println(samples + " samples: " + held / 20.0 + "% held");
        assertTrue(
            held >= 1840 && (samples < 30 || held <= 1980),
            samples + " samples: " + held + " of 2,000");
      }
    }
  }
}
