package dev.statmem.internal;

/** The raw form of {@code Timeline}. */
public record TimelineData() {
  public static final TimelineData EMPTY = new TimelineData();

  /** Returns the part from this time on. */
  public TimelineData after(long timeNanos) {
    return this;
  }
}
