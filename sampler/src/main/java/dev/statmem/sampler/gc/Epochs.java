package dev.statmem.sampler.gc;

import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Tells which samples were born before a collection. Each epoch has a canary that only a weak
 * reference points to, so whatever clears the weak references of young samples also ends the epoch.
 */
public final class Epochs {
  private static final class Epoch extends WeakReference<Object> {
    final long number;
    final long collectedBefore;

    Epoch(long number, long collectedBefore) {
      super(new Object());
      this.number = number;
      this.collectedBefore = collectedBefore;
    }
  }

  private final AtomicReference<Epoch> current = new AtomicReference<>(new Epoch(0, 0));

  /** Returns the number to stamp on a sample born now. It is safe inside an allocation callback. */
  public long current() {
    return refreshed().number;
  }

  /** Returns the epoch before which every sample has met a collection. */
  public long collectedBefore() {
    return refreshed().collectedBefore;
  }

  /** Starts a new epoch, in case the canary was promoted where young collections don't clear it. */
  public void renew() {
    advance(refreshed());
  }

  private Epoch refreshed() {
    Epoch epoch = current.get();
    return epoch.refersTo(null) ? advance(epoch) : epoch;
  }

  private Epoch advance(Epoch epoch) {
    long number = epoch.number + 1;
    current.compareAndSet(
        epoch, new Epoch(number, epoch.refersTo(null) ? number : epoch.collectedBefore));
    return current.get();
  }
}
