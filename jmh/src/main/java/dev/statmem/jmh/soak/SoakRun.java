package dev.statmem.jmh.soak;

import dev.statmem.Engine;
import dev.statmem.jmh.common.Footprint;
import dev.statmem.jmh.common.MeasuredJvm;
import dev.statmem.jmh.common.Results;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Watches one soaked JVM from outside, where a crash or a hang can be seen. */
final class SoakRun {
  static final List<String> COLUMNS =
      List.of(
          "JDK",
          "engine",
          "heap, MB (growth)",
          "native, MB (growth)",
          "followed",
          "live",
          "dead",
          "abandoned",
          "contained failures",
          "result");

  private static final int HEAP_MIB = 256;
  private static final int MIN_CHECKPOINTS = 6;
  private static final int CHECKPOINTS_PER_MINUTE = 4;
  private static final int HANG_SECONDS = 120;

  private final Path jdk;
  private final Engine engine;
  private final List<Reading> readings = new ArrayList<>();

  /** Why the run ended badly, or empty. */
  private String breakdown = "";

  private SoakRun(Path jdk, Engine engine) {
    this.jdk = jdk;
    this.engine = engine;
  }

  static SoakRun soak(
      Path jdk, Engine engine, boolean unattended, List<String> jvmFlags, double minutes)
      throws IOException, InterruptedException {
    List<String> flags = new ArrayList<>(Footprint.flags(HEAP_MIB));
    if (unattended) {
      flags.addAll(Unattended.FLAGS);
    }
    flags.addAll(jvmFlags);
    Class<?> program = unattended ? Unattended.class : Churn.class;
    int checkpoints = Math.max(MIN_CHECKPOINTS, (int) (minutes * CHECKPOINTS_PER_MINUTE));
    long periodMillis = (long) (minutes * 60_000 / checkpoints);
    SoakRun run = new SoakRun(jdk, engine);
    try (MeasuredJvm child =
        MeasuredJvm.start(jdk, flags, program, engine, checkpoints, periodMillis)) {
      run.watch(child, checkpoints, periodMillis / 1_000 + HANG_SECONDS);
    }
    return run;
  }

  private void watch(MeasuredJvm child, int checkpoints, long patienceSeconds)
      throws IOException, InterruptedException {
    try {
      while (readings.size() < checkpoints) {
        FutureTask<double[]> reply = new FutureTask<>(child::receive);
        new Thread(reply, "soak reader").start();
        readings.add(Reading.of(reply.get(patienceSeconds, TimeUnit.SECONDS)));
      }
      int status = child.process().onExit().get(patienceSeconds, TimeUnit.SECONDS).exitValue();
      breakdown = status == 0 ? "" : "ended with status " + status;
    } catch (ExecutionException e) {
      breakdown = "ended early, with status " + child.process().waitFor();
    } catch (TimeoutException e) {
      breakdown = "hung";
      printThreads(child.process());
    }
  }

  private void printThreads(Process child) throws IOException, InterruptedException {
    String jcmd = jdk.resolve("bin/jcmd").toString();
    Process dump =
        new ProcessBuilder(jcmd, Long.toString(child.pid()), "Thread.print").inheritIO().start();
    if (!dump.waitFor(HANG_SECONDS, TimeUnit.SECONDS)) {
      dump.destroyForcibly();
    }
  }

  boolean passed() {
    return breakdown.isEmpty() && SoakResult.of(readings).faults().isEmpty();
  }

  /** Returns a row under {@link #COLUMNS}. */
  List<String> cells() {
    List<String> cells = new ArrayList<>(List.of(jdk.toString(), engine.name()));
    if (!breakdown.isEmpty()) {
      cells.addAll(Collections.nCopies(COLUMNS.size() - cells.size() - 1, ""));
      cells.add("FAILED after " + readings.size() + " checkpoints: " + breakdown);
      return cells;
    }
    SoakResult judgement = SoakResult.of(readings);
    Reading last = readings.get(readings.size() - 1);
    cells.add(memory(last.heapBytes(), judgement.heapGrowthBytes()));
    cells.add(memory(last.nativeBytes(), judgement.nativeGrowthBytes()));
    for (double count :
        List.of(last.followed(), last.live(), last.dead(), last.abandoned(), last.failures())) {
      cells.add(Results.number(count, 0));
    }
    cells.add(passed() ? "passed" : "FAILED: " + String.join("; ", judgement.faults()));
    return cells;
  }

  private static String memory(double bytes, double growthBytes) {
    return Results.number(bytes / 1e6, 1) + " (" + Results.number(growthBytes / 1e6, 1) + ")";
  }
}
