package dev.statmem.sampler.host.listen;

import dev.statmem.SampleListener;
import dev.statmem.internal.model.Counter;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.engine.OwnThread;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jctools.queues.atomic.SpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * One listener's queue and thread.
 *
 * <p>Only births are ever dropped, so whoever hears of a birth hears of the end. That still bounds
 * the queue: beyond the backlog it can hold only two letters for each sample that was admitted.
 *
 * @param <T> the listener's state
 */
public final class Mailbox<T> {
  private static final int MAX_BACKLOG = 32_768;
  private static final long PATIENCE_MILLIS = 2_000;
  private static final long LAST_CHANCE_MILLIS = 1_000;

  enum Event {
    BIRTH,
    SURVIVAL,
    DEATH,
    ABANDONMENT
  }

  private record Letter<T>(Ticket<T> ticket, Event event, @Nullable Birth birth) {}

  private final SampleListener<T> listener;
  private final Counters counters;
  private final Queue<Letter<T>> letters = new SpscUnboundedAtomicArrayQueue<>(1024);
  private final AtomicLong posted = new AtomicLong();
  private final AtomicLong delivered = new AtomicLong();
  private final AtomicLong missed = new AtomicLong();
  private final AtomicLong failures = new AtomicLong();
  private final OwnThread thread;

  // Set by the aggregator after its last letter, so a thread that sees it has seen them all.
  private volatile boolean sealed;
  private volatile boolean hurried;

  public Mailbox(SampleListener<T> listener, Counters counters) {
    this.listener = listener;
    this.counters = counters;
    this.thread = OwnThread.create("statmem-listener", this::deliverAll);
  }

  public long missedSamples() {
    return missed.get();
  }

  public long failures() {
    return failures.get();
  }

  /** The subscriber's thread calls it, since starting a thread takes locks of the program's. */
  public void start() {
    thread.start();
  }

  /** Posts a birth and returns its ticket, or returns {@code others} if the listener is behind. */
  @Nullable Ticket<?> admit(Birth birth, @Nullable Ticket<?> others) {
    if (backlog() >= MAX_BACKLOG || sealed) {
      miss();
      return others;
    }
    Ticket<T> ticket = new Ticket<>(this, others);
    post(ticket, Event.BIRTH, birth);
    return ticket;
  }

  void post(Ticket<T> ticket, Event event, @Nullable Birth birth) {
    letters.add(new Letter<>(ticket, event, birth));
    if (posted.incrementAndGet() % 1024 == 0) {
      flush();
    }
  }

  void flush() {
    if (backlog() > 0) {
      LockSupport.unpark(thread);
    }
  }

  /** Lets the thread end, once it has delivered what was posted. */
  public void seal() {
    sealed = true;
    LockSupport.unpark(thread);
  }

  private long backlog() {
    return posted.get() - delivered.get();
  }

  /** Waits until what has been posted so far is delivered, or the deadline has passed. */
  void awaitDelivery(long deadlineNanos) {
    long target = posted.get();
    while (delivered.get() < target
        && System.nanoTime() - deadlineNanos < 0
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(200_000);
    }
  }

  /** Waits for the threads of sealed mailboxes. Slow ones skip their births and are interrupted. */
  public static void awaitEnd(Iterable<Mailbox<?>> mailboxes) {
    join(mailboxes, PATIENCE_MILLIS);
    for (Mailbox<?> mailbox : mailboxes) {
      if (mailbox.thread != Thread.currentThread() && mailbox.thread.isAlive()) {
        mailbox.hurried = true;
        mailbox.thread.interrupt();
      }
    }
    join(mailboxes, LAST_CHANCE_MILLIS);
  }

  private static void join(Iterable<Mailbox<?>> mailboxes, long millis) {
    long deadline = System.nanoTime() + millis * 1_000_000;
    for (Mailbox<?> mailbox : mailboxes) {
      mailbox.thread.awaitEnd((deadline - System.nanoTime()) / 1_000_000);
    }
  }

  private void deliverAll() {
    while (true) {
      boolean last = sealed;
      Letter<T> letter = letters.poll();
      if (letter != null) {
        deliver(letter);
        delivered.incrementAndGet();
      } else if (last) {
        return;
      } else {
        OwnThread.rest();
      }
    }
  }

  private void deliver(Letter<T> letter) {
    Ticket<T> ticket = letter.ticket;
    T state = ticket.state;
    try {
      if (letter.birth != null) {
        if (hurried) {
          miss();
        } else {
          ticket.state = listener.onAllocation(letter.birth.toSample());
        }
      } else if (state != null && letter.event == Event.SURVIVAL) {
        listener.onSurvival(state);
      } else if (state != null && letter.event == Event.DEATH) {
        listener.onDeath(state);
      } else if (state != null) {
        listener.onAbandoned(state);
      }
    } catch (Throwable failure) {
      failures.incrementAndGet();
      counters.containFromListener(failure);
    }
  }

  private void miss() {
    missed.incrementAndGet();
    counters.increment(Counter.LISTENER_MISSES);
  }
}
