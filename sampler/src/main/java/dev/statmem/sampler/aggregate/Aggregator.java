package dev.statmem.sampler.aggregate;

import dev.statmem.Profile;
import dev.statmem.Usage;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.host.gc.CollectionWatch;
import dev.statmem.sampler.host.gc.EpochCut;
import dev.statmem.sampler.host.gc.Forced;
import dev.statmem.sampler.intake.Epochs;
import dev.statmem.sampler.intake.SampleQueue;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The thread that owns the tables. It survives any {@code Throwable}, and works for other threads.
 *
 * <p>It runs none of the program's code and takes no lock that the program can hold, since the
 * program's threads wait for it: for a snapshot, and at interval 0 for room in the queue.
 */
public final class Aggregator implements Runnable {
  private static final long ROUND_MILLIS = 100;
  private static final long ROUND_NANOS = ROUND_MILLIS * 1_000_000;

  /** Deadlines count waits of one round, so that a long pause of the whole JVM is only one. */
  private static final int REQUEST_ROUNDS = 200;

  private static final int FIRST_ROUND_ROUNDS = 20;
  private static final long STOP_MILLIS = REQUEST_ROUNDS * ROUND_MILLIS;

  /** Work for the aggregator. Each has a thread that waits for it, which caps their number. */
  private static final class Request<T> {
    final Function<Tables, @Nullable T> work;
    final CountDownLatch done = new CountDownLatch(1);
    volatile @Nullable T result;

    Request(Function<Tables, @Nullable T> work) {
      this.work = work;
    }
  }

  private final SampleQueue queue;
  private final CollectionWatch collections;
  private final Epochs epochs;
  private final Counters counters;
  private final Queue<Request<?>> requests = new ConcurrentLinkedQueue<>();
  private final AtomicInteger forcedCollections = new AtomicInteger();
  private final OwnThread thread = OwnThread.create("statmem-aggregator", this);

  // Written before the thread starts, and from then on only by it.
  private @Nullable Supplier<Tables> builder;
  private @Nullable Tables tables;

  // Written by the aggregator; read by anyone.
  private volatile @Nullable Usage heapTotals;
  private volatile @Nullable Profile lastProfile;
  private volatile boolean ended;

  private volatile boolean stopping;

  public Aggregator(
      SampleQueue queue, CollectionWatch collections, Epochs epochs, Counters counters) {
    this.queue = queue;
    this.collections = collections;
    this.epochs = epochs;
    this.counters = counters;
    queue.setConsumer(thread);
  }

  /** The thread builds the tables, which keeps their classes off the path of a cold start. */
  public void start(Supplier<Tables> tablesBuilder) {
    builder = tablesBuilder;
    thread.start();
  }

  /** Returns the heap totals as of the last round. */
  public Usage heapTotals() {
    return Objects.requireNonNullElse(heapTotals, Usage.ZERO);
  }

  public boolean hasEnded() {
    return ended;
  }

  /** Returns the final profile, once the aggregator has ended well. */
  public @Nullable Profile lastProfile() {
    return lastProfile;
  }

  /** Waits briefly until the aggregator has loaded its classes, and so can keep up. */
  public void awaitFirstRound() {
    if (heapTotals == null) {
      call(Tables::heapTotals, FIRST_ROUND_ROUNDS);
    }
  }

  /**
   * Has the aggregator catch up and do some work. Null means that it has ended, that the work
   * failed, or that 20 seconds have passed; the work may then still run.
   */
  public <T> @Nullable T call(Function<Tables, @Nullable T> work) {
    return call(work, REQUEST_ROUNDS);
  }

  private <T> @Nullable T call(Function<Tables, @Nullable T> work, int rounds) {
    Request<T> request = new Request<>(work);
    requests.add(request);
    // Read after the add: either the last look finds the request, or this sees the end.
    if (ended && requests.remove(request)) {
      return null;
    }
    LockSupport.unpark(thread);
    boolean interrupted = false;
    for (int left = rounds; left > 0 && request.done.getCount() > 0; ) {
      try {
        left -= request.done.await(ROUND_MILLIS, TimeUnit.MILLISECONDS) ? 0 : 1;
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    if (request.done.getCount() > 0) {
      requests.remove(request);
    }
    return request.result;
  }

  /**
   * As {@link #call}, after a collection. That runs on this thread, so draining goes on. The work
   * is told which samples that collection has shown to be live.
   */
  public <T> @Nullable T callAfterGc(
      @Nullable String label,
      Function<EpochCut, Forced> collection,
      BiFunction<Tables, LiveScope, @Nullable T> work) {
    if (stopping) {
      return call(current -> work.apply(current, LiveScope.NOT_YET_COLLECTED));
    }
    forcedCollections.incrementAndGet();
    try {
      call(current -> null); // A sample that is still queued may hold its class.
      EpochCut cut = new EpochCut(epochs);
      Forced forced = collection.apply(cut);
      long epoch = cut.epoch();
      return call(current -> work.apply(current, current.catchUp(forced, epoch, label)));
    } finally {
      forcedCollections.decrementAndGet();
    }
  }

  /** Takes in the last samples, ends the log and the subscriptions, and waits for the thread. */
  public void stop() {
    stopping = true;
    queue.close();
    LockSupport.unpark(thread);
    thread.awaitEnd(STOP_MILLIS);
  }

  @Override
  public void run() {
    Throwable pending = null;
    while (!stopping) {
      try {
        // In a full heap even this may fail, so it has no place in the handler.
        if (pending != null) {
          LockSupport.parkNanos(ROUND_NANOS / 10);
          counters.contain(pending);
          pending = null;
          answerAll(tables);
        }
        round();
      } catch (Throwable failure) {
        pending = failure;
      }
    }
    try {
      if (pending != null) {
        counters.contain(pending);
      }
      Tables last = tables();
      answerAll(last);
      last.catchUp();
      heapTotals = last.heapTotals();
      lastProfile = last.finish();
    } catch (Throwable failure) {
      counters.contain(failure);
    } finally {
      tables = null;
      builder = null;
      ended = true;
      answerAll(null);
    }
  }

  private void round() {
    Tables current = tables();
    catchUp(current);
    answerAll(current);
    current.flush();
    // Someone may interrupt every thread, and then parking would spin.
    Thread.interrupted();
    if (requests.isEmpty() && !stopping) {
      queue.await(ROUND_NANOS);
    }
  }

  private void catchUp(Tables current) {
    // Whoever is forcing a collection reports it, so that a mark gets one point and not two.
    if (forcedCollections.get() == 0 || !collections.hasWholePending()) {
      current.catchUp();
    } else {
      current.drainAndBury();
    }
    heapTotals = current.heapTotals();
  }

  private Tables tables() {
    if (tables == null) {
      Admission.rehearse();
      tables = Objects.requireNonNull(builder).get();
    }
    return tables;
  }

  /** Answers the requests that are waiting now. Later ones wait, so the log still gets flushed. */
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
        T result = request.work.apply(current);
        heapTotals = current.heapTotals();
        request.result = result;
      }
    } catch (Throwable failure) {
      counters.contain(failure);
    } finally {
      request.done.countDown();
    }
  }
}
