package dev.statmem.internal.spi;

import dev.statmem.SamplerOptions;

/** The service that {@code statmem-sampler} provides. Its first method must never change. */
public interface SamplerProvider {
  /** Returns the provider's copy of {@link Release#VERSION}. */
  String version();

  /** Starts a sampler, or throws and leaves nothing running. */
  Backend start(SamplerOptions options);
}
