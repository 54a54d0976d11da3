package dev.statmem.jmh.soak;

import dev.statmem.Engine;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A sampler with a log, and with low caps that are reached early and then worked against. */
final class SoakedSampler implements AutoCloseable {
  private static final int MAX_SITES = 2_000;
  private static final int MAX_LIVE_SAMPLES = 2_000;
  private static final long MAX_LOG_BYTES = 8 << 20;

  final Sampler sampler;
  private final Path folder = Files.createTempDirectory("statmem-soak");

  SoakedSampler(Engine engine) throws IOException {
    sampler =
        Statmem.start(
            SamplerOptions.defaults()
                .withEngine(engine)
                .withMaxSites(MAX_SITES)
                .withMaxLiveSamples(MAX_LIVE_SAMPLES)
                .withLog(folder.resolve("soak.smlog"))
                .withMaxLogBytes(MAX_LOG_BYTES));
  }

  @Override
  public void close() throws IOException {
    sampler.close();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
    Files.delete(folder);
  }
}
