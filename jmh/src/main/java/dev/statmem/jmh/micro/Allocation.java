package dev.statmem.jmh.micro;

import dev.statmem.SamplerOptions;
import java.io.IOException;
import one.profiler.AsyncProfiler;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One allocation of 64 bytes, as the allocating thread feels it. */
public class Allocation extends Defaults {
  private static final int LENGTH = 48;

  /** async-profiler at Statmem's default interval, following live objects. */
  @State(Scope.Benchmark)
  public static class Peer {
    @Setup
    public void start() throws IOException {
      long intervalBytes = SamplerOptions.defaults().intervalBytes();
      AsyncProfiler.getInstance().execute("start,live,alloc=" + intervalBytes);
    }

    @TearDown
    public void stop() {
      AsyncProfiler.getInstance().stop();
    }
  }

  @Benchmark
  public byte[] noProfiler() {
    return new byte[LENGTH];
  }

  @Benchmark
  public byte[] statmem(Running running) {
    return new byte[LENGTH];
  }

  @Benchmark
  public byte[] asyncProfiler(Peer peer) {
    return new byte[LENGTH];
  }
}
