package dev.statmem.jmh.micro;

import dev.statmem.Engine;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A sampler at default settings, which runs for any benchmark that takes this as a parameter. */
@State(Scope.Benchmark)
public class Running {
  static final String FINER_REGION = "finer";

  @Param("JVMTI")
  public Engine engine = Engine.JVMTI;

  @SuppressWarnings("NullAway.Init") // JMH calls start first.
  Sampler sampler;

  @Setup
  public void start() {
    sampler = Statmem.start(SamplerOptions.defaults().withEngine(engine));
    sampler.setRegionIntervalBytes(FINER_REGION, 16 << 10);
  }

  @TearDown
  public void close() {
    sampler.close();
  }
}
