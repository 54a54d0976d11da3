package dev.statmem.sampler;

import dev.statmem.SamplerOptions;
import dev.statmem.internal.spi.Backend;
import dev.statmem.internal.spi.Release;
import dev.statmem.internal.spi.SamplerProvider;
import dev.statmem.sampler.jvm.ManagementWarmUp;
import java.util.Optional;

/** What {@code Statmem.start} finds through {@code ServiceLoader}. */
public final class Provider implements SamplerProvider {
  public Provider() {}

  @Override
  public String version() {
    return Release.VERSION;
  }

  @Override
  public Backend start(SamplerOptions options) {
    Optional<Module> management = ModuleLayer.boot().findModule("jdk.management");
    if (management.isEmpty()) {
      throw new IllegalStateException(
          "Statmem needs the module jdk.management. Add it to this runtime.");
    }
    try (ManagementWarmUp unused = ManagementWarmUp.begin()) {
      return Assembly.start(options);
    }
  }
}
