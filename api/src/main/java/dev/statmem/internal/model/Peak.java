package dev.statmem.internal.model;

/**
 * When the heap was at its highest, and how that was seen. Each site has its own part of it.
 *
 * @param shown whether the profile's live figures have been replaced by those of the peak
 */
public record Peak(Sight sight, long timeNanos, boolean shown) {
  public static final Peak NONE = new Peak(Sight.NONE, 0, false);

  public enum Sight {
    NONE,
    WHOLE_COLLECTION,
    /** The peaks of several runs, each at its own time. */
    SUM
  }

  public boolean isKnown() {
    return sight != Sight.NONE;
  }
}
