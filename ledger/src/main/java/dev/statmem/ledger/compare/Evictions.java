package dev.statmem.ledger.compare;

import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.internal.model.SiteKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the sites that were folded into overflow rows between two profiles of one run. */
public final class Evictions {
  private final Set<Long> laterIds = new HashSet<>();
  private final Map<SiteKey, Site> overflowRows = new HashMap<>();

  public Evictions(Profile later) {
    for (Site site : later.rows()) {
      laterIds.add(site.id());
      if (site.key().isOverflow()) {
        overflowRows.put(site.key(), site);
      }
    }
  }

  /** Returns those of an earlier profile's sites that are gone. */
  public List<Site> among(List<Site> earlierSites) {
    return earlierSites.stream().filter(site -> !laterIds.contains(site.id())).toList();
  }

  /** Returns the later profile's row that holds such a site now, or null if this view lacks it. */
  public @Nullable Site rowOf(Site evicted) {
    for (SiteKey key : evicted.key().overflowKeys()) {
      Site row = overflowRows.get(key);
      if (row != null) {
        return row;
      }
    }
    return null;
  }
}
