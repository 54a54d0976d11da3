package dev.statmem.sampler.jvm;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Sets up the JDK's management beans, a third of a cold start, beside the rest of it.
 *
 * <p>It initialises no class of ours. The starting thread may hold our class loader's lock, and
 * would then wait for that class forever.
 */
public final class ManagementWarmUp extends Thread implements AutoCloseable {
  private static final long MAX_WAIT_MILLIS = 1_000;
  private static final AtomicBoolean DONE = new AtomicBoolean();

  private ManagementWarmUp() {
    super(null, null, "statmem-warm-up", 0, /* inheritThreadLocals= */ false);
    setDaemon(true);
  }

  /** Starts the work, unless an earlier start has done it. */
  public static ManagementWarmUp begin() {
    ManagementWarmUp thread = new ManagementWarmUp();
    if (!DONE.getAndSet(true)) {
      thread.start();
    }
    return thread;
  }

  @Override
  @SuppressWarnings("ReturnValueIgnored")
  public void run() {
    try {
      ManagementFactory.getGarbageCollectorMXBeans();
      if (ManagementFactory.getThreadMXBean() instanceof ThreadMXBean threads) {
        // What AllocationCounters calls. The JDK generates classes for each on first use.
        threads.getThreadAllocatedBytes(threads.getAllThreadIds());
        ThreadMXBean.class.getMethod("getTotalThreadAllocatedBytes").invoke(threads);
      }
    } catch (Throwable failure) {
      // The starting thread makes the same calls, and reports what they throw.
    }
  }

  /** Waits for the thread, so that no start leaves it behind. */
  @Override
  public void close() {
    try {
      join(MAX_WAIT_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
