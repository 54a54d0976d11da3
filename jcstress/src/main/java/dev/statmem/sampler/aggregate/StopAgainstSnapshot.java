package dev.statmem.sampler.aggregate;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Mode;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.Signal;
import org.openjdk.jcstress.annotations.State;

/**
 * A thread that records and takes snapshots is answered to the end, and loses nothing confirmed.
 *
 * <p>It is meant to fail if {@code Aggregator.call} does not look at {@code ended} after adding its
 * request. That has not been tried on a whole sampler.
 */
@JCStressTest(Mode.Termination)
@Outcome(id = "TERMINATED", expect = ACCEPTABLE, desc = "It learnt that the aggregator had ended.")
@Outcome(expect = FORBIDDEN, desc = "It waits on, or a profile failed or lacks a sample.")
@State
public class StopAgainstSnapshot {
  private final Sampler sampler = Statmem.start();

  public StopAgainstSnapshot() {
    sampler.setResourceIntervalBytes("lease", 0);
  }

  @Actor
  public void recordAndAsk() {
    long confirmed = 0;
    Profile earlier = sampler.snapshot();
    while (true) {
      Statmem.acquire("lease", 1).close();
      Profile profile = sampler.snapshot();
      long counted = profile.resource("lease").allocatedBytes().sampleCount();
      if (profile.health().failed() || counted < confirmed) {
        throw new AssertionError(counted + " of " + confirmed + " samples: " + profile.health());
      }
      if (profile.equals(earlier)) {
        return;
      }
      confirmed = counted;
      earlier = profile;
    }
  }

  @Signal
  public void stop() {
    sampler.close();
  }
}
