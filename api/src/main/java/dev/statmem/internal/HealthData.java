package dev.statmem.internal;

import dev.statmem.Engine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The raw form of {@code Health}.
 *
 * @param estimatedBytes the unfiltered heap total
 * @param jvmAllocatedBytes the JVM's count for the same time, or 0 if it is unknown
 * @param counters by {@link Counter#key()}, without those that are 0
 */
public record HealthData(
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
    List<String> notes) {

  public HealthData {
    regionIntervalBytes = Collections.unmodifiableMap(new TreeMap<>(regionIntervalBytes));
    resourceIntervalBytes = Collections.unmodifiableMap(new TreeMap<>(resourceIntervalBytes));
    Map<String, Long> counted = new TreeMap<>(counters);
    counted.values().removeAll(Collections.singleton(0L));
    counters = Collections.unmodifiableMap(counted);
    notes = List.copyOf(notes);
  }

  public long count(Counter counter) {
    return counters.getOrDefault(counter.key(), 0L);
  }

  /** Returns a copy with other totals, for a difference, a sum or a replay. */
  public HealthData withTotals(
      double estimatedBytes,
      long jvmAllocatedBytes,
      boolean liveBackedByCollection,
      Map<String, Long> counters) {
    return new HealthData(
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
        notes);
  }

  public HealthData withNote(String note) {
    List<String> more = new ArrayList<>(notes);
    more.add(note);
    return new HealthData(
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
        more);
  }
}
