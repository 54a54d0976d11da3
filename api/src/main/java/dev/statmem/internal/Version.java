package dev.statmem.internal;

import dev.statmem.internal.spi.Release;

/** Where any release reads this one's version, to name it in a refusal. It must never move. */
public final class Version {
  public static final String COMPILED = Release.VERSION;

  private Version() {}
}
