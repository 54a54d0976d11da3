package dev.statmem.sampler.host;

import dev.statmem.internal.model.Counter;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.engine.OwnThread;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Calls the user's error handler, on a thread of its own. */
public final class ErrorRelay implements Consumer<Throwable>, AutoCloseable {
  private static final long CLOSE_MILLIS = 2_000;

  /** Capped by the number of kinds that {@code FirstFailures} passes on. */
  private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();

  private final Consumer<Throwable> handler;
  private final Counters counters;
  private final OwnThread thread = OwnThread.create("statmem-errors", this::deliverAll);

  public ErrorRelay(Consumer<Throwable> handler, Counters counters) {
    this.handler = handler;
    this.counters = counters;
  }

  public void start() {
    thread.start();
  }

  @Override
  public void accept(Throwable failure) {
    if (!thread.isClosed()) {
      failures.add(failure);
      LockSupport.unpark(thread);
    }
  }

  private void deliverAll() {
    while (!thread.isClosed() || !failures.isEmpty()) {
      Throwable failure = failures.poll();
      try {
        if (failure != null) {
          handler.accept(failure);
        } else {
          OwnThread.rest();
        }
      } catch (Throwable fromHandler) {
        counters.increment(Counter.FAILURES);
      }
    }
  }

  /** Waits a while for the calls that are due. */
  @Override
  public void close() {
    thread.close(CLOSE_MILLIS);
  }
}
