package dev.statmem.sampler.host.listen;

import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.host.listen.Mailbox.Event;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The subscribed listeners. Only the aggregator changes them and posts to them. */
public final class Listeners {
  public static final int MAX_LISTENERS = 64;

  private static final long DELIVERY_WAIT_NANOS = 250_000_000;

  private final List<Mailbox<?>> mailboxes = new CopyOnWriteArrayList<>();

  /** Returns false if there are too many. */
  public boolean add(Mailbox<?> mailbox) {
    return mailboxes.size() < MAX_LISTENERS && mailboxes.add(mailbox);
  }

  /** Lets a listener's thread end. Its tickets must have been withdrawn. */
  public void remove(Mailbox<?> mailbox) {
    mailboxes.remove(mailbox);
    mailbox.seal();
  }

  public List<Mailbox<?>> mailboxes() {
    return List.copyOf(mailboxes);
  }

  public boolean isEmpty() {
    return mailboxes.isEmpty();
  }

  /** Announces a sample, and returns the tickets for its later events. */
  public @Nullable Ticket<?> birth(Birth birth) {
    Ticket<?> tickets = null;
    for (Mailbox<?> mailbox : mailboxes) {
      tickets = mailbox.admit(birth, tickets);
    }
    return tickets;
  }

  public static void survival(@Nullable Ticket<?> tickets) {
    post(tickets, Event.SURVIVAL);
  }

  public static void death(@Nullable Ticket<?> tickets) {
    post(tickets, Event.DEATH);
  }

  public static void abandonment(@Nullable Ticket<?> tickets) {
    post(tickets, Event.ABANDONMENT);
  }

  /** Abandons one listener's ticket, and returns the others. */
  public static @Nullable Ticket<?> withdraw(@Nullable Ticket<?> tickets, Mailbox<?> mailbox) {
    if (tickets == null) {
      return null;
    }
    if (tickets.mailbox == mailbox) {
      tickets.post(Event.ABANDONMENT);
      return tickets.next;
    }
    tickets.next = withdraw(tickets.next, mailbox);
    return tickets;
  }

  /** Wakes the listeners that have letters. */
  public void flush() {
    for (Mailbox<?> mailbox : mailboxes) {
      mailbox.flush();
    }
  }

  /** Gives listeners a moment to catch up. Any thread may call it; one of ours doesn't wait. */
  public void awaitDelivery() {
    if (!(Thread.currentThread() instanceof OwnThread)) {
      long deadline = System.nanoTime() + DELIVERY_WAIT_NANOS;
      for (Mailbox<?> mailbox : mailboxes) {
        mailbox.flush();
        mailbox.awaitDelivery(deadline);
      }
    }
  }

  private static void post(@Nullable Ticket<?> tickets, Event event) {
    for (Ticket<?> ticket = tickets; ticket != null; ticket = ticket.next) {
      ticket.post(event);
    }
  }
}
