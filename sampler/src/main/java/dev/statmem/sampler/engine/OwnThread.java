package dev.statmem.sampler.engine;

import dev.statmem.sampler.jvm.AllocationCounters;
import java.security.PrivilegedAction;
import java.util.concurrent.locks.LockSupport;

/** A daemon thread of ours. What it allocates is never sampled, and it pins no class loader. */
public final class OwnThread extends Thread {
  // Anyone sets it, and the thread's own loop reads it.
  private volatile boolean closed;

  public OwnThread(String name, Runnable work) {
    super(rootGroup(), work, name, 0, /* inheritThreadLocals= */ false);
    setDaemon(true);
    setContextClassLoader(null);
  }

  /** As the constructor, for a thread that may outlive its creator's class loader. */
  @SuppressWarnings("removal")
  public static OwnThread create(String name, Runnable work) {
    if (Runtime.version().feature() >= 24) {
      return new OwnThread(name, work);
    }
    // Until JDK 24 a thread keeps the protection domains, and so the loaders, of its creator's
    // stack.
    return java.security.AccessController.doPrivileged(
        (PrivilegedAction<OwnThread>) () -> new OwnThread(name, work));
  }

  @Override
  public void run() {
    AllocationCounters.noteOwnThread(/* started= */ true);
    try {
      super.run();
    } finally {
      AllocationCounters.noteOwnThread(/* started= */ false);
    }
  }

  /** Returns whether the thread's work has been asked to end. */
  public boolean isClosed() {
    return closed;
  }

  /** Asks the thread's work to end, wakes it, and waits as {@link #awaitEnd} does. */
  public void close(long millis) {
    closed = true;
    LockSupport.unpark(this);
    awaitEnd(millis);
  }

  /** Parks the caller until it is woken. */
  public static void rest() {
    // A callback may leave the flag set, or someone interrupt every thread. Parking would spin.
    Thread.interrupted();
    LockSupport.park();
  }

  /** As {@link #rest()}, for at most this long. */
  public static void rest(long nanos) {
    Thread.interrupted();
    LockSupport.parkNanos(nanos);
  }

  /**
   * Waits for the end, for at most this long, unless it is the caller. An interrupt is kept for
   * later.
   */
  public void awaitEnd(long millis) {
    long deadline = System.nanoTime() + millis * 1_000_000;
    boolean interrupted = false;
    for (long left = millis;
        left > 0 && isAlive() && this != currentThread();
        left = (deadline - System.nanoTime()) / 1_000_000) {
      try {
        join(left);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static ThreadGroup rootGroup() {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null) {
      group = group.getParent();
    }
    return group;
  }
}
