package dev.statmem.internal.model;

import java.util.List;

/**
 * The raw form of {@code Site}.
 *
 * @param id the same in all profiles of one run. A site that was evicted comes back with a new one.
 * @param liveSamples by rising id; empty in a difference or a sum
 */
public record SiteData(
    long id, SiteKey key, UsageData usage, List<LiveSample> liveSamples, List<HolderData> holders) {

  /** Returns whether a search has found that the JVM may clear most of what the site holds. */
  public boolean isSoftlyHeld() {
    return HolderData.areMostlySoft(holders);
  }

  public SiteData withHolders(List<HolderData> other) {
    return new SiteData(id, key, usage, liveSamples, other);
  }
}
