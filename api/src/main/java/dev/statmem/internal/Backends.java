package dev.statmem.internal;

import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import java.util.Iterator;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Finds the sampler's jar, and knows which sampler runs. */
public final class Backends {
  // Written under the class's lock; read by anyone.
  private static volatile @Nullable Backend running;

  private Backends() {}

  public static @Nullable Backend running() {
    return running;
  }

  public static synchronized Sampler start(SamplerOptions options) {
    if (running != null) {
      throw new IllegalStateException(
          "A Statmem sampler is already running in this JVM. Use Statmem.current() to reach it, or close it first.");
    }
    SamplerProvider provider = provider();
    Version.require("statmem-sampler", provider.version());
    Backend backend = provider.start(options);
    running = backend;
    return backend.sampler().orElseThrow();
  }

  /** Makes room for the next start. */
  public static synchronized void stopped(Backend backend) {
    if (running == backend) {
      running = null;
    }
  }

  private static SamplerProvider provider() {
    try {
      Iterator<SamplerProvider> found =
          ServiceLoader.load(SamplerProvider.class, Backends.class.getClassLoader()).iterator();
      if (!found.hasNext()) {
        found = ServiceLoader.load(SamplerProvider.class).iterator();
      }
      if (found.hasNext()) {
        return found.next();
      }
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new IllegalStateException(
          "statmem-sampler did not load ("
              + e
              + "). Put it and its dependencies beside statmem-api "
              + Version.COMPILED
              + ", at the same version.",
          e);
    }
    throw new IllegalStateException(
        "No sampler found. Add the dependency dev.statmem:statmem-sampler:"
            + Version.COMPILED
            + ".");
  }
}
