package dev.statmem.spring;

import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.internal.spi.Release;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** The sampler of one application context: its own, one that runs already, or none. */
final class Sampling implements AutoCloseable {
  private static final Log LOG = LogFactory.getLog(Sampling.class);

  private final @Nullable Sampler sampler;
  private final boolean owned;
  private final boolean findsHolders;

  private Sampling(@Nullable Sampler sampler, boolean owned, boolean findsHolders) {
    this.sampler = sampler;
    this.owned = owned;
    this.findsHolders = findsHolders;
  }

  /** Binds the properties itself, since Spring would stop the service for a wrong one. */
  static Sampling start(Environment environment) {
    try {
      Release.require("statmem-spring-boot-starter", Release.VERSION);
      StatmemProperties properties =
          Binder.get(environment).bindOrCreate("statmem", StatmemProperties.class);
      Optional<Sampler> running = Statmem.current();
      if (running.isPresent()) {
        LOG.info("Statmem shares the sampler that is running already, with that one's settings.");
        return new Sampling(running.get(), /* owned= */ false, properties.holders());
      }
      return new Sampling(
          Statmem.start(properties.options()), /* owned= */ true, properties.holders());
    } catch (RuntimeException | LinkageError e) {
      LOG.warn(
          "Statmem did not start, and the service runs without it. statmem.enabled=false silences this.",
          e);
      return new Sampling(null, /* owned= */ false, /* findsHolders= */ false);
    }
  }

  Optional<Sampler> sampler() {
    return Optional.ofNullable(sampler);
  }

  boolean findsHolders() {
    return findsHolders;
  }

  @Override
  public void close() {
    if (owned && sampler != null) {
      sampler.close();
    }
  }
}
