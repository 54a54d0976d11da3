package dev.statmem.internal;

/** Keeps jars of different releases from running together. */
public final class Version {
  /** Equals the POM's version. The compiler copies a constant into each jar that names it. */
  public static final String COMPILED = "0.1.0";

  private Version() {}

  /** Throws unless a jar, which passes its own copy of {@link #COMPILED}, matches this one. */
  public static void require(String artifact, String version) {
    if (!COMPILED.equals(version)) {
      throw new IllegalStateException(
          artifact
              + " "
              + version
              + " can't run with statmem-api "
              + COMPILED
              + "; give all Statmem dependencies the same version.");
    }
  }
}
