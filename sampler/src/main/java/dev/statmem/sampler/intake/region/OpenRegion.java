package dev.statmem.sampler.intake.region;

import dev.statmem.Region;
import dev.statmem.sampler.engine.Unsampled;
import org.jspecify.annotations.Nullable;

/** One entry into a region, linked to the one around it. */
final class OpenRegion implements Region, Unsampled {
  private final Regions regions;
  final ThreadCell cell;
  final RegionPath path;
  final @Nullable OpenRegion outer;
  final int depth;

  // These belong to the cell's thread.
  boolean linked = true;
  boolean closed;
  boolean startedExactCounting;

  volatile boolean closedElsewhere;

  OpenRegion(Regions regions, ThreadCell cell, RegionPath path, @Nullable OpenRegion outer) {
    this.regions = regions;
    this.cell = cell;
    this.path = path;
    this.outer = outer;
    this.depth = outer == null ? 1 : outer.depth + 1;
  }

  @Override
  public void close() {
    regions.leave(this);
  }
}
