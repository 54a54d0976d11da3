package dev.statmem.internal.spi;

/**
 * Keeps jars of different releases from running together.
 *
 * <p>Only what leads to that refusal must stay as it is between releases: {@code Version.COMPILED},
 * {@code require}, {@code SamplerProvider.version}, the fields {@code RELEASE}, {@code api} and
 * {@code mirror} of {@code java.lang.StatmemAgent}, {@code AttachEntry.agentmain} and {@code
 * Visit.begin}.
 */
public final class Release {
  /** Equals the POM's version. The compiler copies a constant into each jar that names it. */
  public static final String VERSION = "0.3.0";

  /** After the API's package, names the class whose field {@code COMPILED} has its version. */
  public static final String ANCHOR = ".internal.Version";

  /** The format of what is said of two jars, each given with its version. */
  public static final String MISMATCH =
      "%s can't run with %s; give all Statmem jars the same version.";

  private Release() {}

  /** Returns the version of the copy of the API that a class of {@code dev.statmem} belongs to. */
  public static String of(Class<?> api) throws ReflectiveOperationException {
    Class<?> anchor = Class.forName(api.getPackageName() + ANCHOR, true, api.getClassLoader());
    return String.valueOf(anchor.getField("COMPILED").get(null));
  }

  /** Throws unless a jar, which passes its own copy of {@link #VERSION}, matches this one. */
  public static void require(String artifact, String version) {
    if (!VERSION.equals(version)) {
      throw new IllegalStateException(
          String.format(MISMATCH, artifact + " " + version, "statmem-api " + VERSION));
    }
  }
}
