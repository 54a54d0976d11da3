package dev.statmem.export.http;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.statmem.Sampler;
import dev.statmem.internal.spi.SamplerServices;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * The endpoint's threads, which slow clients can't hold on to.
 *
 * <p>The JDK's server reads and writes on these threads without a time limit, unless properties set
 * one for every server in the JVM. So a watch interrupts a thread whose client is late, which
 * closes the connection. Past the queue's cap the server closes new connections at once.
 */
final class Workers implements Executor {
  private static final int THREADS = 16;
  private static final int QUEUED_REQUESTS = 256;
  private static final long WATCH_MILLIS = 250;

  /** What a thread waits for, and its seconds to do so: when idle, and when others queue. */
  private enum Wait {
    REQUEST(10, 1),
    RESPONSE(60, 10);

    private final long idleSeconds;
    private final long busySeconds;

    Wait(long idleSeconds, long busySeconds) {
      this.idleSeconds = idleSeconds;
      this.busySeconds = busySeconds;
    }
  }

  private record Waiting(Wait what, long sinceNanos) {}

  private final SamplerServices sampler;
  private final ThreadPoolExecutor pool;
  private final Thread watch;

  // Guarded by this, as are the watch's interrupts: none can hit a thread that has stopped waiting.
  private final Map<Thread, Waiting> waiting = new HashMap<>();

  Workers(Sampler sampler) {
    this.sampler = SamplerServices.of(sampler);
    pool =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            5 * 60,
            SECONDS,
            new ArrayBlockingQueue<>(QUEUED_REQUESTS),
            this::newThread);
    pool.allowCoreThreadTimeOut(true);
    watch = newThread(this::watch);
  }

  void start() {
    watch.start();
  }

  Thread newThread(Runnable work) {
    return sampler.newUnsampledThread("statmem-http", work);
  }

  @Override
  public void execute(Runnable exchange) {
    pool.execute(
        () -> {
          begin(Wait.REQUEST);
          try {
            exchange.run();
          } finally {
            end();
          }
        });
  }

  /** The calling thread has its request, and now works rather than waits. */
  void requestRead() {
    end();
  }

  /** The calling thread starts to write its answer. */
  void responding() {
    begin(Wait.RESPONSE);
  }

  private synchronized void begin(Wait what) {
    waiting.put(Thread.currentThread(), new Waiting(what, System.nanoTime()));
  }

  private synchronized void end() {
    waiting.remove(Thread.currentThread());
  }

  private void watch() {
    while (!pool.isShutdown()) {
      try {
        MILLISECONDS.sleep(WATCH_MILLIS);
        interruptLateThreads();
      } catch (InterruptedException | OutOfMemoryError e) {
        // Only a close ends the watch.
      }
    }
  }

  private synchronized void interruptLateThreads() {
    boolean busy = !pool.getQueue().isEmpty();
    waiting.forEach(
        (thread, wait) -> {
          long seconds = busy ? wait.what.busySeconds : wait.what.idleSeconds;
          if (System.nanoTime() - wait.sinceNanos > SECONDS.toNanos(seconds)) {
            thread.interrupt();
          }
        });
  }

  /** Ends the threads, and waits a while for those that are in the middle of an export. */
  void close() {
    pool.shutdownNow();
    watch.interrupt();
    try {
      watch.join();
      pool.awaitTermination(10, SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
