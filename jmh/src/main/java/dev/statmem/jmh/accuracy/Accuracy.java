package dev.statmem.jmh.accuracy;

import dev.statmem.Engine;
import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.examples.workloads.Mix;
import dev.statmem.jmh.common.Commands;
import dev.statmem.jmh.common.Results;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command that prints each site's error. It runs in this JVM, so the JVM's flags apply. */
@Command(name = "accuracy", description = "Compares each site's estimate with its known bytes.")
public final class Accuracy implements Callable<Integer> {
  @Parameters(index = "0", arity = "0..1", description = "GiB for each site (${DEFAULT-VALUE}).")
  private double gibPerSite = 5;

  @Parameters(index = "1..*", description = "Any of ${COMPLETION-CANDIDATES}; by default all.")
  private List<Mix> mixes = List.of();

  @Option(
      names = {"-i", "--interval"},
      description = "Bytes between samples (${DEFAULT-VALUE}).")
  private long intervalBytes = SamplerOptions.defaults().intervalBytes();

  @Option(
      names = "--changing",
      description = "Ten times a second, picks an interval from an eighth to twice that.")
  private boolean changing;

  private Accuracy() {}

  public static void main(String[] args) {
    Commands.execute(new Accuracy(), args);
  }

  @Override
  public Integer call() throws InterruptedException {
    Results.table(
        "Each site's error, with its standard error, at " + intervalBytes + " bytes a sample",
        "mix",
        "sites",
        "events a sample",
        "late",
        "lost");
    for (Mix mix : mixes.isEmpty() ? List.of(Mix.values()) : mixes) {
      SamplerOptions options = SamplerOptions.defaults().withEngine(Engine.JVMTI);
      ScheduledExecutorService tuner = Executors.newSingleThreadScheduledExecutor();
      try (Sampler sampler = Statmem.start(options.withIntervalBytes(intervalBytes))) {
        if (changing) {
          var unused =
              tuner.scheduleAtFixedRate(() -> tune(sampler), 0, 100, TimeUnit.MILLISECONDS);
        }
        long[] truth = mix.run((long) (gibPerSite * (1L << 30) * mix.sizes().length));
        print(mix, truth, sampler.snapshot());
      } finally {
        tuner.shutdownNow();
      }
    }
    return 0;
  }

  private void tune(Sampler sampler) {
    sampler.setIntervalBytes((2 * intervalBytes) >> ThreadLocalRandom.current().nextInt(5));
  }

  private static void print(Mix mix, long[] truth, Profile profile) {
    StringJoiner sites = new StringJoiner(", ");
    for (int site = 0; site < truth.length; site++) {
      Estimate bytes = Mix.estimate(profile, site);
      sites.add(
          String.format(
              Locale.ROOT,
              "%+.2f%% (%.2f)",
              100 * (bytes.value() / truth[site] - 1),
              100 * bytes.standardError() / truth[site]));
    }
    Map<String, Long> counters = profile.health().counters();
    double samples = (double) profile.heap().allocatedBytes().sampleCount();
    Results.row(
        mix.name(),
        sites.toString(),
        Results.number(counters.getOrDefault("engineEvents", 0L) / samples, 2),
        Results.number(100 * counters.getOrDefault("lateSamples", 0L) / samples, 3) + "%",
        Long.toString(profile.health().lostSamples()));
  }
}
