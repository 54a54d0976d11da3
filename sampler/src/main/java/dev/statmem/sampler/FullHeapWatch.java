package dev.statmem.sampler;

import dev.statmem.FullHeapListener;
import dev.statmem.Profile;
import dev.statmem.Subscription;
import dev.statmem.sampler.aggregate.HeapRoom;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.intake.Brake;
import java.lang.ref.SoftReference;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Gives listeners a profile before the heap runs out. Its thread starts with the first of them. */
final class FullHeapWatch implements Runnable, AutoCloseable {
  private static final int MAX_LISTENERS = 16;
  private static final long CLOSE_MILLIS = 2_000;

  /** A soft reference that goes unused for a second per free megabyte is cleared. */
  private static final long RESERVE_ROUND_NANOS = 500_000_000;

  // After a collection of the whole heap the next may come soon.
  private static final long ALERT_ROUND_NANOS = 20_000_000;
  private static final int ALERT_ROUNDS = 50;

  private static final long RETRY_NANOS = 50_000_000;
  private static final int HEAP_BYTES_PER_RESERVE_BYTE = 32;
  private static final long MAX_RESERVE_BYTES = 64 << 20;

  /** Small enough that no collector gives a piece a region of its own. */
  private static final int PIECE_BYTES = 16 << 10;

  private final class Handle implements Subscription {
    final boolean findHolders;
    final FullHeapListener listener;
    final AtomicLong failures = new AtomicLong();

    Handle(boolean findHolders, FullHeapListener listener) {
      this.findHolders = findHolders;
      this.listener = listener;
    }

    @Override
    public long missedSamples() {
      return 0;
    }

    @Override
    public long failures() {
      return failures.get();
    }

    @Override
    public void close() {
      remove(this);
    }
  }

  private final HeapRoom room;
  private final Brake brake;
  private final Snapshots snapshots;
  private final Counters counters;
  private final List<Handle> handles = new CopyOnWriteArrayList<>();

  // Written under the lock of this.
  private volatile @Nullable OwnThread thread;
  private volatile boolean closed;

  // These belong to the thread. The reserve is soft, so the program can have it back.
  private int alertRounds;
  private @Nullable SoftReference<byte[][]> reserve;

  FullHeapWatch(HeapRoom room, Brake brake, Snapshots snapshots, Counters counters) {
    this.room = room;
    this.brake = brake;
    this.snapshots = snapshots;
    this.counters = counters;
  }

  synchronized Subscription add(boolean findHolders, FullHeapListener listener) {
    Objects.requireNonNull(listener, "listener is null; pass what should save the profile");
    if (closed || handles.size() == MAX_LISTENERS) {
      throw new IllegalStateException(
          "Can't watch the heap: the sampler is closed, or has "
              + MAX_LISTENERS
              + " such listeners. Start one, or close a subscription.");
    }
    if (thread == null) {
      Brake.rehearse();
      OwnThread started = OwnThread.create("statmem-heap-watch", this);
      started.start();
      thread = started;
    }
    Handle handle = new Handle(findHolders, listener);
    handles.add(handle);
    room.setWatcher(thread);
    return handle;
  }

  private synchronized void remove(Handle handle) {
    handles.remove(handle);
    if (handles.isEmpty()) {
      room.setWatcher(null);
    }
  }

  @Override
  public void run() {
    while (!closed) {
      try {
        // Someone may interrupt every thread, and then parking would spin.
        Thread.interrupted();
        if (room.isDue()) {
          lastCall();
          LockSupport.parkNanos(this, RETRY_NANOS);
        } else if (room.isApproaching() && !handles.isEmpty()) {
          keepReady();
        } else {
          reserve = null;
          LockSupport.park(this);
        }
      } catch (Throwable failure) {
        counters.contain(failure);
        LockSupport.parkNanos(this, RETRY_NANOS);
      }
    }
  }

  private void keepReady() {
    alertRounds = room.peek() ? ALERT_ROUNDS : Math.max(0, alertRounds - 1);
    if (!room.isDue()) {
      setAside();
      LockSupport.parkNanos(this, alertRounds > 0 ? ALERT_ROUND_NANOS : RESERVE_ROUND_NANOS);
    }
  }

  private void setAside() {
    long limitBytes = Runtime.getRuntime().maxMemory();
    long bytes = Math.min(MAX_RESERVE_BYTES, limitBytes / HEAP_BYTES_PER_RESERVE_BYTE);
    // Once the JVM has taken it back there is no room for another, until the heap has emptied.
    if (reserve != null) {
      Object unused = reserve.get();
    } else {
      reserve = new SoftReference<>(new byte[(int) (bytes / PIECE_BYTES)][PIECE_BYTES]);
    }
  }

  private void lastCall() {
    reserve = null;
    try {
      boolean findHolders = false;
      for (Handle handle : handles) {
        findHolders |= handle.findHolders;
      }
      Profile profile = snapshots.ifNearlyFull(findHolders);
      if (profile != null) {
        if (brake.isEngaged()) {
          brake.engage(); // The pauses may have used up its time.
        }
        for (Handle handle : handles) {
          tell(handle, profile);
        }
      }
    } finally {
      brake.release();
    }
  }

  private void tell(Handle handle, Profile profile) {
    try {
      handle.listener.onNearlyFull(profile);
    } catch (Throwable failure) {
      handle.failures.incrementAndGet();
      counters.containFromListener(failure);
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      room.setWatcher(null);
    }
    OwnThread running = thread;
    if (running != null) {
      LockSupport.unpark(running);
      running.awaitEnd(CLOSE_MILLIS);
    }
    brake.release();
  }
}
