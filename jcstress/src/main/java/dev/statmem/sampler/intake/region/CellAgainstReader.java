package dev.statmem.sampler.intake.region;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.statmem.Region;
import dev.statmem.jcstress.Meeting;
import dev.statmem.jcstress.Parts;
import dev.statmem.jcstress.StubEngine;
import dev.statmem.sampler.intake.rate.IntervalControl;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;

/**
 * A review of the open regions never makes the engine coarse under one that is being entered.
 *
 * <p>It fails if {@code ThreadCell.innermost} is not volatile; or {@code IntervalControl.review}
 * does not reset before its scan.
 */
@JCStressTest
@Outcome(
    id = "0",
    expect = ACCEPTABLE,
    desc = "The review saw the region, or the thread the review.")
@Outcome(expect = FORBIDDEN, desc = "Each missed the other.")
@State
public class CellAgainstReader {
  private final StubEngine engine = new StubEngine();
  private final IntervalControl control =
      new IntervalControl(StubEngine.COARSE_BYTES, null, this::finestOpenBytes);
  private final Regions regions = new Regions(Parts.CELLS, control, Parts.COUNTERS, Set.of());
  private final Meeting meeting = new Meeting();
  private volatile @Nullable ThreadCell cell;

  public CellAgainstReader() {
    control.attach(engine);
    regions.setInterval("exact", 0);
    regions.enter("exact").close();
    // As if another thread had just left the region, so that entering needs no lock.
    control.regionEntered(0, false);
  }

  /** Reads the one cell. A scan of the whole table would take too long to meet the other actor. */
  private long finestOpenBytes(boolean virtualOnly) {
    ThreadCell known = cell;
    RegionPath path = regions.contextOf(known).path();
    return path.parent == regions.contextOf(null).path()
        ? path.intervalBytes()
        : IntervalControl.NONE;
  }

  @Actor
  public void enter(J_Result result) {
    cell = Parts.CELLS.claim();
    meeting.attend();
    try (Region unused = regions.enter("exact")) {
      // Waits for a review that is under way.
      synchronized (control) {
        result.r1 = engine.intervalBytes();
      }
    }
  }

  @Actor
  public void review() {
    meeting.attend();
    control.review();
  }
}
