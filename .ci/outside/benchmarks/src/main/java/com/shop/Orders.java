package com.shop;

import dev.statmem.Estimate;
import dev.statmem.export.Profiles;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Blackhole;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.CommandLineOptions;

/** A benchmark, and the check that {@code -prof statmem} agrees with {@code -prof gc} on it. */
public class Orders {
  @Benchmark
  public void pack(Blackhole sink) {
    sink.consume(new byte[1024 - 16]);
    sink.consume(new long[(256 - 16) / 8]);
    Blackhole.consumeCPU(200);
  }

  public static void main(String[] args) throws Exception {
    String words = "-prof statmem -prof gc -f 2 -wf 1 -wi 2 -w 300ms -i 2 -r 500ms -t 2";
    RunResult result = new Runner(new CommandLineOptions(words.split(" "))).runSingle();
    Estimate bytes = Profiles.read(Path.of("statmem", result.getParams().id() + ".json")).heap().allocatedBytes();
    double operations =
        result.getBenchmarkResults().stream()
            .flatMap(fork -> fork.getIterationResults().stream())
            .mapToDouble(iteration -> iteration.getMetadata().getAllOps())
            .sum();
    // The JVM's count includes what sampling allocates, which is under 1% here.
    double counted = result.getSecondaryResults().get("gc.alloc.rate.norm").getScore();
    double tolerance = 6 * bytes.standardError() / operations + 0.01 * counted;
    double ours = result.getSecondaryResults().get("statmem.alloc.rate.norm").getScore();
    String sites = result.getSecondaryResults().get("statmem").extendedInfo();
    if (Math.abs(bytes.value() / operations - counted) > tolerance
        || Math.abs(ours - counted) > 2 * tolerance
        || !sites.matches("(?s).*Orders.pack.*byte\\[].*Orders.pack.*long\\[].*")) {
      throw new AssertionError(bytes.value() / operations + " and " + ours + " against " + counted + "\n" + sites);
    }
  }
}
