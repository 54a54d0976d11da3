package dev.statmem.jmh.targets;

import dev.statmem.Engine;
import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.jmh.common.Footprint;
import dev.statmem.jmh.common.MeasuredJvm;
import dev.statmem.jmh.common.Results;
import dev.statmem.jmh.common.Sites;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The sampler's memory: the difference between two JVMs that run one program, with and without. */
final class Memory {
  private static final List<String> STAGES =
      List.of("just started", "10,000 sites of depth 60", "inflated", "inflated again");

  /** The JVM frees its compilers' spare memory every 5 seconds. */
  private static final long COMPILER_CLEANUP_MILLIS = 5_500;

  private static final int STEPS_PER_INFLATION = 40_000;
  private static final int KEPT_PER_STEP = 4;
  private static final String LONG_NAME = "\u540d".repeat(1_000);

  private final List<Object> kept = new ArrayList<>(20 * STEPS_PER_INFLATION);
  private int nextSite;

  private Memory() {}

  static void report(Engine engine) throws IOException {
    Results.table(
        "Memory that " + engine + " adds at default caps, MB. Native includes classes and JIT code",
        "program",
        "heap",
        "native",
        "sites",
        "live samples");
    List<String> flags = Footprint.flags(1024);
    try (MeasuredJvm sampled = MeasuredJvm.start(flags, Memory.class, engine);
        MeasuredJvm control = MeasuredJvm.start(flags, Memory.class, EngineArgument.NONE)) {
      for (String stage : STAGES) {
        double[] with = sampled.receive();
        double[] without = control.receive();
        Results.row(
            stage,
            Results.number((with[0] - without[0]) / 1e6, 1),
            Results.number((with[1] - without[1]) / 1e6, 1),
            Results.number(with[2], 0),
            Results.number(with[3], 0));
      }
    }
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    EngineArgument.start(args[0]);
    Memory program = new Memory();
    for (Runnable stage :
        List.<Runnable>of(() -> {}, program::makeSites, program::inflate, program::inflate)) {
      // Interval 0 only saves time: a long run at the default fills the same tables.
      setIntervalBytes(0);
      stage.run();
      setIntervalBytes(SamplerOptions.defaults().intervalBytes());
      double[] counts = Statmem.current().map(Memory::counts).orElse(new double[2]);
      Thread.sleep(COMPILER_CLEANUP_MILLIS);
      Footprint footprint = Footprint.measure();
      MeasuredJvm.reply(
          (double) footprint.heapBytes(), (double) footprint.nativeBytes(), counts[0], counts[1]);
    }
  }

  private static void setIntervalBytes(long meanBytes) {
    Statmem.current().ifPresent(sampler -> sampler.setIntervalBytes(meanBytes));
  }

  private static double[] counts(Sampler sampler) {
    Profile profile = sampler.snapshotAfterGc();
    return new double[] {profile.sites().size(), (double) profile.health().liveSamples()};
  }

  private void keepOne() {
    kept.add(new byte[16]);
  }

  private void makeSites() {
    // Made once, or the lambda would be a site too.
    Runnable work = this::keepOne;
    while (nextSite < 10_000) {
      Sites.at(nextSite++, 60, work);
    }
  }

  /** Passes every cap, with the dearest entries: new deep stacks, long new names, lost leases. */
  private void inflate() {
    for (int step = 0; step < STEPS_PER_INFLATION; step++) {
      String name = nextSite + LONG_NAME;
      try (Region unused = Statmem.region(name)) {
        Sites.at(nextSite++, 1_100, this::keepOne);
        for (int i = 0; i < KEPT_PER_STEP; i++) {
          keepOne();
        }
        Statmem.acquire(name, 1 << 20);
      }
    }
  }
}
