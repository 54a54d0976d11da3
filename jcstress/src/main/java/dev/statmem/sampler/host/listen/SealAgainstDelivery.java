package dev.statmem.sampler.host.listen;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.statmem.Sample;
import dev.statmem.SampleListener;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.jcstress.Parts;
import java.util.concurrent.CountDownLatch;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Mode;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.Signal;
import org.openjdk.jcstress.annotations.State;

/**
 * A listener's thread delivers the letters that were posted before the seal, and then ends.
 *
 * <p>It fails if {@code Mailbox} returns on the seal without emptying its queue.
 */
@JCStressTest(Mode.Termination)
@Outcome(id = "TERMINATED", expect = ACCEPTABLE, desc = "The last letter came.")
@Outcome(expect = FORBIDDEN, desc = "The listener never heard of the end.")
@State
public class SealAgainstDelivery {
  private static final Birth BIRTH =
      new Birth(SiteKey.lost(null), 16, 1, Thread.currentThread(), "stress", 0);

  private final CountDownLatch ended = new CountDownLatch(1);
  private final Listeners listeners = new Listeners();
  private final Mailbox<Sample> mailbox =
      new Mailbox<>(
          new SampleListener<Sample>() {
            @Override
            public Sample onAllocation(Sample sample) {
              return sample;
            }

            @Override
            public void onAbandoned(Sample sample) {
              ended.countDown();
            }
          },
          Parts.COUNTERS);

  public SealAgainstDelivery() {
    mailbox.start();
    listeners.add(mailbox);
  }

  @Actor
  public void awaitEnd() throws InterruptedException {
    ended.await();
  }

  @Signal
  public void unsubscribe() {
    Ticket<?> ticket = listeners.birth(BIRTH);
    listeners.flush();
    Listeners.abandonment(ticket);
    listeners.remove(mailbox);
  }
}
