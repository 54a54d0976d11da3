package dev.statmem.jmh.targets;

import dev.statmem.Engine;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.export.Format;
import dev.statmem.export.Profiles;
import dev.statmem.jmh.common.Figure;
import dev.statmem.jmh.common.Markdown;
import dev.statmem.jmh.common.MeasuredJvm;
import dev.statmem.jmh.common.Sites;
import dev.statmem.jmh.common.SmallObjects;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** How long a snapshot and its pprof export take, and whether an allocating thread notices. */
final class Export {
  private static final int DEPTH = 40;
  private static final int REPEATS = 5;

  private final Sampler sampler;
  private int sites;

  private Export(Sampler sampler) {
    this.sampler = sampler;
  }

  static void report(Engine engine) throws IOException {
    Markdown.table(
        "Snapshot and pprof export at depth " + DEPTH + ", " + engine + ", ms",
        "sites",
        "first",
        "median of the next " + REPEATS,
        "another thread's longest stall",
        "the same with no export",
        "times it blocked",
        "samples lost");
    for (int sites : new int[] {10_000, 100_000}) {
      Markdown.row(
          Arrays.stream(MeasuredJvm.run(MeasuredJvm.STEADY, Export.class, engine, sites))
              .mapToObj(value -> Markdown.number(value, 0))
              .toArray(String[]::new));
    }
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    int sites = Integer.parseInt(args[1]);
    SamplerOptions options = EngineArgument.options(args[0]).withMaxSites(2 * sites);
    Sampler sampler = Statmem.start(options.withIntervalBytes(0));
    Runnable allocate = () -> SmallObjects.allocateAt(3, 256);
    for (int site = 0; site < sites; site++) {
      Sites.at(site, DEPTH - 4, allocate);
    }
    sampler.setIntervalBytes(options.intervalBytes());
    new Export(sampler).measure();
  }

  private void measure() throws IOException, InterruptedException {
    double firstMillis = exportMillis();
    double medianMillis = medianExportMillis();
    StallWatch idle = StallWatch.start();
    Thread.sleep((long) (REPEATS * medianMillis));
    idle.stop();
    StallWatch busy = StallWatch.start();
    medianExportMillis();
    busy.stop();
    MeasuredJvm.reply(
        sites,
        firstMillis,
        medianMillis,
        busy.longestStallMillis(),
        idle.longestStallMillis(),
        (double) busy.timesBlocked(),
        (double) sampler.snapshot().health().lostSamples());
  }

  private double medianExportMillis() throws IOException {
    double[] millis = new double[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
      millis[i] = exportMillis();
    }
    return Figure.median(millis);
  }

  private double exportMillis() throws IOException {
    long startNanos = System.nanoTime();
    Profile profile = sampler.snapshot();
    Profiles.write(profile, Format.PPROF, OutputStream.nullOutputStream());
    double millis = (System.nanoTime() - startNanos) / 1e6;
    sites = profile.sites().size();
    return millis;
  }
}
