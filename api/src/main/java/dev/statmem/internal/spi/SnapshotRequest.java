package dev.statmem.internal.spi;

import java.time.Duration;
import java.time.temporal.ChronoUnit;

/**
 * The kind of snapshot that is wanted.
 *
 * @param limit about how long it may take. What would take longer is left out or cut short.
 * @param endsLog whether the event log ends with it, so that both give the same verdict
 */
public record SnapshotRequest(Collect collect, Holders holders, Duration limit, boolean endsLog) {
  /** The longest pause that nobody has asked for. Tests raise it, so as not to depend on speed. */
  public static final Duration BRIEF =
      Duration.ofMillis(Long.getLong("statmem.test.briefMillis", 250));

  public static final Duration NO_LIMIT = ChronoUnit.CENTURIES.getDuration();

  public static final SnapshotRequest AS_OF_LAST_COLLECTION = of(Collect.LAST, Holders.NEVER);

  /** Which collection the live figures stand on. */
  public enum Collect {
    /** None: all that is not yet collected counts. */
    NONE,
    /** The last one: only what has outlived it counts. */
    LAST,
    /** A round, as the leak watch makes them, if there can be one. */
    ROUND,
    /** A full collection if that is brief, and else a round. */
    BRIEF_OR_ROUND,
    /** A full collection if that fits the limit, and else a round. */
    FULL
  }

  /** When to search for holders. */
  public enum Holders {
    NEVER,
    /** If the verdict is GROWING and the pause is brief. */
    OF_A_LEAK,
    IF_BRIEF,
    /** In a copy of the process if there can be one, and else if the pause is brief. */
    IF_COPIED_OR_BRIEF,
    /**
     * In a copy of the process if there can be one, and else after a full collection, unless the
     * last will do.
     */
    ALWAYS
  }

  public SnapshotRequest(Collect collect, Holders holders, Duration limit) {
    this(collect, holders, limit, /* endsLog= */ false);
  }

  public static SnapshotRequest of(Collect collect, Holders holders) {
    return new SnapshotRequest(collect, holders, NO_LIMIT);
  }

  public SnapshotRequest withoutHolders() {
    return new SnapshotRequest(collect, Holders.NEVER, limit, endsLog);
  }

  public SnapshotRequest with(Collect other) {
    return new SnapshotRequest(other, holders, limit, endsLog);
  }

  public SnapshotRequest endingLog() {
    return new SnapshotRequest(collect, holders, limit, /* endsLog= */ true);
  }
}
