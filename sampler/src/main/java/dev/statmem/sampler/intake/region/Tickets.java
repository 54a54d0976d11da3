package dev.statmem.sampler.intake.region;

import dev.statmem.sampler.engine.Unsampled;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The regions of the tasks that have been handed on and have not begun. A loaded class can get no
 * new field, and a wrapper would change a task's identity, so they wait in this table. It holds a
 * task weakly, and takes no lock.
 *
 * <p>A ticket joins its chain at the head, and leaves it when a walk finds it used up. Two walks
 * that race may bring a used one back, but can't drop any other.
 */
final class Tickets {
  private static final int BUCKETS = 1 << 15;

  /** So about half a million tasks can wait. */
  private static final int MAX_OTHERS_IN_CHAIN = 24;

  /** One task may be handed on again and again, each time from another entry. */
  private static final int MAX_CHAIN = 1_024;

  private static final int EMPTY = 0;
  private static final int PERHAPS_EMPTY = 1;
  private static final int IN_USE = 2;

  private static final class Ticket extends WeakReference<Object> implements Unsampled {
    static final AtomicIntegerFieldUpdater<Ticket> RUNS =
        AtomicIntegerFieldUpdater.newUpdater(Ticket.class, "runs");

    final int key;
    final EntryContext entry;

    /** The runs beyond the first that it is good for. Once negative, it stays so. */
    volatile int runs;

    @Nullable Ticket next;

    Ticket(Object task, int key, EntryContext entry) {
      super(task);
      this.key = key;
      this.entry = entry;
    }

    boolean isFor(Object task, int otherKey) {
      return key == otherKey && runs >= 0 && refersTo(task);
    }

    boolean addRuns(int more) {
      int left;
      do {
        left = runs;
      } while (left >= 0 && !RUNS.compareAndSet(this, left, left + more));
      return left >= 0;
    }
  }

  private final AtomicReferenceArray<@Nullable Ticket> buckets =
      new AtomicReferenceArray<>(BUCKETS);

  /** A task's first hash costs a call of the JVM, which an empty table spares all of them. */
  private final AtomicInteger state = new AtomicInteger(EMPTY);

  /**
   * Adds a run of a task, and returns false if there is no room.
   *
   * @param queue tells apart the ways in which one task may wait
   */
  boolean add(Object task, int queue, EntryContext entry) {
    int key = keyOf(task, queue);
    Ticket added = null;
    do {
      Ticket head = buckets.get(key & (BUCKETS - 1));
      boolean newest = true;
      int length = 0;
      int others = 0;
      for (Ticket ticket = head; ticket != null; ticket = ticket.next) {
        boolean same = ticket.isFor(task, key);
        if (same && newest && ticket.entry == entry && ticket.addRuns(1)) {
          return true;
        }
        newest &= !same;
        others += same ? 0 : 1;
        length++;
      }
      if ((others >= MAX_OTHERS_IN_CHAIN || length >= MAX_CHAIN) && !tidy(key & (BUCKETS - 1))) {
        return false;
      }
      added = added != null ? added : new Ticket(task, key, entry);
      added.next = head;
    } while (!buckets.compareAndSet(key & (BUCKETS - 1), added.next, added));
    // After the ticket is in: either the sweep's scan finds it, or this overrules the sweep.
    if (state.get() != IN_USE) {
      state.set(IN_USE);
    }
    return true;
  }

  /** Returns the regions of a task's oldest run, and leaves that waiting. */
  @Nullable EntryContext peek(Object task, int queue) {
    Ticket ticket = state.get() == EMPTY ? null : find(task, keyOf(task, queue), true);
    return ticket == null ? null : ticket.entry;
  }

  /** Removes a task's oldest or newest run, and returns its regions. */
  @Nullable EntryContext take(Object task, int queue, boolean oldest) {
    if (state.get() == EMPTY) {
      return null;
    }
    int key = keyOf(task, queue);
    Ticket ticket;
    do {
      ticket = find(task, key, oldest);
    } while (ticket != null && !ticket.addRuns(-1));
    if (ticket == null) {
      return null;
    }
    tidy(key & (BUCKETS - 1));
    return ticket.entry;
  }

  private @Nullable Ticket find(Object task, int key, boolean oldest) {
    Ticket found = null;
    for (Ticket ticket = buckets.get(key & (BUCKETS - 1));
        ticket != null && (oldest || found == null);
        ticket = ticket.next) {
      found = ticket.isFor(task, key) ? ticket : found;
    }
    return found;
  }

  /** Unlinks the tickets that are used up or whose tasks have gone. Returns whether any was. */
  private boolean tidy(int bucket) {
    boolean any = false;
    Ticket before = null;
    for (Ticket ticket = buckets.get(bucket); ticket != null; ticket = ticket.next) {
      if (ticket.runs >= 0 && !ticket.refersTo(null)) {
        before = ticket;
      } else if (before != null) {
        before.next = ticket.next;
        any = true;
      } else {
        any |= buckets.compareAndSet(bucket, ticket, ticket.next);
      }
    }
    return any;
  }

  /** Drops the tickets of tasks that never ran. One thread at a time calls it. */
  void sweep() {
    if (state.get() == EMPTY) {
      return;
    }
    boolean idle = !state.compareAndSet(IN_USE, PERHAPS_EMPTY);
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      tidy(bucket);
      idle &= buckets.get(bucket) == null;
    }
    if (idle) {
      state.compareAndSet(PERHAPS_EMPTY, EMPTY);
    }
  }

  private static int keyOf(Object task, int queue) {
    return System.identityHashCode(task) + 31 * queue;
  }
}
