package dev.statmem.sampler;

import dev.statmem.SampleListener;
import dev.statmem.Subscription;
import dev.statmem.internal.spi.Pacer;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.host.listen.Listeners;
import dev.statmem.sampler.host.listen.Mailbox;
import dev.statmem.sampler.intake.region.Muted;
import dev.statmem.sampler.intake.region.ThreadCells;
import java.util.List;
import java.util.Objects;

/** Starts and ends listeners. */
final class Subscriptions {
  private final Aggregator aggregator;
  private final ThreadCells cells;
  private final Counters counters;

  Subscriptions(Aggregator aggregator, ThreadCells cells, Counters counters) {
    this.aggregator = aggregator;
    this.cells = cells;
    this.counters = counters;
  }

  /** The caller mutes its thread. */
  <T> Subscription subscribe(SampleListener<T> listener) {
    Objects.requireNonNull(listener, "listener is null; pass a SampleListener");
    Mailbox<T> mailbox = new Mailbox<>(listener, counters);
    mailbox.start();
    Handle handle = new Handle(mailbox);
    if (!Boolean.TRUE.equals(aggregator.call(tables -> tables.admission().subscribe(mailbox)))) {
      handle.close();
      throw new IllegalStateException(
          "Can't subscribe: the sampler is closed or does not answer, or has "
              + Listeners.MAX_LISTENERS
              + " listeners. Start one, or close a subscription.");
    }
    return handle;
  }

  boolean setPacing(Pacer pacer, boolean on) {
    return aggregator.call(tables -> tables.admission().setPacing(pacer, on)) != null;
  }

  private final class Handle implements Subscription {
    private final Mailbox<?> mailbox;

    Handle(Mailbox<?> mailbox) {
      this.mailbox = mailbox;
    }

    @Override
    public long missedSamples() {
      return mailbox.missedSamples();
    }

    @Override
    public long failures() {
      return mailbox.failures();
    }

    @Override
    public void close() {
      try (Muted unused = cells.mute()) {
        aggregator.call(
            tables -> {
              tables.admission().unsubscribe(mailbox);
              return mailbox;
            });
        // The aggregator has done that, unless it has ended or did not answer.
        mailbox.seal();
        Mailbox.awaitEnd(List.of(mailbox));
      }
    }
  }
}
