package dev.statmem.sampler.intake.region;

import dev.statmem.internal.model.Counter;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.engine.Unsampled;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.jvm.Threads;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Finds a thread's cell without a {@code ThreadLocal}, which a callback would corrupt when it
 * interrupts the growth of the thread's own map.
 *
 * <p>A platform thread keeps its cell until it ends. A virtual thread has one only while it needs
 * one.
 */
public final class ThreadCells implements IntervalControl.OpenRegions {
  private static final int BUCKETS = 1 << 15;
  private static final int MAX_CELLS = 1 << 19;

  /** Chains are immutable, so a reader needs only the one volatile read of the bucket. */
  private record Link(ThreadCell cell, @Nullable Link next) implements Unsampled {}

  private final AtomicReferenceArray<@Nullable Link> buckets;
  private final AtomicInteger size = new AtomicInteger();
  private final Counters counters;

  public ThreadCells(Counters counters) {
    this(counters, BUCKETS);
  }

  /** The number of buckets is a power of two. */
  public ThreadCells(Counters counters, int bucketCount) {
    this.counters = counters;
    this.buckets = new AtomicReferenceArray<>(bucketCount);
  }

  /** Returns the thread's cell, if it has one. It is safe inside a callback. */
  public @Nullable ThreadCell find(Thread thread) {
    for (Link link = buckets.get(bucket(thread)); link != null; link = link.next) {
      if (link.cell.thread == thread) {
        return link.cell;
      }
    }
    return null;
  }

  /** Mutes this thread until the result is closed. Mutes nest. */
  public Muted mute() {
    ThreadCell cell = claim();
    if (cell == null) {
      return () -> {};
    }
    cell.muteDepth++;
    return cell;
  }

  /** Returns this thread's cell, or null if it has none and the table is full. */
  @Nullable ThreadCell claim() {
    Thread thread = Thread.currentThread();
    ThreadCell cell = find(thread);
    return cell != null || size.get() >= MAX_CELLS ? cell : add(thread);
  }

  /** Gives up a virtual thread's cell, if nothing is open in it. */
  void release(ThreadCell cell) {
    if (cell.virtual && cell.innermost == null && cell.muteDepth == 0) {
      remove(cell);
    }
  }

  /** Drops the cells of threads that have ended, and counts the regions that they left open. */
  public void sweep() {
    for (int bucket = 0; bucket < buckets.length() && size.get() > 0; bucket++) {
      for (Link link = buckets.get(bucket); link != null; link = link.next) {
        if (!link.cell.thread.isAlive() && remove(link.cell) && link.cell.open() != null) {
          counters.increment(Counter.REGION_MISUSES);
        }
      }
    }
  }

  @Override
  public long finestIntervalBytes(boolean virtualThreadsOnly) {
    long finest = IntervalControl.NONE;
    for (int bucket = 0; bucket < buckets.length() && finest > 0; bucket++) {
      for (Link link = buckets.get(bucket); link != null; link = link.next) {
        if (link.cell.virtual || !virtualThreadsOnly) {
          finest = Math.min(finest, link.cell.finestIntervalBytes());
        }
      }
    }
    return finest;
  }

  /** Lets go of every thread, for good. */
  public void clear() {
    size.set(2 * MAX_CELLS);
    for (int bucket = 0; bucket < buckets.length(); bucket++) {
      if (buckets.get(bucket) != null) {
        buckets.set(bucket, null);
      }
    }
  }

  private ThreadCell add(Thread thread) {
    ThreadCell cell = new ThreadCell(this, thread);
    int bucket = bucket(thread);
    Link head;
    do {
      head = buckets.get(bucket);
    } while (!buckets.compareAndSet(bucket, head, new Link(cell, head)));
    size.incrementAndGet();
    return cell;
  }

  private boolean remove(ThreadCell cell) {
    int bucket = bucket(cell.thread);
    while (true) {
      Link head = buckets.get(bucket);
      Link found = head;
      while (found != null && found.cell != cell) {
        found = found.next;
      }
      if (found == null) {
        return false;
      }
      Link rest = found.next;
      for (Link link = head; link != null && link.cell != cell; link = link.next) {
        rest = new Link(link.cell, rest);
      }
      if (buckets.compareAndSet(bucket, head, rest)) {
        size.decrementAndGet();
        return true;
      }
    }
  }

  private int bucket(Thread thread) {
    return Threads.hash(thread) & (buckets.length() - 1);
  }
}
