package dev.statmem.sampler;

import dev.statmem.internal.spi.Backend;
import dev.statmem.internal.spi.Backends;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.aggregate.Coverage;
import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.host.listen.Listeners;
import dev.statmem.sampler.host.listen.Mailbox;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.region.Muted;
import dev.statmem.sampler.intake.region.ThreadCells;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Pauses, resumes and closes one run. */
final class Lifecycle {
  private final AllocationEngine engine;
  private final IntervalControl control;
  private final Coverage coverage;
  private final Aggregator aggregator;
  private final Listeners listeners;
  private final ThreadCells cells;
  private final Counters counters;

  // These may run the program's code, which may use the sampler, so they close outside the lock.
  private final List<AutoCloseable> first = new CopyOnWriteArrayList<>();
  private final List<AutoCloseable> last = new CopyOnWriteArrayList<>();

  private volatile @Nullable Backend backend;

  // Guarded by this, which also orders pausing, resuming and closing.
  private boolean closed;

  Lifecycle(
      AllocationEngine engine,
      IntervalControl control,
      Coverage coverage,
      Aggregator aggregator,
      Listeners listeners,
      ThreadCells cells,
      Counters counters) {
    this.engine = engine;
    this.control = control;
    this.coverage = coverage;
    this.aggregator = aggregator;
    this.listeners = listeners;
    this.cells = cells;
    this.counters = counters;
  }

  void closeFirst(AutoCloseable part) {
    first.add(part);
  }

  void closeLast(AutoCloseable part) {
    last.add(part);
  }

  /** Names what the API must forget at the close. */
  void serve(Backend served) {
    backend = served;
  }

  boolean isPaused() {
    return !control.isSampling();
  }

  void setSampling(boolean on) {
    try (Muted unused = cells.mute()) {
      synchronized (this) {
        if (!closed) {
          control.setSampling(on);
          coverage.setCounting(on);
        }
      }
    }
  }

  void close() {
    List<Mailbox<?>> mailboxes;
    try (Muted unused = cells.mute()) {
      closeAll(first);
      synchronized (this) {
        mailboxes = listeners.mailboxes();
        if (!closed) {
          closeAll(
              List.of(
                  () -> setSampling(false),
                  () -> control.attach(null),
                  engine::close,
                  aggregator::stop,
                  cells::clear));
          closed = true;
        }
      }
    }
    Backend served = backend;
    if (served != null) {
      Backends.stopped(served);
    }
    Mailbox.awaitEnd(mailboxes);
    closeAll(last);
  }

  private void closeAll(List<AutoCloseable> parts) {
    for (AutoCloseable part : parts) {
      try {
        part.close();
      } catch (Throwable failure) {
        counters.contain(failure);
      }
    }
  }
}
