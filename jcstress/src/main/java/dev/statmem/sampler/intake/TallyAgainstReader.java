package dev.statmem.sampler.intake;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.statmem.internal.model.Tally;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/**
 * A sample that a tally counts is in its bytes too.
 *
 * <p>It fails if {@code AtomicTally.add} counts first.
 */
@JCStressTest
@Outcome(
    id = {"0, 0", "0, 16", "1, 16"},
    expect = ACCEPTABLE,
    desc = "Before, during or after.")
@Outcome(expect = FORBIDDEN, desc = "Counted without its bytes.")
@State
public class TallyAgainstReader {
  private final AtomicTally tally = new AtomicTally();

  @Actor
  public void add() {
    tally.add(16, 1, 0);
  }

  @Actor
  public void read(JJ_Result result) {
    Tally seen = tally.read();
    result.r1 = seen.samples();
    result.r2 = (long) seen.bytes();
  }
}
