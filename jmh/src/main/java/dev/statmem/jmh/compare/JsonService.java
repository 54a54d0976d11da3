package dev.statmem.jmh.compare;

import dev.statmem.examples.workloads.JacksonWorkload;
import dev.statmem.jmh.common.Meters;
import dev.statmem.jmh.common.Stacks;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** A service that writes and parses JSON under a framework's worth of frames. */
final class JsonService implements Workload {
  private static final int FRAMEWORK_FRAMES = 70;
  private static final int REQUESTS_PER_BATCH = 10;

  private static final int WARM_UP_BATCHES = 20_000;

  private final ExecutorService pool;
  private final List<Callable<Object>> batches;
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicLong endedThreadNanos = new AtomicLong();

  private JsonService(int poolThreads, int batchesPerStep, boolean threadPerBatch) {
    Callable<Object> batch = threadPerBatch ? this::onNewThread : Executors.callable(this::batch);
    this.pool = Executors.newFixedThreadPool(poolThreads);
    this.batches = Collections.nCopies(batchesPerStep, batch);
    // Beside 200 busy threads the JIT would hardly get a core.
    for (int i = 0; i < WARM_UP_BATCHES; i++) {
      batch();
    }
    bytes.set(0);
  }

  static JsonService onPool() {
    return new JsonService(200, 200, false);
  }

  /** Four threads each start a new one for every ten requests. */
  static JsonService onNewThreads() {
    return new JsonService(4, 100, true);
  }

  @Override
  public long[] step() throws Exception {
    for (var batch : pool.invokeAll(batches)) {
      batch.get();
    }
    return new long[] {bytes.getAndSet(0)};
  }

  @Override
  public long endedThreadNanos() {
    return endedThreadNanos.get();
  }

  private Object onNewThread() throws InterruptedException {
    Thread thread =
        new Thread(
            () -> {
              batch();
              endedThreadNanos.addAndGet(Meters.threadCpuNanos());
            });
    thread.start();
    thread.join();
    return thread;
  }

  private void batch() {
    long beforeBytes = Meters.threadAllocatedBytes();
    Stacks.descend(
        FRAMEWORK_FRAMES,
        () -> {
          for (int id = 0; id < REQUESTS_PER_BATCH; id++) {
            JacksonWorkload.request(id);
          }
        });
    bytes.addAndGet(Meters.threadAllocatedBytes() - beforeBytes);
  }
}
