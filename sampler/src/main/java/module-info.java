import org.jspecify.annotations.NullMarked;

/** The engines and the aggregator. Programs reach them through {@code dev.statmem.Statmem}. */
@NullMarked
@SuppressWarnings("requires-automatic") // Agrona names its module in its manifest.
module dev.statmem.sampler {
  requires transitive dev.statmem;
  requires dev.statmem.ledger;
  requires java.instrument;
  requires java.management;
  requires jdk.management;
  requires net.bytebuddy;
  requires net.bytebuddy.agent;
  requires org.agrona;
  requires org.jctools.core;

  provides dev.statmem.internal.spi.SamplerProvider with
      dev.statmem.sampler.Provider;
}
