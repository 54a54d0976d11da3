package dev.statmem.sampler.engine;

import dev.statmem.sampler.jvm.AllocationCounters;
import java.security.PrivilegedAction;

/** A daemon thread of ours. What it allocates is never sampled, and it pins no class loader. */
public final class OwnThread extends Thread {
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
