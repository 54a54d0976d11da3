package dev.statmem.internal.model;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the sites that were folded into overflow rows between two profiles of one run. */
public final class Evictions {
  private final Set<Long> laterIds = new HashSet<>();
  private final Map<SiteKey, SiteData> overflowRows = new HashMap<>();

  public Evictions(ProfileData later) {
    for (SiteData site : later.sites()) {
      laterIds.add(site.id());
      if (site.key().isOverflow()) {
        overflowRows.put(site.key(), site);
      }
    }
  }

  /** Returns those of an earlier profile's sites that are gone. */
  public List<SiteData> among(List<SiteData> earlierSites) {
    return earlierSites.stream().filter(site -> !laterIds.contains(site.id())).toList();
  }

  /** Returns the later profile's row that holds such a site now, or null if this view lacks it. */
  public @Nullable SiteData rowOf(SiteData evicted) {
    for (SiteKey key : evicted.key().overflowKeys()) {
      SiteData row = overflowRows.get(key);
      if (row != null) {
        return row;
      }
    }
    return null;
  }
}
