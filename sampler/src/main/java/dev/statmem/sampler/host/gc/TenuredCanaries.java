package dev.statmem.sampler.host.gc;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Notices G1's concurrent cycles on JDKs that have no bean for them. Canaries are held while they
 * age, and let go one at a time. One is known to be in the old generation by its age, or because it
 * outlived a young collection with nothing to hold it. Only a cycle or a full collection frees it
 * there.
 */
final class TenuredCanaries {
  /** An object's age has four bits, so it is promoted by its sixteenth young collection. */
  private static final int TENURE_COLLECTIONS = 16;

  /** A cycle starts with a young collection, so this many last until the next ones are old. */
  private static final int STOCK = 2 * TENURE_COLLECTIONS;

  /** The reference ages with its referent. A young one would count as a root during marking. */
  private static final class Canary extends WeakReference<Object> {
    final long youngCollections;

    @SuppressWarnings("UnusedVariable") // It only keeps the referent alive.
    private @Nullable Object held;

    Canary(Object referent, long youngCollections) {
      super(referent);
      this.held = referent;
      this.youngCollections = youngCollections;
    }
  }

  // These belong to the thread that polls.
  private final Deque<Canary> ageing = new ArrayDeque<>();
  private @Nullable Canary released;
  private boolean releasedIsOld;
  private long youngCollectionsAtRelease;

  /** Returns whether the old generation was collected since the last call. */
  boolean poll(LongSupplier youngCollections) {
    long collections = youngCollections.getAsLong();
    boolean freed = released != null && released.refersTo(null);
    boolean oldFreed = freed && releasedIsOld;
    if (freed) {
      released = null;
    } else if (released != null) {
      releasedIsOld |= collections > youngCollectionsAtRelease;
    }
    if (released == null && !ageing.isEmpty()) {
      released = ageing.removeFirst();
      released.held = null;
      // One more than needed, since a collection may have come between the count and its birth.
      releasedIsOld = collections > released.youngCollections + TENURE_COLLECTIONS;
      youngCollectionsAtRelease = youngCollections.getAsLong();
    }
    while (ageing.size() < STOCK) {
      ageing.addLast(new Canary(new Object(), collections));
    }
    return oldFreed;
  }
}
