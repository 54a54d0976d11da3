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
 * A release that overtakes its sample's birth still ends it.
 *
 * <p>It fails if {@code Releases.add} sets {@code released} after the push. This one is rare: 1 run
 * in 277,000.
 */
@JCStressTest
@Outcome(id = "0, 1", expect = ACCEPTABLE, desc = "One death.")
@Outcome(expect = FORBIDDEN, desc = "A released resource stays live, or died twice.")
@State
public class ReleaseAgainstBirth {
  private final OneLease lease = new OneLease();

  @Actor
  public void release() {
    lease.meeting.attend();
    lease.releases.add(lease.capture);
  }

  @Actor
  public void aggregator() {
    lease.meeting.attend();
    // The end of one round, whose queue lacked the birth, and the start of the next.
    lease.takeReleases();
    lease.admit();
  }

  @Arbiter
  public void count(JJ_Result result) {
    lease.count(result);
  }
}
