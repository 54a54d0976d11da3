package dev.statmem.internal.spi;

import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Resource;

/** The handle that does nothing. */
public final class Idle implements Region, RegionContext, Resource {
  public static final Idle INSTANCE = new Idle();

  private Idle() {}

  @Override
  public Region enter() {
    return this;
  }

  @Override
  public Resource resize(long sizeBytes) {
    Checks.notNegative(sizeBytes, "sizeBytes");
    return this;
  }

  @Override
  public void close() {}
}
