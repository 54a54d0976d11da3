package dev.statmem.sampler.intake.region;

import dev.statmem.Region;
import dev.statmem.internal.spi.Checks;
import dev.statmem.sampler.engine.Unsampled;
import org.jspecify.annotations.Nullable;

/** A stretch that one thread spends in some regions, linked to the one around it. */
final class OpenRegion implements Region, Unsampled {
  private final Regions regions;
  final ThreadCell cell;
  final @Nullable OpenRegion outer;
  final int depth;

  /** What the thread runs in this stretch, or null if the program has opened it. */
  final @Nullable Object task;

  // These belong to the cell's thread, and before its start to the thread that starts it.
  EntryContext entry;
  @Nullable String name;
  boolean beganEntry;
  boolean isCoroutine;
  boolean linked = true;
  boolean closed;
  boolean startedExactCounting;

  /** The entry that the thread was started in, and which it leaves when that closes. */
  @Nullable EntryContext lender;

  /** The thread's own regions without the lender's, if it has opened any. */
  @Nullable EntryContext alone;

  volatile boolean closedElsewhere;

  OpenRegion(
      Regions regions,
      ThreadCell cell,
      EntryContext entry,
      @Nullable OpenRegion outer,
      @Nullable Object task) {
    this.regions = regions;
    this.cell = cell;
    this.entry = entry;
    this.outer = outer;
    this.task = task;
    this.depth = outer == null ? 1 : outer.depth + 1;
  }

  /** Returns the regions that hold now. It is safe inside a callback. */
  EntryContext current() {
    EntryContext lent = lender;
    if (lent == null || lent.isOpen()) {
      return entry;
    }
    return alone != null ? alone : lent.stillOpen();
  }

  /** Returns the entry whose close would change {@link #current}, or null. */
  @Nullable EntryContext lent() {
    EntryContext lent = lender == null || alone != null ? lender : lender.stillOpen();
    return lent != null && lent.isOpen() ? lent : null;
  }

  /** Ends the entry that it began, or else the work that it did for one. */
  void end() {
    if (beganEntry) {
      entry.end();
    } else if (lender == null) {
      entry.workEnded();
    }
    if (alone != null && (outer == null || outer.alone != alone)) {
      alone.end();
    }
  }

  @Override
  public Region label(String label) {
    String text = Checks.shortName(label, "label");
    (name == null ? entry : entry.of(Checks.shorten(name))).label = text;
    return this;
  }

  @Override
  public void close() {
    regions.leave(this);
  }
}
