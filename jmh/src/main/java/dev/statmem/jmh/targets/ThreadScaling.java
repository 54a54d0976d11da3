package dev.statmem.jmh.targets;

import dev.statmem.Engine;
import dev.statmem.jmh.common.Figure;
import dev.statmem.jmh.common.Results;
import dev.statmem.jmh.compare.Contest;
import dev.statmem.jmh.compare.Contest.Result;
import dev.statmem.jmh.compare.ContestSettings;
import dev.statmem.jmh.compare.Profiler;
import java.io.IOException;
import java.util.Objects;
import java.util.Set;

/** How the cost of a sample changes with the number of allocating threads. */
final class ThreadScaling {
  /** Finer than the default, so that samples stand out from the noise. */
  private static final int INTERVAL_KIB = 64;

  private static final double SECONDS = 15;

  private ThreadScaling() {}

  static void report(Engine engine) throws IOException, InterruptedException {
    Results.table(
        "Process CPU a sample: " + engine + ", depth 60, interval " + INTERVAL_KIB + " KiB",
        "threads",
        "microseconds",
        "over one thread's");
    Figure alone = microsPerSample(engine, 1);
    Results.row("1", alone.format(), "");
    for (int threads : new int[] {8, 64}) {
      Figure micros = microsPerSample(engine, threads);
      Results.row(Integer.toString(threads), micros.format(), micros.formatRatioTo(alone));
    }
  }

  private static Figure microsPerSample(Engine engine, int threads)
      throws IOException, InterruptedException {
    Profiler profiler = Profiler.valueOf(engine.name());
    ContestSettings settings = new ContestSettings(SECONDS, INTERVAL_KIB << 10);
    Result result =
        Objects.requireNonNull(
            Contest.run(settings, "threads-" + threads, Set.of(profiler)).get(profiler));
    double samplesPerGb = result.accuracy().orElseThrow().samplesPerGb();
    return result.cost().addedMillisPerGb().times(1e3 / samplesPerGb);
  }
}
