package dev.statmem.internal.spi;

import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Resource;
import dev.statmem.Sampler;
import java.util.Optional;

/** What serves {@code Statmem}'s static calls. Arguments arrive checked, and nothing throws. */
public interface Backend {
  Optional<Sampler> sampler();

  Region region(String name);

  RegionContext capture();

  Resource track(Object owner, String kind, long sizeBytes);

  Resource acquire(String kind, long sizeBytes);

  void mark(String label);

  /** Only a sampler of the agent's own class loader needs them. */
  default Blocks blocks() {
    return Blocks.NONE;
  }
}
