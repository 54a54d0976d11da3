package dev.statmem.sampler.host.listen;

import org.jspecify.annotations.Nullable;

/**
 * One listener's interest in one sample, linked to the next listener's.
 *
 * @param <T> the listener's state
 */
public final class Ticket<T> {
  final Mailbox<T> mailbox;

  // Belongs to the aggregator.
  @Nullable Ticket<?> next;

  // Belongs to the listener's thread.
  @Nullable T state;

  Ticket(Mailbox<T> mailbox, @Nullable Ticket<?> next) {
    this.mailbox = mailbox;
    this.next = next;
  }

  void post(Mailbox.Event event) {
    mailbox.post(this, event, null);
  }
}
