package dev.statmem.sampler.aggregate;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/**
 * A handle that is closed just as a sweep looks for the dead dies once.
 *
 * <p>It fails if {@code LiveTable.remove} leaves the capture attached.
 */
@JCStressTest
@Outcome(id = "0, 1", expect = ACCEPTABLE, desc = "One death.")
@Outcome(expect = FORBIDDEN, desc = "None, or two.")
@State
public class ReleaseAgainstCollection {
  private final OneLease lease = new OneLease();

  public ReleaseAgainstCollection() {
    lease.admit();
  }

  @Actor
  public void release() {
    lease.meeting.attend();
    lease.releases.add(lease.capture);
  }

  @Actor
  public void aggregator() {
    lease.meeting.attend();
    lease.takeReleases();
    lease.live.buryDead();
  }

  @Arbiter
  public void count(JJ_Result result) {
    lease.count(result);
  }
}
