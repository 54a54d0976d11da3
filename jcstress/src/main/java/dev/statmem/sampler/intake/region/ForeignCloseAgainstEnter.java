package dev.statmem.sampler.intake.region;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.statmem.Region;
import dev.statmem.jcstress.Meeting;
import dev.statmem.jcstress.Parts;
import org.jspecify.annotations.Nullable;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

/**
 * A region that another thread closes is gone, even if its own thread is tidying up just then.
 *
 * <p>It fails if {@code Regions} clears {@code anyClosedElsewhere} after its walk.
 */
@JCStressTest
@Outcome(id = "false", expect = ACCEPTABLE, desc = "It is gone, or was not closed yet.")
@Outcome(id = "true", expect = FORBIDDEN, desc = "The close was forgotten.")
@State
public class ForeignCloseAgainstEnter {
  private static final Regions REGIONS = new Parts(2).regions;

  private final Meeting meeting = new Meeting();
  private final Meeting again = new Meeting();
  private volatile @Nullable Region outer;
  private volatile boolean closed;

  @Actor
  public void owner(Z_Result result) {
    try (Region opened = REGIONS.enter("outer")) {
      // An earlier close by another thread, which the next entry tidies away.
      OpenRegion inner = (OpenRegion) REGIONS.enter("inner");
      inner.closedElsewhere = true;
      inner.cell.anyClosedElsewhere = true;
      outer = opened;
      meeting.attend();
      try (Region unused = REGIONS.enter("next")) {
        again.attend();
        result.r1 = closed && REGIONS.current().names().contains("outer");
      }
    }
  }

  @Actor
  public void stranger() {
    meeting.attend();
    Region region = outer;
    if (region != null) {
      region.close();
      closed = true;
    }
    again.attend();
  }
}
