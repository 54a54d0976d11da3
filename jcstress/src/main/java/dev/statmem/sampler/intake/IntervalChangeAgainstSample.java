package dev.statmem.sampler.intake;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.statmem.jcstress.Meeting;
import dev.statmem.jcstress.Parts;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/**
 * A sample is weighed by the interval that it was thinned with, whatever is set meanwhile.
 *
 * <p>It fails if {@code HeapIntake.offer} reads the interval again to record.
 */
@JCStressTest
@Outcome(id = "0, 0", expect = ACCEPTABLE, desc = "Thinned away by the new interval.")
@Outcome(id = "16, 16", expect = ACCEPTABLE, desc = "Kept and weighed by the old one.")
@Outcome(expect = FORBIDDEN, desc = "Kept by one interval and weighed by the other.")
@State
public class IntervalChangeAgainstSample {
  /** It keeps a 16-byte sample with a chance of 2^-53, the least that thinning can draw. */
  private static final long HUGE_BYTES = 1L << 62;

  private final Parts parts = new Parts(16);
  private final HeapIntake intake =
      new HeapIntake(Parts.CELLS, parts.regions, parts.control, parts.recorder);
  private final Meeting meeting = new Meeting();

  @Actor
  public void sample() {
    meeting.attend();
    intake.offer(this, Object.class, 16, 0, /* walked= */ 0);
  }

  @Actor
  public void change() {
    meeting.attend();
    parts.control.setIntervalBytes(HUGE_BYTES);
  }

  @Arbiter
  public void weigh(JJ_Result result) {
    result.r1 = (long) intake.recorded().bytes();
    result.r2 = (long) parts.drain().stream().mapToDouble(each -> 16 / each.chance()).sum();
  }
}
