package dev.statmem.ledger.verdict;

import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.Site;
import dev.statmem.ledger.naming.OffHeap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some sites of one kind that rise together.
 *
 * @param kind the resource kind, or null for the heap
 * @param line the frame that names them all, or null
 * @param sites those that rose most first; none for a count of the JVM's
 * @param pace in bytes per mark or per minute
 * @param lastBytes what they held at the end of the rise
 * @param letGo whether most of that has just been freed
 */
public record Finding(
    @Nullable String kind,
    @Nullable Frame line,
    List<Site> sites,
    Estimate pace,
    double bytesPerSecond,
    double risenBytes,
    double lastBytes,
    boolean letGo) {
  public boolean hasHolders() {
    return sites.stream().anyMatch(site -> !site.holders().isEmpty());
  }

  /**
   * Returns its pace, weighed for a ranking across kinds. Leaked classes bring several times their
   * size in heap with them, and a thread touches about a tenth of its stack.
   */
  double gravity() {
    return pace.value() * (OffHeap.CLASS.equals(kind) ? 5 : OffHeap.THREAD.equals(kind) ? 0.1 : 1);
  }
}
