package dev.statmem.sampler;

import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Resource;
import dev.statmem.Sampler;
import dev.statmem.internal.spi.Backend;
import dev.statmem.internal.spi.Blocks;
import dev.statmem.internal.spi.Checks;
import dev.statmem.internal.spi.Idle;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.intake.region.Muted;
import dev.statmem.sampler.intake.region.Regions;
import dev.statmem.sampler.intake.region.ThreadCells;
import dev.statmem.sampler.intake.resource.Resources;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Serves {@code Statmem}'s static calls for one run. */
final class SamplerBackend implements Backend {
  private final Optional<Sampler> self;
  private final Regions regions;
  private final Resources resources;
  private final Blocks blocks;
  private final Snapshots snapshots;
  private final ThreadCells cells;
  private final Counters counters;

  SamplerBackend(
      Sampler sampler,
      Regions regions,
      Resources resources,
      Blocks blocks,
      Snapshots snapshots,
      ThreadCells cells,
      Counters counters) {
    this.self = Optional.of(sampler);
    this.regions = regions;
    this.resources = resources;
    this.blocks = blocks;
    this.snapshots = snapshots;
    this.cells = cells;
    this.counters = counters;
  }

  @Override
  public Optional<Sampler> sampler() {
    return self;
  }

  @Override
  public Region region(String name) {
    return regions.enter(name);
  }

  @Override
  public RegionContext capture() {
    return regions.context();
  }

  @Override
  public Resource track(Object owner, String kind, long sizeBytes) {
    return take(owner, kind, sizeBytes);
  }

  @Override
  public Resource acquire(String kind, long sizeBytes) {
    return take(null, kind, sizeBytes);
  }

  private Resource take(@Nullable Object owner, String kind, long sizeBytes) {
    try {
      return resources.take(owner, kind, sizeBytes);
    } catch (Throwable failure) {
      counters.contain(failure);
      return Idle.INSTANCE;
    }
  }

  @Override
  public Blocks blocks() {
    return blocks;
  }

  @Override
  public void mark(String label) {
    try (Muted unused = cells.mute()) {
      snapshots.mark(Checks.shorten(label));
    } catch (Throwable failure) {
      counters.contain(failure);
    }
  }
}
