package dev.statmem.jmh.leaks;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.Verdict;
import dev.statmem.jmh.common.MeasuredJvm;
import dev.statmem.jmh.common.Results;
import dev.statmem.sampler.jvm.CpuTimes;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;

/** What the leak watch costs a level service with 1 GB live under G1, beside one without it. */
public final class WatchCost {
  private static final int ENTRIES = 4_000_000;
  private static final int VALUE_BYTES = 180;

  /** The first allowance is spent by then. */
  private static final long START_SECONDS = 60;

  @SuppressWarnings("UnusedVariable") // The write keeps the allocation from being optimised away.
  private static volatile Object garbage = "";

  private WatchCost() {}

  /** Takes the seconds to measure for, after the first minute. Both services run at once. */
  public static void main(String[] args) throws IOException {
    String seconds = args.length > 0 ? args[0] : "540";
    List<String> flags = List.of("-Xmx4g");
    try (MeasuredJvm with = MeasuredJvm.start(flags, Service.class, true, seconds);
        MeasuredJvm without = MeasuredJvm.start(flags, Service.class, false, seconds)) {
      Results.table(
          "A level service, for " + seconds + " s after its first minute",
          "watch",
          "rounds",
          "its CPU by the health",
          "CPU outside Java threads",
          "full collections",
          "committed MiB, first and last",
          "longest stall, ms",
          "flags changed",
          "verdict");
      row("on", with.receive());
      row("off", without.receive());
    }
  }

  private static void row(String name, double[] figures) {
    Results.row(
        name,
        Results.number(figures[0], 0),
        Results.number(figures[1], 2) + "%",
        Results.number(figures[2], 2) + "%",
        Results.number(figures[3], 0),
        Results.number(figures[4], 0) + " and " + Results.number(figures[5], 0),
        Results.number(figures[6], 0),
        Results.number(figures[7], 0),
        List.of(Verdict.Kind.values()).get((int) figures[8]).name());
  }

  /** Replaces 2,000 entries of its cache a second, and makes 40 MB of garbage. */
  public static final class Service {
    private final Map<Integer, byte[]> cache = new HashMap<>();
    private final SplittableRandom random = new SplittableRandom(1);

    private Service() {}

    public static void main(String[] args) {
      List<String> flags = flags();
      Service service = new Service();
      Sampler sampler =
          Statmem.start(SamplerOptions.defaults().withLeakWatch(Boolean.parseBoolean(args[0])));
      long seconds = Long.parseLong(args[1]);
      double firstMib = 0;
      double stallMillis = 0;
      Map<String, Long> before = Map.of();
      long outsideNanos = 0;
      // One stack fills the cache and renews it. A second would grow as it replaced the first.
      for (long phaseSeconds : new long[] {0, START_SECONDS, seconds}) {
        before = sampler.health().counters();
        outsideNanos = CpuTimes.outsideJavaNanos();
        stallMillis = Math.max(stallMillis, service.serve(phaseSeconds));
        firstMib = phaseSeconds == 0 ? Runtime.getRuntime().totalMemory() / 0x1p20 : firstMib;
      }
      outsideNanos = CpuTimes.outsideJavaNanos() - outsideNanos;
      Map<String, Long> after = sampler.health().counters();
      Verdict.Kind verdict = sampler.snapshot().verdict().kind();
      sampler.close();
      double percentNanos = 1e7 * seconds * Runtime.getRuntime().availableProcessors();
      MeasuredJvm.reply(
          (double) after.getOrDefault("watchRounds", 0L),
          1e6
              * (after.getOrDefault("watchCpuMillis", 0L)
                  - before.getOrDefault("watchCpuMillis", 0L))
              / percentNanos,
          outsideNanos / percentNanos,
          (double) fullCollections(),
          firstMib,
          Runtime.getRuntime().totalMemory() / 0x1p20,
          stallMillis,
          (double) flags().stream().filter(flag -> !flags.contains(flag)).count(),
          List.of(Verdict.Kind.values()).indexOf(verdict));
    }

    /** Fills the cache if it is not full. Returns the longest that a millisecond's work took. */
    private double serve(long seconds) {
      long longestNanos = 0;
      long start = System.nanoTime();
      for (long last = start; cache.size() < ENTRIES || last - start < seconds * 1_000_000_000; ) {
        boolean fills = cache.size() < ENTRIES;
        for (int i = 0; i < 2; i++) {
          cache.put(fills ? cache.size() : random.nextInt(ENTRIES), new byte[VALUE_BYTES]);
        }
        if (fills) {
          continue;
        }
        for (int i = 0; i < 40; i++) {
          garbage = new byte[1_000];
        }
        LockSupport.parkNanos(1_000_000);
        long now = System.nanoTime();
        longestNanos = Math.max(longestNanos, now - last);
        last = now;
      }
      return longestNanos / 1e6;
    }

    private static long fullCollections() {
      return ManagementFactory.getGarbageCollectorMXBeans().stream()
          .filter(bean -> bean.getName().equals("G1 Old Generation"))
          .mapToLong(GarbageCollectorMXBean::getCollectionCount)
          .sum();
    }

    private static List<String> flags() {
      return ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
          .getDiagnosticOptions()
          .stream()
          .map(flag -> flag.getName() + "=" + flag.getValue())
          .toList();
    }
  }
}
