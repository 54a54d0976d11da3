package dev.statmem;

import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Internal;
import dev.statmem.internal.model.Intervals;
import dev.statmem.internal.model.Tally;
import java.util.List;

/**
 * A short path from a GC root to some of a site's live samples. Others may hold them too.
 *
 * @param path the links, root first, such as {@code static Editor.history}. Repeats are folded.
 * @param softlyHeld whether the path crosses a soft reference, and no strong one was found
 */
public record Holder(List<String> path, boolean softlyHeld, Tally live, Doubt doubt) {
  @Internal
  public Holder(List<String> path, boolean softlyHeld, Tally live) {
    this(path, softlyHeld, live, Doubt.NONE);
  }

  /** Returns the site's live bytes that were reached by this path. */
  public Estimate liveBytes() {
    // Samples that a path lacks don't widen it.
    return Intervals.bytes(Amount.of(live), 0, doubt);
  }

  @Override
  public String toString() {
    return String.join(" -> ", path) + (softlyHeld ? " (softly held)" : "");
  }
}
