package dev.statmem.jmh.targets;

import dev.statmem.Engine;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.jmh.common.Figure;
import dev.statmem.jmh.common.MeasuredJvm;
import dev.statmem.jmh.common.Results;
import dev.statmem.jmh.common.SiteTotals;
import dev.statmem.jmh.common.SmallObjects;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;

/** A budget of samples through hundredfold bursts, beside JFR's throttle. */
final class Budget {
  private static final String JFR = "JFR";
  private static final int SAMPLES_PER_SECOND = 300;

  /** So fine that the budget decides even in the calm. */
  private static final int INTERVAL_BYTES = 4 << 10;

  private static final int CYCLES = 5;
  private static final int PHASE_MILLIS = 1_000;
  private static final int CALM_BYTES_PER_MILLI = 10 << 10;

  /** Each phase allocates at a site of its own. */
  private enum Phase {
    BEFORE(0, 1),
    BURST(1, 100),
    JUST_AFTER(2, 1),
    LATER(3, 1);

    final int site;
    final long bytesPerMilli;

    Phase(int site, int factor) {
      this.site = site;
      this.bytesPerMilli = (long) factor * CALM_BYTES_PER_MILLI;
    }
  }

  /** The time spent in each phase. Written by the allocating thread, read after it has ended. */
  private final long[] phaseNanos = new long[Phase.values().length];

  private Budget() {}

  static void report(Engine engine) throws IOException {
    Results.table(
        "Samples a second and error, in " + CYCLES + " bursts from 10 MB/s to 1 GB/s for a second",
        "profiler",
        "asked for",
        "samples",
        "before",
        "burst",
        "just after",
        "later");
    double ours = row(engine.name(), SAMPLES_PER_SECOND);
    double theirs = row(JFR, SAMPLES_PER_SECOND);
    // JFR can't fill its budget in the calm, so equal counts need a lower budget of ours.
    row(engine.name(), Math.max(1, Math.round(SAMPLES_PER_SECOND * theirs / ours)));
  }

  /** Returns the number of samples. */
  private static double row(String profiler, long samplesPerSecond) throws IOException {
    try (MeasuredJvm child =
        MeasuredJvm.start(MeasuredJvm.STEADY, Budget.class, profiler, samplesPerSecond)) {
      double samples = child.receive()[0];
      List<String> cells =
          new ArrayList<>(List.of(profiler, samplesPerSecond + "/s", Results.number(samples, 0)));
      for (int phase = 0; phase < Phase.values().length; phase++) {
        double[] result = child.receive();
        Figure error = new Figure(result[1], result[2]);
        cells.add(Results.number(result[0], 0) + "/s, " + error.formatPercent());
      }
      Results.row(cells.toArray(String[]::new));
      return samples;
    }
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    int samplesPerSecond = Integer.parseInt(args[1]);
    Budget program = new Budget();
    if (args[0].equals(JFR)) {
      Recording recording = new Recording();
      recording.enable(SiteTotals.JFR_EVENT).withStackTrace().with("throttle", args[1] + "/s");
      recording.start();
      program.run();
      program.reply(SiteTotals.of(recording));
    } else {
      Sampler sampler =
          Statmem.start(
              EngineArgument.options(args[0])
                  .withIntervalBytes(INTERVAL_BYTES)
                  .withMaxSamplesPerSecond(samplesPerSecond));
      program.run();
      program.reply(SiteTotals.of(sampler.snapshot()));
    }
  }

  /** Uses a new thread, since JFR weighs a thread's first sample by all that it ever allocated. */
  private void run() throws InterruptedException {
    Thread thread =
        new Thread(
            () -> {
              for (int cycle = 0; cycle < CYCLES; cycle++) {
                for (Phase phase : Phase.values()) {
                  allocate(phase);
                }
              }
            });
    thread.start();
    thread.join();
  }

  private void allocate(Phase phase) {
    long startNanos = System.nanoTime();
    for (long milli = 1; milli <= PHASE_MILLIS; milli++) {
      SmallObjects.allocateAt(phase.site, phase.bytesPerMilli);
      LockSupport.parkNanos(startNanos + milli * 1_000_000 - System.nanoTime());
    }
    phaseNanos[phase.site] += System.nanoTime() - startNanos;
  }

  private void reply(SiteTotals totals) {
    MeasuredJvm.reply((double) totals.samples());
    for (Phase phase : Phase.values()) {
      Figure error = totals.siteError(phase.site, CYCLES * PHASE_MILLIS * phase.bytesPerMilli);
      double perSecond = 1e9 * totals.siteSamples(phase.site) / phaseNanos[phase.site];
      MeasuredJvm.reply(perSecond, error.value(), error.margin());
    }
  }
}
