package dev.statmem.ledger;

import dev.statmem.internal.model.Peak;
import dev.statmem.internal.model.Peak.Sight;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TallyBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a ledger's highest point, and each site's part of it. It belongs to the ledger's thread.
 */
final class PeakRecorder {
  private Peak peak = Peak.NONE;
  private double bytes;

  Peak peak() {
    return peak;
  }

  double bytes() {
    return bytes;
  }

  void restore(Peak saved, double savedBytes) {
    peak = saved;
    bytes = savedBytes;
  }

  /**
   * Takes a collection of the whole heap for the peak if it has shown more to be live than any
   * before. A young one can't tell: old garbage keeps even young objects.
   */
  void consider(long timeNanos, @Nullable Entry oldest, List<SiteRow> rows) {
    double shownBytes = 0;
    for (Entry entry = oldest; entry != null; entry = entry.next) {
      shownBytes += isShown(entry) ? entry.sizeBytes() / entry.chance() : 0;
    }
    if (shownBytes <= bytes && peak.isKnown()) {
      return;
    }
    Map<SiteRow, TallyBuilder> parts = new HashMap<>();
    for (Entry entry = oldest; entry != null; entry = entry.next) {
      if (isShown(entry) || !entry.site().isHeap()) {
        entry.addTo(parts.computeIfAbsent(entry.site(), unused -> new TallyBuilder()));
      }
    }
    Tally[] built = new Tally[rows.size()];
    for (int i = 0; i < built.length; i++) {
      TallyBuilder part = parts.get(rows.get(i));
      built[i] = part == null ? Tally.ZERO : part.build();
    }
    peak = new Peak(Sight.WHOLE_COLLECTION, timeNanos, false);
    // Nothing is allocated from here on, so a full heap can't leave two peaks mixed.
    bytes = shownBytes;
    for (int i = 0; i < built.length; i++) {
      rows.get(i).peak = built[i];
    }
  }

  private static boolean isShown(Entry entry) {
    return entry.survived && entry.site().isHeap();
  }
}
