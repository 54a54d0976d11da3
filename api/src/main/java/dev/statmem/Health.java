package dev.statmem;

import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.ForgottenBuffers;
import dev.statmem.internal.model.Internal;
import dev.statmem.internal.model.OutOfMemory;
import dev.statmem.internal.model.Units;
import dev.statmem.internal.model.WatchState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How a profile was taken and how far to trust it. Filters don't change it.
 *
 * @param engine the engine that ran: never {@link Engine#AUTO}
 * @param jvm the JVM's version and collector
 * @param intervalBytes the sampler's interval when the profile was taken
 * @param engineIntervalBytes the interval that the engine ran at, before thinning, when the profile
 *     was taken
 * @param regionIntervalBytes the regions that had their own interval
 * @param resourceIntervalBytes the resource kinds that had their own interval
 * @param liveTracking whether samples were followed. If not, live figures are 0 and mean nothing.
 * @param liveBackedByCollection whether a full collection stands behind the live figures. If not,
 *     garbage counts.
 * @param biasAllowance the share by which heap intervals are widened for the JVM's own sampling
 *     bias
 * @param counters every counter that is not 0, by name, since the start. Releases may add names.
 * @param notes sentences on whatever limits this profile, such as code that the engine can't see
 * @param estimatedBytes the unfiltered heap total
 * @param jvmAllocatedBytes the JVM's count for the same time, or 0 if it is unknown
 * @param regionEntries how often each region was entered while it was sampled, without those at 0
 * @param unfollowedBytes where work was not followed to other threads: for each region, about how
 *     much was allocated outside all regions while it was open
 * @param ownPackages the user's own code, or none if it is to be guessed
 * @param survivalKnown false where young collections don't tell which samples they would free
 */
public record Health(
    Engine engine,
    String jvm,
    long intervalBytes,
    long engineIntervalBytes,
    Map<String, Long> regionIntervalBytes,
    Map<String, Long> resourceIntervalBytes,
    double estimatedBytes,
    long jvmAllocatedBytes,
    boolean liveTracking,
    boolean liveBackedByCollection,
    double biasAllowance,
    Map<String, Long> counters,
    List<String> notes,
    List<String> ownPackages,
    Map<String, Long> regionEntries,
    Map<String, Long> unfollowedBytes,
    WatchState watch,
    boolean survivalKnown,
    @Nullable ForgottenBuffers forgottenBuffers,
    @Nullable OutOfMemory outOfMemory) {
  @Internal
  public Health {
    regionIntervalBytes = Collections.unmodifiableMap(new TreeMap<>(regionIntervalBytes));
    resourceIntervalBytes = Collections.unmodifiableMap(new TreeMap<>(resourceIntervalBytes));
    counters = withoutZeros(counters);
    regionEntries = withoutZeros(regionEntries);
    unfollowedBytes = withoutZeros(unfollowedBytes);
    notes = List.copyOf(notes);
    ownPackages = List.copyOf(ownPackages);
  }

  private static Map<String, Long> withoutZeros(Map<String, Long> counts) {
    Map<String, Long> counted = new TreeMap<>(counts);
    counted.values().removeAll(Collections.singleton(0L));
    return Collections.unmodifiableMap(counted);
  }

  /**
   * Returns whether the snapshot failed, as it can for want of memory. The profile is then empty,
   * and a note says so. A difference or a sum has failed if one of its parts has.
   */
  public boolean failed() {
    return count(Counter.FAILED_SNAPSHOTS) > 0;
  }

  /**
   * Returns the estimated heap total over the JVM's own count for the same time, less pauses and
   * Statmem's own allocations. Near 1 is good. It is empty where the JVM gave no count.
   */
  public OptionalDouble coverage() {
    return jvmAllocatedBytes > 0
        ? OptionalDouble.of(estimatedBytes / jvmAllocatedBytes)
        : OptionalDouble.empty();
  }

  /** Returns whether a sample taken at interval 0 was lost, so that counts are not exact. */
  public boolean inexact() {
    return count(Counter.LOST_EXACT_SAMPLES) > 0;
  }

  /** Returns the samples ever followed: always the sum of the live, dead and abandoned ones. */
  public long followedSamples() {
    return count(Counter.FOLLOWED_SAMPLES);
  }

  /** Returns the samples still followed. */
  public long liveSamples() {
    return count(Counter.LIVE_SAMPLES);
  }

  /** Returns the followed samples that were collected or released. */
  public long deadSamples() {
    return count(Counter.DEAD_SAMPLES);
  }

  /** Returns the samples given up at a cap. The others were reweighted to stand for them. */
  public long abandonedSamples() {
    return count(Counter.ABANDONED_SAMPLES);
  }

  /** Returns the samples that did not fit the queue. Their bytes are in a row of their own. */
  public long lostSamples() {
    return count(Counter.LOST_SAMPLES);
  }

  /** Returns how often a region was closed twice, out of order, on another thread, or never. */
  public long regionMisuses() {
    return count(Counter.REGION_MISUSES);
  }

  /** Returns how many of Statmem's own failures were contained. */
  public long failures() {
    return count(Counter.FAILURES);
  }

  @Internal
  public long count(Counter counter) {
    return counters.getOrDefault(counter.key(), 0L);
  }

  @Internal
  public Health withNotes(List<String> more) {
    List<String> all = new ArrayList<>(notes);
    all.addAll(more);
    return with(all, ownPackages, regionEntries, unfollowedBytes);
  }

  Health withOwnPackages(List<String> packages) {
    return with(notes, packages, regionEntries, unfollowedBytes);
  }

  /** Nothing tells how many of another region's entries lay in this one, so those are left out. */
  Health inRegion(String name) {
    long outsideBytes = unfollowedBytes.getOrDefault(name, 0L);
    Set<String> all = new LinkedHashSet<>(notes);
    if (outsideBytes > 0) {
      all.add(
          "Other threads allocated up to "
              + Units.bytes((double) outsideBytes)
              + " while '"
              + name
              + "' was open, and any of that may be its work.");
    }
    return with(
        List.copyOf(all),
        ownPackages,
        Map.of(name, regionEntries.getOrDefault(name, 0L)),
        Map.of(name, outsideBytes));
  }

  /** Returns it with other values for the parts that a view may change. */
  private Health with(
      List<String> otherNotes,
      List<String> otherPackages,
      Map<String, Long> otherEntries,
      Map<String, Long> otherUnfollowed) {
    return new Health(
        engine,
        jvm,
        intervalBytes,
        engineIntervalBytes,
        regionIntervalBytes,
        resourceIntervalBytes,
        estimatedBytes,
        jvmAllocatedBytes,
        liveTracking,
        liveBackedByCollection,
        biasAllowance,
        counters,
        otherNotes,
        otherPackages,
        otherEntries,
        otherUnfollowed,
        watch,
        survivalKnown,
        forgottenBuffers,
        outOfMemory);
  }

  @Override
  public String toString() {
    OptionalDouble coverage = coverage();
    return engine()
        + " engine on "
        + jvm()
        + ", interval "
        + intervalBytes()
        + " bytes, coverage "
        + (coverage.isPresent() ? Math.round(100 * coverage.getAsDouble()) + "%" : "unknown")
        + (liveBackedByCollection()
            ? ", live after a full collection"
            : ", live means not yet collected")
        + (inexact() ? ", inexact, " : ", ")
        + counters()
        + (notes().isEmpty() ? "" : ". " + String.join(" ", notes()));
  }
}
