package dev.statmem.sampler.intake.region;

import dev.statmem.internal.model.Counter;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.engine.Headroom;
import dev.statmem.sampler.engine.Unsampled;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.jvm.Threads;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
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
  private static final int BLOCK_BUCKETS = 128;
  private static final int MAX_CELLS = 1 << 19;

  /** Loaded ahead, since it is needed when the heap is full. */
  private static final Muted NOT_MUTED = NotMuted.INSTANCE;

  private enum NotMuted implements Muted {
    INSTANCE;

    @Override
    public void close() {}
  }

  /** Chains are immutable, so a reader needs only the one volatile read of the bucket. */
  private record Link(ThreadCell cell, @Nullable Link next) implements Unsampled {}

  private final AtomicReferenceArray<@Nullable Link> buckets;

  /** The cells in each block of buckets, so that a scan can skip the many that are empty. */
  private final AtomicIntegerArray blockSizes;

  private final AtomicInteger size = new AtomicInteger();
  private final Counters counters;

  public ThreadCells(Counters counters) {
    this(counters, BUCKETS);
  }

  /** The number of buckets is a power of two. */
  public ThreadCells(Counters counters, int bucketCount) {
    this.counters = counters;
    this.buckets = new AtomicReferenceArray<>(bucketCount);
    this.blockSizes = new AtomicIntegerArray((bucketCount + BLOCK_BUCKETS - 1) / BLOCK_BUCKETS);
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

  /** Mutes this thread until the result is closed, if it has the room for that. Mutes nest. */
  public Muted mute() {
    ThreadCell cell;
    try {
      Headroom.require();
      cell = claim();
    } catch (OutOfMemoryError | StackOverflowError full) {
      cell = null;
    }
    if (cell == null) {
      return NOT_MUTED;
    }
    cell.muteDepth++;
    return cell;
  }

  /**
   * Returns a cell whose {@link ThreadCell#muteDepth} this thread may raise, and which it must then
   * {@link #release}. If the table is full, that is one which nothing finds.
   */
  public ThreadCell cellToMute() {
    ThreadCell cell = claim();
    return cell != null ? cell : new ThreadCell(this, Thread.currentThread());
  }

  /** Returns this thread's cell, or null if it has none and the table is full. */
  @Nullable ThreadCell claim() {
    return claim(Thread.currentThread());
  }

  /** As {@link #claim()}, for this thread or for one that it is about to start. */
  @Nullable ThreadCell claim(Thread thread) {
    ThreadCell cell = find(thread);
    return cell != null || size.get() >= MAX_CELLS ? cell : add(thread);
  }

  /** Gives up a virtual thread's cell, if nothing is open in it. */
  public void release(ThreadCell cell) {
    if (cell.virtual && cell.innermost == null && cell.muteDepth == 0) {
      remove(cell);
    }
  }

  /** Drops the cells of threads that have ended, and counts the regions that they left open. */
  public void sweep() {
    for (int bucket = inUse(0); bucket < buckets.length(); bucket = inUse(bucket + 1)) {
      for (Link link = buckets.get(bucket); link != null; link = link.next) {
        ThreadCell cell = link.cell;
        OpenRegion open = cell.open();
        boolean mayStart = cell.isNew && open != null && open.task == cell.thread;
        cell.isNew = false;
        if (!mayStart && !cell.thread.isAlive() && remove(cell)) {
          open = cell.open();
          if (open != null && open.task == null) {
            open.end();
            counters.increment(Counter.REGION_MISUSES);
          }
        }
      }
    }
  }

  @Override
  public long finestIntervalBytes(boolean virtualThreadsOnly) {
    long finest = IntervalControl.NONE;
    for (int bucket = inUse(0);
        bucket < buckets.length() && finest > 0;
        bucket = inUse(bucket + 1)) {
      for (Link link = buckets.get(bucket); link != null; link = link.next) {
        if (link.cell.virtual || !virtualThreadsOnly) {
          finest = Math.min(finest, link.cell.finestIntervalBytes());
        }
      }
    }
    return finest;
  }

  /** Adds the regions that any thread is in. */
  void addOpenRegions(Set<String> names) {
    for (int bucket = inUse(0); bucket < buckets.length(); bucket = inUse(bucket + 1)) {
      for (Link link = buckets.get(bucket); link != null; link = link.next) {
        OpenRegion open = link.cell.open();
        names.addAll(open == null ? List.of() : open.current().path.names());
      }
    }
  }

  /** Lets go of every thread, for good. */
  public void clear() {
    Arrays.fill(PathBoard.CELLS, null);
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
    blockSizes.incrementAndGet(bucket / BLOCK_BUCKETS);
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
        cell.withdraw();
        size.decrementAndGet();
        blockSizes.decrementAndGet(bucket / BLOCK_BUCKETS);
        return true;
      }
    }
  }

  /** Returns the first bucket from this one on that may have a cell, or the number of buckets. */
  private int inUse(int from) {
    int bucket = from;
    while (bucket < buckets.length() && blockSizes.get(bucket / BLOCK_BUCKETS) == 0) {
      bucket = (bucket / BLOCK_BUCKETS + 1) * BLOCK_BUCKETS;
    }
    return bucket;
  }

  private int bucket(Thread thread) {
    return Threads.hash(thread) & (buckets.length() - 1);
  }
}
