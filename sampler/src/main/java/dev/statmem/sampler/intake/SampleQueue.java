package dev.statmem.sampler.intake;

import dev.statmem.sampler.jvm.Threads;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jctools.queues.atomic.MpscAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Carries captures to the aggregator, bounded in number and in the bytes of their stacks.
 *
 * <p>A producer claims a slot and then fills it. One that overflows its stack, is stopped or is not
 * scheduled in between leaves a hole that the consumer can't pass. After a short wait the consumer
 * therefore moves to a new ring, and picks through the old one for what is there or still comes.
 */
public final class SampleQueue {
  private static final long HOLE_WAIT_NANOS = 100_000_000;
  private static final long LONGEST_TURN_NANOS = 100_000_000;
  private static final long SALVAGE_NANOS = 10_000_000_000L;
  private static final int MAX_SALVAGED_RINGS = 8;
  static final long WAKING_OBJECT_BYTES = Math.min(Runtime.getRuntime().maxMemory() / 64, 1L << 30);

  /** A ring that was given up, and when. */
  private record Retired(MpscAtomicArrayQueue<Capture> ring, long nanoTime) {}

  private final int capacity;
  private final long maxStackBytes;
  private final long maxWaitNanos;
  private final AtomicLong stackBytes = new AtomicLong();
  private final AtomicLong largeObjectBytes = new AtomicLong();

  // Only the consumer replaces it.
  private volatile MpscAtomicArrayQueue<Capture> ring;
  private volatile @Nullable Thread consumer;
  private volatile boolean consumerAwake;

  // Set by a producer that waited in vain, so that others don't. The consumer clears it.
  private volatile boolean stalled;
  private volatile boolean closed;

  // These belong to the consumer.
  private final @Nullable Retired[] retired = new Retired[MAX_SALVAGED_RINGS];
  private int retirements;

  public SampleQueue(int capacity, long maxStackBytes, long maxWaitNanos) {
    this.capacity = capacity;
    this.maxStackBytes = maxStackBytes;
    this.maxWaitNanos = maxWaitNanos;
    this.ring = new MpscAtomicArrayQueue<>(capacity);
  }

  public void setConsumer(Thread thread) {
    consumer = thread;
  }

  /**
   * Queues a capture, or returns false. At interval 0 it waits for room, without parking. If the
   * stack overflows, the capture is not queued.
   */
  boolean offer(Capture capture) {
    int bytes = capture.stackBytes();
    if (tryOffer(capture, bytes)) {
      return true;
    }
    long lastNanos = System.nanoTime();
    long waitedNanos = 0;
    while (capture.intervalBytes() == 0 && !stalled && !closed) {
      giveWay();
      if (tryOffer(capture, bytes)) {
        return true;
      }
      long nowNanos = System.nanoTime();
      // A long pause of the whole JVM has stopped the consumer too, and so counts as one turn.
      waitedNanos += Math.min(nowNanos - lastNanos, LONGEST_TURN_NANOS);
      lastNanos = nowNanos;
      if (waitedNanos >= maxWaitNanos) {
        stalled = true;
      }
    }
    return false;
  }

  private boolean tryOffer(Capture capture, int bytes) {
    MpscAtomicArrayQueue<Capture> current = ring;
    long heldBytes = stackBytes.get();
    boolean queued = (bytes == 0 || heldBytes < maxStackBytes) && current.offer(capture);
    try {
      if (queued && bytes > 0) {
        stackBytes.addAndGet(bytes);
      }
      urgeConsumer(current.size(), heldBytes);
    } catch (StackOverflowError overflow) {
      // The caller must learn whose the capture is. The consumer soon looks by itself.
    }
    return queued;
  }

  private void urgeConsumer(int size, long heldBytes) {
    if (size >= capacity / 8 || heldBytes >= maxStackBytes / 8) {
      wake();
      if (size >= capacity / 2 || heldBytes >= maxStackBytes / 2) {
        // With more busy threads than cores, this is what lets the aggregator keep up.
        giveWay();
      }
    }
  }

  private static void giveWay() {
    if (Threads.isVirtual(Thread.currentThread())) {
      Thread.onSpinWait();
    } else {
      yieldCore();
    }
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private static void yieldCore() {
    Thread.yield();
  }

  /** Wakes the consumer once the queue's weak references may be holding much memory. */
  void noteLargeObject(long sizeBytes) {
    if (largeObjectBytes.addAndGet(sizeBytes) >= WAKING_OBJECT_BYTES) {
      wake();
    }
  }

  /** Makes the consumer look soon. It is safe inside a callback. */
  public void wake() {
    if (!consumerAwake) {
      consumerAwake = true;
      LockSupport.unpark(consumer);
    }
  }

  /** Parks the consumer until it is woken or the time has passed. */
  public void await(long nanos) {
    consumerAwake = false;
    // A producer that found the consumer awake did not wake it.
    if (ring.size() < capacity / 8 && largeObjectBytes.get() < WAKING_OBJECT_BYTES) {
      LockSupport.parkNanos(this, nanos);
    }
    consumerAwake = true;
  }

  /** Hands over everything that was queued before this call. Only the consumer calls it. */
  public void drain(Consumer<Capture> handler) {
    MpscAtomicArrayQueue<Capture> current = ring;
    largeObjectBytes.set(0);
    long end = current.currentProducerIndex();
    while (current.currentConsumerIndex() < end) {
      Capture capture = current.relaxedPoll();
      if (capture != null) {
        deliver(capture, handler);
      } else if (!holeFills(current)) {
        ring = new MpscAtomicArrayQueue<>(capacity);
        retired[retirements++ % MAX_SALVAGED_RINGS] = new Retired(current, System.nanoTime());
        break;
      }
    }
    salvage(handler);
    stalled = false;
  }

  private static boolean holeFills(MpscAtomicArrayQueue<Capture> ring) {
    long deadline = System.nanoTime() + HOLE_WAIT_NANOS;
    while (ring.relaxedPeek() == null) {
      if (System.nanoTime() - deadline >= 0) {
        return false;
      }
      LockSupport.parkNanos(50_000);
    }
    return true;
  }

  private void salvage(Consumer<Capture> handler) {
    for (int i = 0; i < retired.length; i++) {
      Retired old = retired[i];
      if (old != null) {
        for (Capture capture : old.ring) {
          deliver(capture, handler);
        }
        if (System.nanoTime() - old.nanoTime > SALVAGE_NANOS) {
          retired[i] = null;
        }
      }
    }
  }

  /** A capture that is seen again in an old ring is passed over. */
  private void deliver(Capture capture, Consumer<Capture> handler) {
    if (capture.markDelivered()) {
      // Now, and not when the backlog is gone: exact counting goes on as soon as there is room.
      if (stalled) {
        stalled = false;
      }
      int bytes = capture.stackBytes();
      if (bytes > 0) {
        stackBytes.addAndGet(-bytes);
      }
      handler.accept(capture);
    }
  }

  /** Empties a queue that has neither a consumer nor a producer at work. */
  public void discardAll() {
    for (Capture capture = ring.poll(); capture != null; capture = ring.poll()) {
      capture.unfollow();
    }
  }

  /** Stops producers from waiting for a consumer that is going away. */
  public void close() {
    closed = true;
  }
}
