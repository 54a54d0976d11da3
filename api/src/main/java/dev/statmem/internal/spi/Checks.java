package dev.statmem.internal.spi;

/** Argument checks whose messages say what to do. */
public final class Checks {
  /** Names are cut to this length wherever they are stored, so that a cap on names caps bytes. */
  public static final int MAX_NAME_CHARS = 256;

  private Checks() {}

  public static void name(String name, String what) {
    if (name == null) {
      throw new NullPointerException("The " + what + " is null; pass a short constant name.");
    }
    if (name.isEmpty()) {
      throw new IllegalArgumentException("The " + what + " is empty; pass a short constant name.");
    }
  }

  /** Checks a name, and returns it as it is stored. */
  public static String shortName(String name, String what) {
    name(name, what);
    return shorten(name);
  }

  /** Cuts a long name. Its hash takes the place of the tail, so that names stay apart. */
  public static String shorten(String name) {
    if (name.length() <= MAX_NAME_CHARS) {
      return name;
    }
    int end = MAX_NAME_CHARS - 11;
    end -= Character.isHighSurrogate(name.charAt(end - 1)) ? 1 : 0;
    return name.substring(0, end) + "..." + Integer.toHexString(name.hashCode());
  }

  public static long interval(long meanBytes) {
    if (meanBytes < 0) {
      throw new IllegalArgumentException(
          "The interval is negative ("
              + meanBytes
              + "); pass the mean bytes between samples, or 0 to record every allocation.");
    }
    return meanBytes;
  }

  public static long notNegative(long value, String what) {
    return atLeast(value, 0, what);
  }

  public static long atLeast(long value, long least, String what) {
    if (value < least) {
      throw new IllegalArgumentException(what + " is " + value + "; pass " + least + " or more.");
    }
    return value;
  }
}
