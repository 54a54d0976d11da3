package dev.statmem.tests.log;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.Verdict;
import dev.statmem.export.Profiles;
import dev.statmem.tests.harness.Scenarios;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Programs that write {@code run.smlog} in their working folder, for {@link LogProcessTest}. */
final class LogScenarios {
  static final Path LOG = Path.of("run.smlog");
  static final int MARKS = 6;

  private static final List<Object> leaked = new ArrayList<>();

  @SuppressWarnings("UnusedVariable") // The write keeps the allocation from being optimised away.
  private static volatile Object garbage;

  private LogScenarios() {}

  static void replaysToTheLastSnapshot() throws IOException {
    for (long capBytes : new long[] {1 << 30, 64 << 10}) {
      Sampler sampler = Statmem.start(options().withMaxLogBytes(capBytes).withMaxLiveSamples(500));
      try (sampler) {
        sampler.measure("warm-up", () -> leak(100));
        for (int mark = 0; mark < MARKS; mark++) {
          try (Region unused = Statmem.region("edit")) {
            leak(1000);
            churn(20_000);
            Statmem.acquire("gpu", 1 << 20);
          }
          Statmem.mark("edit");
        }
      }
      Profile replayed = Profiles.read(LOG);
      assertEquals(sampler.snapshot(), replayed);
      assertEquals(Verdict.Kind.GROWING, replayed.verdict().kind());
      assertEquals(1, replayed.measurements().size());
      assertTrue(Files.size(LOG) <= capBytes);
      assertTrue(
          Thread.getAllStackTraces().keySet().stream()
              .noneMatch(thread -> thread.getName().startsWith("statmem")));
    }
  }

  static void leaksAndWorksOn() throws InterruptedException {
    leakWithMarks();
    System.out.println("marked");
    while (true) {
      churn(1000);
      Thread.sleep(1);
    }
  }

  static void runsOutOfMemory() throws InterruptedException {
    leakWithMarks();
    while (true) {
      leak(1000);
      Thread.sleep(5);
    }
  }

  static void outlivesAFullDisk() throws IOException, InterruptedException {
    Path link = Files.createSymbolicLink(Path.of("full.smlog"), Path.of("/dev/full"));
    try (Sampler sampler = Statmem.start(options().withLog(link))) {
      while (!sampler.snapshot().health().notes().toString().contains("has stopped")) {
        Thread.sleep(10);
      }
      leak(4000);
      assertTrue(sampler.snapshotAfterGc().heap().liveBytes().value() > 2 << 20);
      assertEquals(0, sampler.snapshot().health().failures());
    } finally {
      Files.delete(link);
    }
  }

  /** The heap is far too small for the events, so it can only pass if they are not kept. */
  static void replaysALongLog() throws IOException {
    assertTrue(Profiles.read(LOG).health().followedSamples() > 1_000_000);
  }

  private static SamplerOptions options() {
    return Scenarios.options().withIntervalBytes(8 << 10).withLog(LOG);
  }

  private static void leakWithMarks() {
    Statmem.start(options());
    for (int mark = 0; mark < MARKS; mark++) {
      leak(1000);
      Statmem.mark("edit");
    }
  }

  private static void leak(int kibibytes) {
    for (int i = 0; i < kibibytes; i++) {
      leaked.add(new byte[1008]);
    }
  }

  private static void churn(int kibibytes) {
    for (int i = 0; i < kibibytes; i++) {
      garbage = new byte[1008];
    }
  }
}
