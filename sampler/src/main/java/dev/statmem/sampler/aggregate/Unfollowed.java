package dev.statmem.sampler.aggregate;

import dev.statmem.sampler.follow.Following;
import dev.statmem.sampler.intake.region.Regions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Where work is not followed, sums what was allocated outside all regions while each was open. It
 * goes by the aggregator's rounds, so a brief region is charged with up to a round on either side.
 */
public final class Unfollowed {
  private final Following following;
  private final Regions regions;

  // These belong to the aggregator.
  private Map<String, Long> entriesBefore = Map.of();
  private Set<String> openBefore = Set.of();
  private double outsideBytes;

  /** The aggregator writes it, and anyone reads it. The regions' cap bounds it. */
  private final Map<String, Long> bytes = new ConcurrentHashMap<>();

  public Unfollowed(Following following, Regions regions) {
    this.following = following;
    this.regions = regions;
  }

  void addOutside(double sampledBytes) {
    outsideBytes += sampledBytes;
  }

  void endRound() {
    if (following.gap() != null) {
      Map<String, Long> entries = regions.entries();
      for (Map.Entry<String, Long> region : entries.entrySet()) {
        String name = region.getKey();
        if (openBefore.contains(name) || region.getValue() > entriesBefore.getOrDefault(name, 0L)) {
          bytes.put(name, bytes.getOrDefault(name, 0L) + Math.round(outsideBytes));
        }
      }
      entriesBefore = entries;
      openBefore = regions.openNames();
    }
    outsideBytes = 0;
  }

  Map<String, Long> bytes() {
    return bytes;
  }

  List<String> notes() {
    String gap = following.gap();
    return gap == null || bytes.isEmpty()
        ? List.of()
        : List.of("Regions may lack the work that they handed to other threads: " + gap + ".");
  }
}
