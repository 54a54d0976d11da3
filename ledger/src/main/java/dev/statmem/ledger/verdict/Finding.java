package dev.statmem.ledger.verdict;

import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.Site;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some sites of one kind that rise together.
 *
 * @param line the frame that names them all, or null
 * @param sites those that rose most first
 * @param pace in bytes per mark or per minute
 * @param lastBytes what they held at the end of the rise
 * @param letGo whether most of that has just been freed
 */
public record Finding(
    @Nullable Frame line,
    List<Site> sites,
    Estimate pace,
    double bytesPerSecond,
    double risenBytes,
    double lastBytes,
    boolean letGo) {
  /** Returns the resource kind, or null for the heap. */
  public @Nullable String kind() {
    return sites.isEmpty() ? null : sites.get(0).key().resourceKind();
  }
}
