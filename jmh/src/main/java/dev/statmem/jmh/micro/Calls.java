package dev.statmem.jmh.micro;

import dev.statmem.Statmem;
import dev.statmem.Usage;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The calls that a program makes on each request. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 4, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 6, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Fork(
    value = 2,
    jvmArgsPrepend = {
      "-Xms1g",
      "-Xmx1g",
      "-XX:+AlwaysPreTouch",
      "-XX:+UseG1GC",
      "--enable-native-access=ALL-UNNAMED",
      "-XX:+EnableDynamicAgentLoading"
    })
public class Calls {
  /** The running sampler, paused. */
  @State(Scope.Benchmark)
  public static class Paused {
    @Setup
    public void pause(Running running) {
      running.sampler.pause();
    }
  }

  // Not constants, so that the JIT can't fold the checks on them.
  String region = "request";
  String finerRegion = Running.FINER_REGION;
  String kind = "buffer";

  /** At the default interval, one in half a million is picked. */
  long sizeBytes = 1;

  @Benchmark
  public void region(Running running) {
    Statmem.region(region).close();
  }

  /** A paused sampler counts no entry, and does all the rest. */
  @Benchmark
  public void regionUncounted(Paused paused) {
    Statmem.region(region).close();
  }

  @Benchmark
  public void regionWithOwnInterval(Running running) {
    Statmem.region(finerRegion).close();
  }

  @Benchmark
  public void regionWithNoSampler() {
    Statmem.region(region).close();
  }

  @Benchmark
  public void acquire(Running running) {
    Statmem.acquire(kind, sizeBytes).close();
  }

  @Benchmark
  public void acquireWithNoSampler() {
    Statmem.acquire(kind, sizeBytes).close();
  }

  @Benchmark
  public Usage totals(Running running) {
    return running.sampler.totals();
  }
}
