package dev.statmem.internal.model;

/**
 * The JVM's own count of its heap after a collection. Unlike samples it covers all objects.
 *
 * @param limitBytes the most that the heap can hold, or 0 if that is unknown
 * @param exhausted whether the JVM has had to clear all soft references since the point before, its
 *     last resort before an {@code OutOfMemoryError}, and the heap was crowded then or is now
 */
public record HeapUse(long usedBytes, long limitBytes, boolean exhausted) {
  public static final HeapUse UNKNOWN = new HeapUse(0, 0, false);

  /** A heap counts as nearly full from this share of its limit. */
  public static final double NEARLY_FULL = 0.85;

  /** Below this share, cleared soft references show one huge array, and no full heap. */
  public static final double CROWDED = 0.7;

  /** Returns the share of the limit that is in use, or 0 if that is unknown. */
  public double share() {
    return limitBytes == 0 ? 0 : (double) usedBytes / limitBytes;
  }

  /** An exhausted heap that is still crowded is above any share. */
  public boolean isAbove(double share) {
    return share() >= (exhausted ? Math.min(share, CROWDED) : share);
  }

  /** Returns the figures as people read them, such as {@code 116 MiB of 128 MiB}. */
  public String describe() {
    return Units.bytes((double) usedBytes) + " of " + Units.bytes((double) limitBytes);
  }
}
