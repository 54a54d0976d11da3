package dev.statmem.sampler.intake.resource;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.statmem.Resource;
import dev.statmem.jcstress.Meeting;
import dev.statmem.jcstress.Parts;
import dev.statmem.sampler.intake.Releases;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/**
 * Two threads each close a lease of their own and one that they share: three releases arrive.
 *
 * <p>It fails if {@code Lease} reads and then sets {@code closed}; or {@code Releases.add} pushes
 * without a compare-and-set.
 */
@JCStressTest
@Outcome(id = "3", expect = ACCEPTABLE, desc = "Each was released once.")
@Outcome(expect = FORBIDDEN, desc = "A release was lost or doubled.")
@State
public class CloseAgainstClose {
  private final Releases releases = new Releases();
  private final Meeting meeting = new Meeting();
  private final Resource shared;
  private final Resource first;
  private final Resource second;

  public CloseAgainstClose() {
    Parts parts = new Parts(32);
    parts.control.setSampling(true);
    Resources resources =
        new Resources(
            Parts.CELLS, parts.regions, parts.control, parts.recorder, releases, Parts.COUNTERS);
    shared = resources.take(null, "pool", 1);
    first = resources.take(null, "pool", 1);
    second = resources.take(null, "pool", 1);
  }

  @Actor
  public void one() {
    meeting.attend();
    shared.close();
    first.close();
  }

  @Actor
  public void other() {
    meeting.attend();
    shared.close();
    second.close();
  }

  @Arbiter
  public void count(I_Result result) {
    releases.drain(capture -> result.r1++);
  }
}
