package dev.statmem.sampler.intake.rate;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.statmem.jcstress.StubEngine;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/**
 * A thread that enters an exact region without the lock finds the engine exact already.
 *
 * <p>It fails if {@code IntervalControl.apply} publishes {@code regionBytes} before it sets the
 * engine.
 */
@JCStressTest
@Outcome(id = "0, 0", expect = ACCEPTABLE, desc = "Both count exactly.")
@Outcome(expect = FORBIDDEN, desc = "One runs ahead of the engine.")
@State
public class EnterAgainstEnter {
  private final StubEngine engine = new StubEngine();
  private final IntervalControl control =
      new IntervalControl(StubEngine.COARSE_BYTES, null, virtualOnly -> 0);

  public EnterAgainstEnter() {
    control.attach(engine);
  }

  @Actor
  public void one(JJ_Result result) {
    control.regionEntered(0, false);
    result.r1 = engine.intervalBytes();
  }

  @Actor
  public void other(JJ_Result result) {
    control.regionEntered(0, false);
    result.r2 = engine.intervalBytes();
  }
}
