package dev.statmem.jmh.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.statmem.jmh.common.Figure;
import dev.statmem.jmh.common.MeasuredJvm;
import dev.statmem.jmh.common.Meters;
import dev.statmem.jmh.common.SiteTotals;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.stream.DoubleStream;

/** The measured JVM: runs a workload under one profiler, whenever a {@link Contestant} asks. */
final class Worker {
  private static final long MIN_SLICE_NANOS = 200_000_000;
  private static final long MIN_LAP_NANOS = 20_000_000;
  private static final double TRIMMED_SHARE_OF_LAPS = 0.2;
  private static final long REST_MILLIS = 5;
  private static final long QUIET_NANOS = 200_000;

  private final Control control;
  private final Workload workload;
  private final ProcessClock clock = new ProcessClock(ProcessHandle.current().pid());

  /** The true bytes of each site in the latest {@link #runFor}. */
  private long[] trueBytes = {};

  private Worker(Control control, Workload workload) throws IOException {
    this.control = control;
    this.workload = workload;
  }

  public static void main(String[] args) {
    try {
      Control control = Control.of(Profiler.valueOf(args[0]), Long.parseLong(args[1]), args[2]);
      new Worker(control, Workload.named(args[3])).serve();
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
    // A workload's pool would keep the JVM alive.
    System.exit(0);
  }

  private void serve() throws Exception {
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      String[] words = line.split(" ", -1);
      switch (words[0]) {
        case "switch" -> {
          switchAndRest(Boolean.parseBoolean(words[1]));
          MeasuredJvm.reply();
        }
        case "warm" -> warmUp(Long.parseLong(words[1]));
        case "slice" -> slice();
        case "race" -> race(Long.parseLong(words[1]));
        case "judge" -> judge(Long.parseLong(words[1]));
        default -> throw new IllegalArgumentException("Unknown request: " + line);
      }
    }
  }

  private void warmUp(long cpuNanos) throws Exception {
    long endNanos = Meters.processCpuNanos() + cpuNanos;
    while (Meters.processCpuNanos() < endNanos) {
      workload.step();
    }
    MeasuredJvm.reply();
  }

  /** Ends just after a collection, so that the next slice does not pay for this one's garbage. */
  private void slice() throws Exception {
    long startNanos = System.nanoTime();
    long endedNanos = workload.endedThreadNanos();
    long steps = 0;
    long bytes = 0;
    long collections;
    do {
      collections = Meters.collections();
      for (long siteBytes : workload.step()) {
        bytes += siteBytes;
      }
      steps++;
    } while (Meters.collections() == collections
        || System.nanoTime() - startNanos < MIN_SLICE_NANOS);
    MeasuredJvm.reply(
        (double) steps,
        (double) bytes,
        (double) (System.nanoTime() - startNanos),
        (double) (workload.endedThreadNanos() - endedNanos));
  }

  /**
   * Replies with the share of time that the profiler, which is off, adds to the work. Laps are too
   * short for the machine's speed to drift between two, and those with a collection are trimmed.
   */
  private void race(long nanos) throws Exception {
    long endNanos = System.nanoTime() + nanos;
    int steps = 1;
    while (lapNanos(steps) < MIN_LAP_NANOS) {
      steps *= 2;
    }
    DoubleStream.Builder slowdowns = DoubleStream.builder();
    do {
      double offNanos = lapNanos(steps);
      switchForLap(true);
      slowdowns.add(lapNanos(steps) / offNanos - 1);
      double onNanos = lapNanos(steps);
      switchForLap(false);
      slowdowns.add(onNanos / lapNanos(steps) - 1);
    } while (System.nanoTime() < endNanos);
    Figure slowdown = Figure.trimmedMean(TRIMMED_SHARE_OF_LAPS, slowdowns.build().toArray());
    MeasuredJvm.reply(slowdown.value(), slowdown.margin());
  }

  /** Keeps the aftermath of switching, such as a thread's start, out of what is measured. */
  private void switchAndRest(boolean on) throws Exception {
    control.switchTo(on);
    long busyNanos;
    do {
      busyNanos = -clock.read().backgroundNanos();
      Thread.sleep(REST_MILLIS);
      busyNanos += clock.read().backgroundNanos();
    } while (busyNanos > QUIET_NANOS);
  }

  private void switchForLap(boolean on) throws Exception {
    switchAndRest(on);
    runFor(on ? control.settlingNanos() : 0);
  }

  private double lapNanos(int steps) throws Exception {
    long startNanos = System.nanoTime();
    for (int step = 0; step < steps; step++) {
      workload.step();
    }
    return (double) (System.nanoTime() - startNanos);
  }

  private void judge(long nanos) throws Exception {
    SiteTotals totals = control.profile(() -> runFor(nanos));
    long totalBytes = Arrays.stream(trueBytes).sum();
    boolean perSite = trueBytes.length > 1;
    Figure error = perSite ? totals.worstSiteError(trueBytes) : totals.totalError(totalBytes);
    MeasuredJvm.reply(
        error.value(), error.margin(), perSite ? 1 : 0, 1e9 * totals.samples() / totalBytes);
  }

  private long[] runFor(long nanos) throws Exception {
    long startNanos = System.nanoTime();
    trueBytes = workload.step();
    while (System.nanoTime() - startNanos < nanos) {
      Workload.add(trueBytes, workload.step());
    }
    return trueBytes;
  }
}
