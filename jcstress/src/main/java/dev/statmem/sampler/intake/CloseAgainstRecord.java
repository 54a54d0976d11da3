package dev.statmem.sampler.intake;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.statmem.jcstress.Parts;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/**
 * A producer that waits for room at interval 0 gives up when the queue closes, and keeps its
 * weight.
 *
 * <p>It fails if {@code SampleQueue.offer} ignores {@code closed}.
 */
@JCStressTest
@Outcome(id = "1, 0", expect = ACCEPTABLE, desc = "Counted as lost, at once.")
@Outcome(expect = FORBIDDEN, desc = "The weight is gone, or the producer sat out its wait.")
@State
public class CloseAgainstRecord {
  // One wait that was sat out fails the test, so the rest are skipped.
  private static volatile boolean failed;

  private final Parts parts = new Parts(2);

  public CloseAgainstRecord() {
    parts.record(null);
    parts.record(null);
  }

  @Actor
  public void record(JJ_Result result) {
    long startNanos = System.nanoTime();
    if (!failed) {
      parts.record(null);
    }
    failed |= System.nanoTime() - startNanos >= Parts.FOR_EVER_NANOS;
    result.r1 = parts.channel.lost().read().samples();
    result.r2 = failed ? 1 : 0;
  }

  @Actor
  public void close() {
    parts.queue.close();
  }
}
