package dev.statmem.jmh.holders;

import dev.statmem.sampler.jvm.MemoryRoom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Notes the longest time for which a thread could not wake, and the most memory that was taken. */
final class Stalls implements AutoCloseable {
  private final long freeBytes = MemoryRoom.read().freeBytes();
  private final AtomicLong longestNanos = new AtomicLong();
  private final AtomicLong takenBytes = new AtomicLong();
  private volatile boolean closed;

  Stalls() {
    new Thread(this::watchTime).start();
    new Thread(this::watchMemory).start();
  }

  private void watchTime() {
    for (long before = System.nanoTime(); !closed; ) {
      LockSupport.parkNanos(1_000_000);
      long now = System.nanoTime();
      longestNanos.accumulateAndGet(now - before, Math::max);
      before = now;
    }
  }

  private void watchMemory() {
    while (!closed) {
      LockSupport.parkNanos(50_000_000);
      takenBytes.accumulateAndGet(freeBytes - MemoryRoom.read().freeBytes(), Math::max);
    }
  }

  double longestSeconds() throws InterruptedException {
    Thread.sleep(20);
    return longestNanos.get() / 1e9;
  }

  /** Counts the whole machine, and so a copy of the process too. */
  long takenBytes() {
    return takenBytes.get();
  }

  @Override
  public void close() {
    closed = true;
  }
}
