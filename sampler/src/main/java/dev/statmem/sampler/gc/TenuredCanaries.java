package dev.statmem.sampler.gc;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Notices G1's concurrent cycles on JDKs that have no bean for them. A canary is held until it is
 * sure to be in the old generation, and is then let go: no young collection can free it there.
 */
final class TenuredCanaries {
  /** An object's age has four bits, so it is promoted by its sixteenth young collection. */
  private static final int TENURE_COLLECTIONS = 16;

  /** A cycle starts with a young collection, so this many last until the next ones are old. */
  private static final int STOCK = 2 * TENURE_COLLECTIONS;

  /** The reference ages with its referent. A young one would count as a root during marking. */
  private static final class Canary extends WeakReference<Object> {
    final long youngCollections;
    final long fullCollections;

    @SuppressWarnings("UnusedVariable") // It only keeps the referent alive.
    private @Nullable Object held;

    Canary(Object referent, long youngCollections, long fullCollections) {
      super(referent);
      this.held = referent;
      this.youngCollections = youngCollections;
      this.fullCollections = fullCollections;
    }
  }

  // These belong to the thread that polls.
  private final Deque<Canary> ageing = new ArrayDeque<>();
  private @Nullable Canary released;

  /** Returns whether the old generation was collected since the last call, given the counts now. */
  boolean poll(long youngCollections, long fullCollections) {
    boolean freed = released != null && released.refersTo(null);
    if (freed) {
      released = null;
    }
    Canary oldest = ageing.peekFirst();
    // One more than needed, since a collection may have come between the counts and its birth.
    if (released == null
        && oldest != null
        && (youngCollections > oldest.youngCollections + TENURE_COLLECTIONS
            || fullCollections > oldest.fullCollections + 1)) {
      released = ageing.removeFirst();
      released.held = null;
    }
    while (ageing.size() < STOCK) {
      ageing.addLast(new Canary(new Object(), youngCollections, fullCollections));
    }
    return freed;
  }
}
