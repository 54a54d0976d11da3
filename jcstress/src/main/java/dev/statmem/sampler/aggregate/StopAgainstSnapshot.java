package dev.statmem.sampler.aggregate;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.statmem.SamplerOptions;
import dev.statmem.internal.model.Counter;
import dev.statmem.jcstress.Parts;
import dev.statmem.jcstress.StubEngine;
import java.util.List;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Mode;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.Signal;
import org.openjdk.jcstress.annotations.State;

/**
 * A thread that records and takes snapshots is answered to the end, and loses nothing confirmed.
 */
@JCStressTest(Mode.Termination)
@Outcome(id = "TERMINATED", expect = ACCEPTABLE, desc = "It learnt that the aggregator had ended.")
@Outcome(expect = FORBIDDEN, desc = "It waits for ever, or the last profile lacks a sample.")
@State
public class StopAgainstSnapshot {
  private final Pipeline pipeline =
      new Pipeline(SamplerOptions.defaults().withIntervalBytes(0), Parts.HASHER);
  private final Aggregator aggregator =
      new Aggregator(pipeline, new HealthMonitor(pipeline, new StubEngine(), List.of()), () -> {});

  public StopAgainstSnapshot() {
    aggregator.start();
  }

  @Actor
  public void recordAndAsk() {
    long confirmed = -1;
    do {
      confirmed++;
      pipeline.heap.offer(this, Object.class, 16, 0);
    } while (aggregator.call(Tables::heapTotals) != null);
    long counted = aggregator.profileOtherwise().health().count(Counter.FOLLOWED_SAMPLES);
    if (counted < confirmed) {
      throw new AssertionError(counted + " of " + confirmed + " samples are in the last profile");
    }
  }

  @Signal
  public void stop() {
    aggregator.stop();
  }
}
