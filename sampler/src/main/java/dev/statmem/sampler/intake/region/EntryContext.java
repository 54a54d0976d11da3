package dev.statmem.sampler.intake.region;

import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.sampler.engine.Unsampled;
import org.jspecify.annotations.Nullable;

/**
 * One entry into a region, inside those around it. It is what follows work to other threads, and it
 * refers to no thread and no task.
 */
public final class EntryContext implements RegionContext, Unsampled {
  private static final long OPEN = 0;

  private final Regions regions;
  final RegionPath path;
  private final @Nullable EntryContext outer;
  private final long startNanoTime;

  // Any thread writes and reads these, the shim too. A late reader only sees an earlier moment.
  private long endNanoTime;
  private boolean sampled;
  @Nullable String label;

  // The aggregator's own record of the entry.
  private @Nullable Object attachment;

  /** Without an outer one it stands for no regions, and is never open. */
  EntryContext(Regions regions, RegionPath path, @Nullable EntryContext outer) {
    this.regions = regions;
    this.path = path;
    this.outer = outer;
    startNanoTime = System.nanoTime();
    endNanoTime = outer == null ? ~OPEN : OPEN;
  }

  public RegionPath path() {
    return path;
  }

  /** Returns the entry around it, which ends the chain if it has none itself. */
  public @Nullable EntryContext outer() {
    return outer;
  }

  boolean isNone() {
    return outer == null;
  }

  public boolean isOpen() {
    return endNanoTime == OPEN;
  }

  public long startNanoTime() {
    return startNanoTime;
  }

  /** Returns when it closed or, if that is later, when the last of its work ended. */
  public long endNanoTime() {
    return endNanoTime;
  }

  public @Nullable String label() {
    return label;
  }

  /** Comes with each sample that Java takes, and the shim does the same for its own. */
  public void noteSample() {
    for (EntryContext entry = this; entry != null && !entry.sampled; entry = entry.outer) {
      entry.sampled = true;
    }
  }

  /** Most entries have no sample, and reading the clock would be a third of their cost. */
  void end() {
    if (outer != null) {
      endNanoTime = (sampled ? System.nanoTime() : startNanoTime) | 1;
    }
  }

  /** Notes that some of its work has ended, which prolongs the entries that have closed. */
  void workEnded() {
    for (EntryContext entry = this; entry != null; entry = entry.outer) {
      if (!entry.isOpen()) {
        entry.end();
      }
    }
  }

  /** Returns the innermost entry that is still open, or that of no regions. */
  EntryContext stillOpen() {
    EntryContext entry = this;
    while (entry.outer != null && !entry.isOpen()) {
      entry = entry.outer;
    }
    return entry;
  }

  /** Returns the entry of a region, or that of no regions. */
  EntryContext of(@Nullable String name) {
    EntryContext entry = this;
    while (entry.outer != null && (entry.path.name == null || !entry.path.name.text.equals(name))) {
      entry = entry.outer;
    }
    return entry;
  }

  /** Returns a new entry, inside those of these that its path still has. */
  @SuppressWarnings("ReferenceEquality") // Each path exists once.
  EntryContext inner(RegionPath child) {
    EntryContext around = this;
    while (around.outer != null && around.path != child.parent) {
      around = around.outer;
    }
    return new EntryContext(regions, child, around);
  }

  @Override
  public Region enter() {
    return regions.enter(this, /* task= */ null);
  }

  public @Nullable Object attachment() {
    return attachment;
  }

  public void attach(Object attachment) {
    this.attachment = attachment;
  }
}
