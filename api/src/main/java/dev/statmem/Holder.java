package dev.statmem;

import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Cut;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Internal;
import dev.statmem.internal.model.Intervals;
import dev.statmem.internal.model.Tally;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A short path from a GC root to some of a site's live samples. Others may hold them too.
 *
 * @param path the links, root first, such as {@code static Editor.history}. Repeats are folded.
 * @param softlyHeld whether the path crosses a soft reference, and no strong one was found
 */
public record Holder(
    List<String> path, boolean softlyHeld, Tally live, @Nullable Cut clearing, Doubt doubt) {
  @Internal
  public Holder(List<String> path, boolean softlyHeld, Tally live) {
    this(path, softlyHeld, live, null, Doubt.NONE);
  }

  /** Returns the site's live bytes that were reached by this path. */
  public Estimate liveBytes() {
    // Samples that a path lacks don't widen it.
    return Intervals.bytes(Amount.of(live), 0, doubt);
  }

  /**
   * Returns the place to fix: the last field on the path that all its objects share. Holders that
   * lead through one collection have the same cut, whichever sites they belong to. Only the largest
   * have one, and only if the search had room for every reference.
   */
  public Optional<String> cut() {
    return Optional.ofNullable(clearing).map(Cut::link);
  }

  /**
   * Returns what becomes unreachable when the {@link #cut} is cleared. That is all bytes of the
   * heap, or of this site's resource kind, whoever allocated them and whenever.
   */
  public Optional<Estimate> retainedBytes() {
    return Optional.ofNullable(clearing).map(Cut::freedBytes);
  }

  /** Returns what lies behind the {@link #cut} but would stay, since others hold it too. */
  public Optional<Estimate> sharedBytes() {
    return Optional.ofNullable(clearing).map(Cut::sharedBytes);
  }

  @Internal
  public Holder with(@Nullable Cut other) {
    return new Holder(path, softlyHeld, live, other, doubt);
  }

  @Override
  public String toString() {
    return String.join(" -> ", path) + (softlyHeld ? " (softly held)" : "");
  }
}
