package dev.statmem.spring;

import dev.statmem.Sampler;
import dev.statmem.Statmem;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The sampler of one application context: its own, one that runs already, or none. */
final class Sampling implements AutoCloseable {
  private static final Log LOG = LogFactory.getLog(Sampling.class);

  private final @Nullable Sampler sampler;
  private final boolean owned;

  private Sampling(@Nullable Sampler sampler, boolean owned) {
    this.sampler = sampler;
    this.owned = owned;
  }

  static Sampling start(StatmemProperties properties) {
    try {
      Optional<Sampler> running = Statmem.current();
      if (running.isPresent()) {
        LOG.info("Statmem shares the sampler that is running already, with that one's settings.");
        return new Sampling(running.get(), false);
      }
      return new Sampling(Statmem.start(properties.options()), true);
    } catch (RuntimeException | LinkageError e) {
      LOG.warn(
          "Statmem did not start, and the service runs without it. statmem.enabled=false silences this.",
          e);
      return new Sampling(null, false);
    }
  }

  Optional<Sampler> sampler() {
    return Optional.ofNullable(sampler);
  }

  @Override
  public void close() {
    if (owned && sampler != null) {
      sampler.close();
    }
  }
}
