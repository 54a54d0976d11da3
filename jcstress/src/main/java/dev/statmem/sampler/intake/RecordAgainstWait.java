package dev.statmem.sampler.intake;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.statmem.jcstress.Parts;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

/**
 * The aggregator never sleeps through a queue that needs it.
 *
 * <p>It fails if {@code SampleQueue.await} does not look at the queue after clearing {@code
 * consumerAwake}.
 */
@JCStressTest
@Outcome(id = "false", expect = ACCEPTABLE, desc = "It saw the sample, or was woken.")
@Outcome(id = "true", expect = FORBIDDEN, desc = "The wake-up was lost.")
@State
public class RecordAgainstWait {
  // One wait that was sat out fails the test, so the rest are skipped.
  private static volatile boolean failed;

  // At this capacity, one sample is reason enough to wake.
  private final Parts parts = new Parts(8);

  public RecordAgainstWait() {
    parts.queue.await(0);
  }

  @Actor
  public void record() {
    parts.record(null);
  }

  @Actor
  public void await(Z_Result result) {
    parts.queue.setConsumer(Thread.currentThread());
    long startNanos = System.nanoTime();
    parts.queue.await(failed ? 0 : Parts.FOR_EVER_NANOS);
    failed |= System.nanoTime() - startNanos >= Parts.FOR_EVER_NANOS;
    result.r1 = failed;
  }
}
