package dev.statmem.jmh.leaks;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.export.Profiles;
import dev.statmem.jmh.common.Meters;
import dev.statmem.ledger.log.LogFollower;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;

/** Logs a program at two lengths, and prints what each log takes on disk and to replay. */
public final class ReplayCost {
  private static final int SHORT_OBJECTS = 1_000_000;
  private static final int REPLAYS = 5;

  private static final Object[] cache = new Object[20_000];

  private ReplayCost() {}

  public static void main(String[] args) throws IOException {
    Path shorter = record(SHORT_OBJECTS);
    Path longer = record(10 * SHORT_OBJECTS);
    Profiles.read(longer);
    for (Path log : new Path[] {shorter, longer}) {
      long samples = Profiles.read(log).health().followedSamples();
      System.out.printf(
          "%,d samples: %.1f MB on disk (%.1f bytes each), replay %.0f ms of CPU, holds %.1f MB%n",
          samples,
          Files.size(log) / 1e6,
          (double) Files.size(log) / samples,
          replayNanos(log) / 1e6,
          heldBytes(log) / 1e6);
      Files.delete(log);
    }
  }

  private static Path record(int objects) throws IOException {
    Path log = Files.createTempFile("replay-cost", ".smlog");
    try (Sampler sampler =
        Statmem.start(SamplerOptions.defaults().withIntervalBytes(4096).withLog(log))) {
      for (int i = 0; i < objects; i++) {
        cache[i % cache.length] = new byte[1024];
      }
      sampler.snapshotAfterGc();
    }
    return log;
  }

  private static long replayNanos(Path log) throws IOException {
    long leastNanos = Long.MAX_VALUE;
    for (int i = 0; i < REPLAYS; i++) {
      long startNanos = Meters.threadCpuNanos();
      Profile profile = Profiles.read(log);
      profile.verdict();
      long endNanos = Meters.threadCpuNanos();
      leastNanos = Math.min(leastNanos, endNanos - startNanos);
    }
    return leastNanos;
  }

  /** Returns the heap that the reader's tables take at the end of the log. */
  private static long heldBytes(Path log) throws IOException {
    long beforeBytes = usedBytes();
    LogFollower follower = new LogFollower(log);
    try {
      follower.poll();
      return usedBytes() - beforeBytes;
    } finally {
      Reference.reachabilityFence(follower);
    }
  }

  private static long usedBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
