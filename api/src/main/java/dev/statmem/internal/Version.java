package dev.statmem.internal;

import dev.statmem.internal.spi.Release;

/** What the agents of other releases look for, by name. It must never move or change. */
public final class Version {
  public static final String COMPILED = Release.VERSION;

  private Version() {}

  public static void require(String artifact, String version) {
    Release.require(artifact, version);
  }
}
