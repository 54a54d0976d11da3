package dev.statmem.sampler.host.gc;

import dev.statmem.internal.model.HeapUse;
import dev.statmem.sampler.jvm.Jvm;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides from the readings after collections when the heap is about to run out. It belongs to the
 * aggregator.
 *
 * <p>Only a collection that stops the program gives a reading that can be trusted. Any other raises
 * a suspicion, which a forced collection then settles. After a false one, suspicions are ignored
 * for a time that doubles, so a healthy program is hardly ever paused for them.
 */
public final class HeapAlarm {
  /** How much a reading tells. */
  public enum Reading {
    /** It includes old garbage. */
    PARTIAL,
    /** It may include garbage that a concurrent cycle has left. */
    ROUGH,
    EXACT
  }

  public static final double RING_SHARE = 0.9;
  private static final double RECOVERED_SHARE = 0.75;
  private static final double DOOMED_SHARE = 0.95;

  /** A heap that was under this share so recently leaves little time. */
  private static final double CALM_SHARE = 0.8;

  private static final long HURRY_NANOS = 60_000_000_000L;
  private static final long FIRST_QUIET_NANOS = 10_000_000_000L;
  private static final long MAX_QUIET_NANOS = 3_600_000_000_000L;

  private final boolean fixedGenerations;
  private HeapUse latest = HeapUse.UNKNOWN;
  private boolean wasHalfFull;
  private boolean doomed;
  private boolean exhausted;
  private boolean due;
  private boolean rung;
  private long recoveredBytes;
  private long calmNanos;
  private long quietUntilNanos;
  private long quietNanos = FIRST_QUIET_NANOS;
  private @Nullable String note;

  /**
   * @param fixedGenerations whether a collection may not come until all of a large eden is full. It
   *     can then be too late to wait for one.
   */
  public HeapAlarm(boolean fixedGenerations) {
    this.fixedGenerations = fixedGenerations;
  }

  public void note(HeapUse use, Reading reading, long timeNanos) {
    doomed =
        fixedGenerations
            && latest.limitBytes() > 0
            && 2 * use.share() - latest.share() >= DOOMED_SHARE;
    latest = use;
    wasHalfFull = use.isAbove(wasHalfFull ? 0.25 : 0.5);
    calmNanos = use.isAbove(CALM_SHARE) ? calmNanos : timeNanos;
    // A reading may rest on samples and be too low. The JVM's own count can only be too high.
    if (!use.isAbove(RECOVERED_SHARE) && (!rung || Jvm.heapBytesInUse() < recoveredBytes)) {
      rung = false;
      exhausted = false;
      due = false;
    } else if (use.exhausted() || (reading == Reading.EXACT && use.isAbove(RING_SHARE))) {
      remember(timeNanos);
      exhausted |= use.exhausted();
      due = !rung;
    } else if (reading == Reading.ROUGH && use.isAbove(RING_SHARE)) {
      due |= maySuspect(timeNanos);
    }
  }

  /** Returns whether it is time for a forced collection, and then for {@link #confirm}. */
  public boolean isDue(long timeNanos) {
    return due
        || (doomed
            && maySuspect(timeNanos)
            && Jvm.heapBytesInUse() >= RING_SHARE * (double) latest.limitBytes());
  }

  private boolean maySuspect(long timeNanos) {
    return !rung && timeNanos >= quietUntilNanos;
  }

  /** Returns whether that collection has left the heap nearly full. */
  public boolean confirm(long timeNanos) {
    due = false;
    boolean full = latest.isAbove(exhausted ? RECOVERED_SHARE : HeapUse.NEARLY_FULL);
    exhausted = false;
    if (full) {
      remember(timeNanos);
      rung = true;
      // Under G1 the limit is lower after a full collection, so a share alone can fall by itself.
      recoveredBytes = (long) (RECOVERED_SHARE * (double) latest.limitBytes());
    } else {
      quietUntilNanos = timeNanos + quietNanos;
      quietNanos = Math.min(MAX_QUIET_NANOS, 2 * quietNanos);
    }
    return rung;
  }

  /** Returns whether the heap could do with memory set aside, for an alarm that is yet to ring. */
  public boolean isApproaching() {
    return !rung && wasHalfFull;
  }

  public boolean isFillingFast(long timeNanos) {
    return timeNanos - calmNanos < HURRY_NANOS;
  }

  public HeapUse latest() {
    return latest;
  }

  private void remember(long timeNanos) {
    if (!rung) {
      note =
          "The heap ran out, or nearly: "
              + timeNanos / 1_000_000_000
              + " s into the run, a collection left "
              + latest.describe()
              + " in use.";
    }
  }

  public List<String> notes() {
    return note == null ? List.of() : List.of(note);
  }
}
