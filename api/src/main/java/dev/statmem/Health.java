package dev.statmem;

import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.HealthData;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** How a profile was taken and how far to trust it. Filters don't change it. */
public final class Health {
  private final HealthData data;

  Health(HealthData data) {
    this.data = data;
  }

  /**
   * Returns whether the snapshot failed, as it can for want of memory. The profile is then empty,
   * and a note says so. A difference or a sum has failed if one of its parts has.
   */
  public boolean failed() {
    return data.count(Counter.FAILED_SNAPSHOTS) > 0;
  }

  /** Returns the engine that ran: never {@link Engine#AUTO}. */
  public Engine engine() {
    return data.engine();
  }

  /** Returns the JVM's version and collector. */
  public String jvm() {
    return data.jvm();
  }

  /** Returns the sampler's interval when the profile was taken. */
  public long intervalBytes() {
    return data.intervalBytes();
  }

  /** Returns the interval that the engine ran at, before thinning, when the profile was taken. */
  public long engineIntervalBytes() {
    return data.engineIntervalBytes();
  }

  /** Returns the regions that had their own interval. */
  public Map<String, Long> regionIntervalBytes() {
    return data.regionIntervalBytes();
  }

  /** Returns the resource kinds that had their own interval. */
  public Map<String, Long> resourceIntervalBytes() {
    return data.resourceIntervalBytes();
  }

  /**
   * Returns the estimated heap total over the JVM's own count for the same time, less pauses and
   * Statmem's own allocations. Near 1 is good. It is empty where the JVM gave no count.
   */
  public OptionalDouble coverage() {
    return data.jvmAllocatedBytes() > 0
        ? OptionalDouble.of(data.estimatedBytes() / data.jvmAllocatedBytes())
        : OptionalDouble.empty();
  }

  /** Returns whether samples were followed. If not, live figures are 0 and mean nothing. */
  public boolean liveTracking() {
    return data.liveTracking();
  }

  /** Returns whether a full collection stands behind the live figures. If not, garbage counts. */
  public boolean liveBackedByCollection() {
    return data.liveBackedByCollection();
  }

  /** Returns whether a sample taken at interval 0 was lost, so that counts are not exact. */
  public boolean inexact() {
    return data.count(Counter.LOST_EXACT_SAMPLES) > 0;
  }

  /** Returns the share by which heap intervals are widened for the JVM's own sampling bias. */
  public double biasAllowance() {
    return data.biasAllowance();
  }

  /** Returns the samples ever followed: always the sum of the live, dead and abandoned ones. */
  public long followedSamples() {
    return data.count(Counter.FOLLOWED_SAMPLES);
  }

  /** Returns the samples still followed. */
  public long liveSamples() {
    return data.count(Counter.LIVE_SAMPLES);
  }

  /** Returns the followed samples that were collected or released. */
  public long deadSamples() {
    return data.count(Counter.DEAD_SAMPLES);
  }

  /** Returns the samples given up at a cap. The others were reweighted to stand for them. */
  public long abandonedSamples() {
    return data.count(Counter.ABANDONED_SAMPLES);
  }

  /** Returns the samples that did not fit the queue. Their bytes are in a row of their own. */
  public long lostSamples() {
    return data.count(Counter.LOST_SAMPLES);
  }

  /** Returns how often a region was closed twice, out of order, on another thread, or never. */
  public long regionMisuses() {
    return data.count(Counter.REGION_MISUSES);
  }

  /** Returns how many of Statmem's own failures were contained. */
  public long failures() {
    return data.count(Counter.FAILURES);
  }

  /** Returns every counter that is not 0, by name, since the start. Releases may add names. */
  public Map<String, Long> counters() {
    return data.counters();
  }

  /** Returns sentences on whatever limits this profile, such as code that the engine can't see. */
  public List<String> notes() {
    return data.notes();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Health health && data.equals(health.data);
  }

  @Override
  public int hashCode() {
    return data.hashCode();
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
