package dev.statmem.sampler.host.gc;

import dev.statmem.sampler.intake.Epochs;
import java.util.function.BooleanSupplier;

/**
 * Parts the samples that a forced collection judges from those born too late for it. It belongs to
 * the thread that forces it.
 */
public final class EpochCut {
  private final Epochs epochs;
  private long epoch;

  public EpochCut(Epochs epochs) {
    this.epochs = epochs;
    epoch = epochs.cut();
  }

  /** Moves it up to now, if the collection has still not begun after that. */
  void moveIf(BooleanSupplier notBegun) {
    long next = epochs.cut();
    epoch = notBegun.getAsBoolean() ? next : epoch;
  }

  public long epoch() {
    return epoch;
  }
}
