package dev.statmem.sampler;

import dev.statmem.Subscription;
import dev.statmem.sampler.collect.Collector;
import dev.statmem.sampler.listen.Mailbox;
import dev.statmem.sampler.region.Muted;
import dev.statmem.sampler.region.ThreadCells;
import java.util.List;

/** A listener's handle on its mailbox. */
final class ListenerSubscription implements Subscription {
  private final Mailbox<?> mailbox;
  private final Collector collector;
  private final ThreadCells cells;

  ListenerSubscription(Mailbox<?> mailbox, Collector collector, ThreadCells cells) {
    this.mailbox = mailbox;
    this.collector = collector;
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
      collector.call(tables -> tables.unsubscribe(mailbox));
      Mailbox.awaitEnd(List.of(mailbox));
    }
  }
}
