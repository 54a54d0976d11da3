package dev.statmem.internal.model;

/**
 * The JVM's own count of its heap after a collection. Unlike samples it covers all objects.
 *
 * @param limitBytes the most that the heap can hold, or 0 if that is unknown
 * @param exhausted whether the heap has caused an {@code OutOfMemoryError} since the point before
 * @param exact whether a full collection has left no garbage in the count
 * @param pausedNanos how long collections, holder searches and its exit have stopped the program
 *     since sampling began
 */
public record HeapUse(
    long usedBytes, long limitBytes, boolean exhausted, boolean exact, long pausedNanos) {
  public static final HeapUse UNKNOWN = new HeapUse(0, 0, false, false, 0);

  /** How much room a heap has left. Each state includes those before it. */
  public enum Fullness {
    ROOMY(0),
    /** A heap that was nearly full has recovered once it is no longer this. */
    CROWDED(0.75),
    NEARLY_FULL(0.9),
    /** The program does little but collect, and so can't grow any more. */
    RAN_OUT(0.975);

    private final double share;

    Fullness(double share) {
      this.share = share;
    }
  }

  /** Returns the share of the limit that is in use, or 0 if that is unknown. */
  public double share() {
    return limitBytes == 0 ? 0 : (double) usedBytes / limitBytes;
  }

  public boolean is(Fullness fullness) {
    return exhausted || share() >= fullness.share;
  }

  public HeapUse plus(double bytes) {
    return new HeapUse(usedBytes + (long) bytes, limitBytes, exhausted, false, pausedNanos);
  }

  /** Returns the figures as people read them, such as {@code 116 MiB of 128 MiB}. */
  public String describe() {
    return Units.bytes((double) usedBytes) + " of " + Units.bytes((double) limitBytes);
  }
}
