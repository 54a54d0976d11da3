package dev.statmem.jmh.accuracy;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.examples.workloads.Mix;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Prints each site's error at default settings. Arguments: GiB per site, then any mixes' names. */
public final class Accuracy {
  private Accuracy() {}

  public static void main(String[] args) throws InterruptedException {
    double gibPerSite = args.length == 0 ? 5 : Double.parseDouble(args[0]);
    List<Mix> mixes =
        args.length < 2
            ? List.of(Mix.values())
            : Arrays.stream(args).skip(1).map(Mix::valueOf).toList();
    for (Mix mix : mixes) {
      long startNanos = System.nanoTime();
      long[] truth;
      Profile profile;
      try (Sampler sampler = Statmem.start()) {
        truth = mix.run((long) (gibPerSite * (1L << 30) * mix.sizes().length));
        profile = sampler.snapshot();
      }
      StringBuilder line = new StringBuilder(String.format(Locale.ROOT, "%-23s", mix));
      for (int site = 0; site < truth.length; site++) {
        Estimate bytes = Mix.estimate(profile, site);
        line.append(
            String.format(
                Locale.ROOT,
                " %+5.1f%% (%.1f)",
                100 * (bytes.value() / truth[site] - 1),
                100 * bytes.standardError() / truth[site]));
      }
      long events = profile.health().counters().getOrDefault("engineEvents", 0L);
      System.out.printf(
          Locale.ROOT,
          "%-92s %5.1f events a sample, %d lost, %.1f s%n",
          line,
          (double) events / profile.heap().allocatedBytes().sampleCount(),
          profile.health().lostSamples(),
          (System.nanoTime() - startNanos) / 1e9);
    }
  }
}
