package dev.statmem.sampler.intake;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Tells which samples were born before a collection. Each epoch has a canary that only a weak
 * reference points to, so whatever clears the weak references of young samples also ends the epoch.
 * So does any pause, since a concurrent cycle begins with one, and spares what is born after it.
 */
public final class Epochs {
  private static final class Epoch extends WeakReference<Object> {
    final long number;
    final long collectedBefore;

    /** The collector's pauses before the canary was made. It lasts at least until the next. */
    final long pauses;

    Epoch(long number, long collectedBefore, long pauses) {
      super(new Object());
      this.number = number;
      this.collectedBefore = collectedBefore;
      this.pauses = pauses;
    }
  }

  private static final long LEAST_EPOCH_NANOS = 50_000_000;
  private static final int MAX_WAITING = 256;

  private final AtomicReference<Epoch> current = new AtomicReference<>(new Epoch(0, 0, -1));
  private final Recognizer recognizer;

  // These belong to the aggregator's thread.
  private final List<Epoch> waiting = new ArrayList<>();
  private long collectedBefore;
  private long renewedNanos = System.nanoTime();

  public Epochs(Recognizer recognizer) {
    this.recognizer = recognizer;
  }

  /** Returns the number to stamp on a sample born now. It is safe inside an allocation callback. */
  public long current() {
    return refreshed().number;
  }

  /**
   * Returns the epoch before which every sample has met a collection. The aggregator asks every
   * round, and that ends the current epoch too, in case no shim tells of the pauses.
   */
  public long collectedBefore() {
    collectedBefore = Math.max(collectedBefore, refreshed().collectedBefore);
    for (Epoch epoch : waiting) {
      if (epoch.refersTo(null)) {
        collectedBefore = Math.max(collectedBefore, epoch.number + 1);
      }
    }
    while (!waiting.isEmpty() && waiting.get(0).number < collectedBefore) {
      waiting.remove(0);
    }
    if (System.nanoTime() - renewedNanos > LEAST_EPOCH_NANOS) {
      renew();
    }
    return collectedBefore;
  }

  /** Ends the current epoch, and returns the next one's number. Any thread may call it. */
  public long cut() {
    return advance(refreshed()).number;
  }

  /**
   * Notes that a collection has begun after a {@link #cut}, and ended. Canaries can't be relied on
   * for that: a concurrent cycle spares what its first pause promotes.
   */
  public void collectedSince(long cut) {
    collectedBefore = Math.max(collectedBefore, cut);
  }

  /** Starts a new epoch, in case the canary was promoted where young collections don't clear it. */
  public void renew() {
    Epoch ended = refreshed();
    awaitClearing(ended);
    // Now, since after a pause another thread may end it.
    awaitClearing(advance(ended));
    renewedNanos = System.nanoTime();
  }

  private void awaitClearing(Epoch epoch) {
    if (!waiting.contains(epoch)) {
      if (waiting.size() == MAX_WAITING) {
        // The newest serve short cycles and the oldest serve any. A gap only makes a survival late.
        waiting.remove(MAX_WAITING / 4);
      }
      waiting.add(epoch);
    }
  }

  private Epoch refreshed() {
    Epoch epoch = Objects.requireNonNull(current.get());
    return epoch.refersTo(null) || epoch.pauses != recognizer.pauses() ? advance(epoch) : epoch;
  }

  private Epoch advance(Epoch epoch) {
    long number = epoch.number + 1;
    long before = epoch.refersTo(null) ? number : epoch.collectedBefore;
    current.compareAndSet(epoch, new Epoch(number, before, recognizer.pauses()));
    Epoch begun = Objects.requireNonNull(current.get());
    recognizer.postEpoch(begun.number, begun.pauses);
    return begun;
  }
}
