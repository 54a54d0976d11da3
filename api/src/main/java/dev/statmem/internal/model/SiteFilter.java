package dev.statmem.internal.model;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a view of a profile has left out, so that a report can say so.
 *
 * @param regions those that every site of the view is in
 * @param bySite whether a test of each site has left some out
 * @param allSites how many sites there were before the first filter
 */
public record SiteFilter(List<String> regions, boolean bySite, int allSites) {
  public static final SiteFilter NONE = new SiteFilter(List.of(), false, 0);

  public boolean leavesOut() {
    return !equals(NONE);
  }

  /** Returns the filter of a view that has passed this one and then the other. */
  public SiteFilter then(SiteFilter other) {
    return equals(NONE)
        ? other
        : new SiteFilter(
            Stream.concat(regions.stream(), other.regions.stream()).distinct().toList(),
            bySite || other.bySite,
            allSites);
  }

  /** Returns the filter of a sum or a difference of two views. */
  public SiteFilter beside(SiteFilter other) {
    List<String> shared = regions.stream().filter(other.regions::contains).toList();
    boolean alike = shared.size() == Math.max(regions.size(), other.regions.size());
    return new SiteFilter(
        shared, bySite || other.bySite || !alike, Math.max(allSites, other.allSites));
  }
}
