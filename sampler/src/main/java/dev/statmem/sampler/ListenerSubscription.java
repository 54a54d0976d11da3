package dev.statmem.sampler;

import dev.statmem.Subscription;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.host.listen.Mailbox;
import dev.statmem.sampler.intake.region.Muted;
import dev.statmem.sampler.intake.region.ThreadCells;
import java.util.List;

/** A listener's handle on its mailbox. */
final class ListenerSubscription implements Subscription {
  private final Mailbox<?> mailbox;
  private final Aggregator aggregator;
  private final ThreadCells cells;

  ListenerSubscription(Mailbox<?> mailbox, Aggregator aggregator, ThreadCells cells) {
    this.mailbox = mailbox;
    this.aggregator = aggregator;
    this.cells = cells;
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
      aggregator.call(tables -> tables.unsubscribe(mailbox));
      Mailbox.awaitEnd(List.of(mailbox));
    }
  }
}
