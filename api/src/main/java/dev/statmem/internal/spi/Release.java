package dev.statmem.internal.spi;

/** Keeps jars of different releases from running together. */
public final class Release {
  /** Equals the POM's version. The compiler copies a constant into each jar that names it. */
  public static final String VERSION = "0.3.0-SNAPSHOT";

  /** The class whose field {@code COMPILED} gives the version of any release's API. */
  public static final String ANCHOR = "dev.statmem.internal.Version";

  private Release() {}

  /** Throws unless a jar, which passes its own copy of {@link #VERSION}, matches this one. */
  public static void require(String artifact, String version) {
    if (!VERSION.equals(version)) {
      throw new IllegalStateException(
          artifact
              + " "
              + version
              + " can't run with statmem-api "
              + VERSION
              + "; give all Statmem dependencies the same version.");
    }
  }
}
