package dev.statmem.sampler.aggregate;

import dev.statmem.internal.model.HealthData;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.UsageData;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.log.EventLog;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.host.log.LogWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The thread that owns the tables. It survives any {@code Throwable}, and works for other threads.
 */
public final class Aggregator {
  private static final long ROUND_NANOS = 100_000_000;
  private static final int ROUNDS_PER_THREAD_SWEEP = 10;

  /**
   * Work for the aggregator. Each has a thread that waits for it, which is what caps their number.
   */
  private static final class Request<T> {
    final Function<Tables, @Nullable T> work;
    final CountDownLatch done = new CountDownLatch(1);
    // Published by the latch.
    @Nullable T result;

    Request(Function<Tables, @Nullable T> work) {
      this.work = work;
    }
  }

  private final Pipeline pipeline;
  private final HealthMonitor monitor;
  private final RunClock clock = new RunClock();
  private final String runId =
      Long.toHexString(ThreadLocalRandom.current().nextLong() | Long.MIN_VALUE);
  private final Queue<Request<?>> requests = new ConcurrentLinkedQueue<>();
  private final AtomicInteger forcedCollections = new AtomicInteger();
  private final Runnable everyRound;
  private final OwnThread thread;

  // Written before the thread starts, and from then on only by it.
  private @Nullable Ledger ledger = new Ledger(runId, clock.startEpochMillis());
  private @Nullable EventLog log;
  private @Nullable Tables tables;
  private long nextChoresNanos;
  private long rounds;

  // Written by the aggregator; read by anyone.
  private volatile UsageData heapTotals = UsageData.ZERO;
  private volatile @Nullable ProfileData lastProfile;
  private volatile boolean ended;

  private volatile boolean stopping;

  /**
   * Opens the log, if there is one. {@code everyRound} runs on the aggregator about every 100 ms.
   */
  public Aggregator(Pipeline pipeline, HealthMonitor monitor, Runnable everyRound) {
    this.pipeline = pipeline;
    this.monitor = monitor;
    this.everyRound = everyRound;
    this.thread = OwnThread.create("statmem-aggregator", this::run);
    pipeline.queue.setConsumer(thread);
    Path file = pipeline.options.log().orElse(null);
    if (file != null && ledger != null) {
      log = new EventLog(ledger, LogWriter.open(file), pipeline.options.maxLogBytes());
    }
  }

  public void start() {
    thread.start();
  }

  /** Returns the heap totals as of the last round. */
  public UsageData heapTotals() {
    return heapTotals;
  }

  public boolean hasEnded() {
    return ended;
  }

  /**
   * Has the aggregator catch up and do some work. Null means that it has ended or the work failed.
   */
  public <T> @Nullable T call(Function<Tables, @Nullable T> work) {
    Request<T> request = new Request<>(work);
    requests.add(request);
    // Read after the add: either the aggregator's last look finds the request, or this sees the
    // end.
    if (ended && requests.remove(request)) {
      return null;
    }
    LockSupport.unpark(thread);
    boolean interrupted = false;
    while (request.done.getCount() > 0) {
      try {
        request.done.await();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return request.result;
  }

  /** As {@link #call}, after a full collection. That runs on this thread, so draining goes on. */
  public <T> @Nullable T callAfterGc(@Nullable String label, Function<Tables, @Nullable T> work) {
    if (stopping) {
      return call(work);
    }
    forcedCollections.incrementAndGet();
    try {
      long epoch = pipeline.epochs.current();
      boolean collected = pipeline.collections.collect();
      return call(
          current -> {
            if (collected) {
              pipeline.epochs.collectedIn(epoch);
            }
            current.catchUp(collected, label);
            return work.apply(current);
          });
    } finally {
      forcedCollections.decrementAndGet();
    }
  }

  /**
   * Returns the final profile once the aggregator has ended, or else an empty one that says why.
   */
  public ProfileData profileOtherwise() {
    ProfileData last = lastProfile;
    if (last != null) {
      return last;
    }
    HealthData health =
        monitor.read(false, List.of("This profile is empty because the snapshot failed."));
    return new Ledger(runId, clock.startEpochMillis()).snapshot(clock.timeNanos(), health);
  }

  /** Takes in the last samples, ends the log and the subscriptions, and waits for the thread. */
  public void stop() {
    stopping = true;
    pipeline.queue.close();
    LockSupport.unpark(thread);
    thread.awaitEnd(60_000);
  }

  private void run() {
    while (!stopping) {
      try {
        round();
      } catch (Throwable failure) {
        pipeline.counters.contain(failure);
        answerAll(tables);
        LockSupport.parkNanos(ROUND_NANOS / 10);
      }
    }
    try {
      Tables last = tables();
      answerAll(last);
      last.catchUp(false, null);
      heapTotals = last.heapTotals();
      lastProfile = last.finish();
    } catch (Throwable failure) {
      pipeline.counters.contain(failure);
    } finally {
      tables = null;
      ledger = null;
      log = null;
      ended = true;
      answerAll(null);
    }
  }

  private void round() {
    Tables current = tables();
    catchUp(current);
    answerAll(current);
    pipeline.listeners.flush();
    long nowNanos = clock.timeNanos();
    if (nowNanos >= nextChoresNanos) {
      nextChoresNanos = nowNanos + ROUND_NANOS;
      if (++rounds % ROUNDS_PER_THREAD_SWEEP == 0) {
        pipeline.cells.sweep();
      }
      pipeline.control.tick(System.nanoTime());
      everyRound.run();
    }
    current.tickLog();
    // Someone may interrupt every thread, and then parking would spin.
    Thread.interrupted();
    if (requests.isEmpty() && !stopping) {
      pipeline.queue.await(nextChoresNanos - clock.timeNanos());
    }
  }

  private void catchUp(Tables current) {
    // Whoever is forcing a collection reports it, so that a mark gets one point and not two.
    if (forcedCollections.get() == 0) {
      current.catchUp(false, null);
    } else {
      current.drain();
    }
    heapTotals = current.heapTotals();
  }

  /** Builds the tables on this thread, which keeps their classes off the path of {@code start}. */
  private Tables tables() {
    if (tables == null) {
      tables = new Tables(pipeline, monitor, clock, Objects.requireNonNull(ledger), log);
    }
    return tables;
  }

  /** Answers the requests that are waiting now. Later ones wait, so the chores still get done. */
  private void answerAll(@Nullable Tables current) {
    for (int left = requests.size(); left > 0; left--) {
      Request<?> request = requests.poll();
      if (request != null) {
        answer(request, current);
      }
    }
  }

  private <T> void answer(Request<T> request, @Nullable Tables current) {
    try {
      if (current != null) {
        catchUp(current);
        request.result = request.work.apply(current);
        heapTotals = current.heapTotals();
      }
    } catch (Throwable failure) {
      pipeline.counters.contain(failure);
    } finally {
      request.done.countDown();
    }
  }
}
