package dev.statmem.internal.model;

import dev.statmem.Engine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The raw form of {@code Health}. Make one with {@link #builder}.
 *
 * @param estimatedBytes the unfiltered heap total
 * @param jvmAllocatedBytes the JVM's count for the same time, or 0 if it is unknown
 * @param counters by {@link Counter#key()}, without those that are 0
 * @param regionEntries how often each region was entered while it was sampled, without those at 0
 * @param ownPackages the user's own code, or none if it is to be guessed
 * @param survivalKnown false where young collections don't tell which samples they would free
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
    List<String> notes,
    List<String> ownPackages,
    Map<String, Long> regionEntries,
    WatchState watch,
    boolean survivalKnown) {

  public HealthData {
    regionIntervalBytes = Collections.unmodifiableMap(new TreeMap<>(regionIntervalBytes));
    resourceIntervalBytes = Collections.unmodifiableMap(new TreeMap<>(resourceIntervalBytes));
    counters = withoutZeros(counters);
    regionEntries = withoutZeros(regionEntries);
    notes = List.copyOf(notes);
    ownPackages = List.copyOf(ownPackages);
  }

  private static Map<String, Long> withoutZeros(Map<String, Long> counts) {
    Map<String, Long> counted = new TreeMap<>(counts);
    counted.values().removeAll(Collections.singleton(0L));
    return Collections.unmodifiableMap(counted);
  }

  /** Begins a health with live tracking on, and everything else zero or empty. */
  public static Builder builder(Engine engine, String jvm) {
    return new Builder(engine, jvm);
  }

  public Builder toBuilder() {
    return builder(engine, jvm)
        .intervalBytes(intervalBytes)
        .engineIntervalBytes(engineIntervalBytes)
        .regionIntervalBytes(regionIntervalBytes)
        .resourceIntervalBytes(resourceIntervalBytes)
        .estimatedBytes(estimatedBytes)
        .jvmAllocatedBytes(jvmAllocatedBytes)
        .liveTracking(liveTracking)
        .liveBackedByCollection(liveBackedByCollection)
        .biasAllowance(biasAllowance)
        .counters(counters)
        .notes(notes)
        .ownPackages(ownPackages)
        .regionEntries(regionEntries)
        .watch(watch)
        .survivalKnown(survivalKnown);
  }

  public long count(Counter counter) {
    return counters.getOrDefault(counter.key(), 0L);
  }

  public HealthData withNote(String note) {
    return withNotes(List.of(note));
  }

  public HealthData withNotes(List<String> more) {
    List<String> all = new ArrayList<>(notes);
    all.addAll(more);
    return toBuilder().notes(all).build();
  }

  /** A health in the making. It belongs to one thread. */
  public static final class Builder {
    private final Engine engine;
    private final String jvm;
    private long intervalBytes;
    private long engineIntervalBytes;
    private Map<String, Long> regionIntervalBytes = Map.of();
    private Map<String, Long> resourceIntervalBytes = Map.of();
    private double estimatedBytes;
    private long jvmAllocatedBytes;
    private boolean liveTracking = true;
    private boolean liveBackedByCollection;
    private double biasAllowance;
    private Map<String, Long> counters = new HashMap<>();
    private List<String> notes = List.of();
    private List<String> ownPackages = List.of();
    private Map<String, Long> regionEntries = Map.of();
    private WatchState watch = WatchState.OFF;
    private boolean survivalKnown = true;

    private Builder(Engine engine, String jvm) {
      this.engine = engine;
      this.jvm = jvm;
    }

    public Builder intervalBytes(long value) {
      intervalBytes = value;
      return this;
    }

    public Builder engineIntervalBytes(long value) {
      engineIntervalBytes = value;
      return this;
    }

    public Builder regionIntervalBytes(Map<String, Long> value) {
      regionIntervalBytes = value;
      return this;
    }

    public Builder resourceIntervalBytes(Map<String, Long> value) {
      resourceIntervalBytes = value;
      return this;
    }

    public Builder estimatedBytes(double value) {
      estimatedBytes = value;
      return this;
    }

    public Builder jvmAllocatedBytes(long value) {
      jvmAllocatedBytes = value;
      return this;
    }

    public Builder liveTracking(boolean value) {
      liveTracking = value;
      return this;
    }

    public Builder liveBackedByCollection(boolean value) {
      liveBackedByCollection = value;
      return this;
    }

    public Builder biasAllowance(double value) {
      biasAllowance = value;
      return this;
    }

    public Builder counters(Map<String, Long> value) {
      counters = new HashMap<>(value);
      return this;
    }

    public Builder notes(List<String> value) {
      notes = value;
      return this;
    }

    public Builder ownPackages(List<String> value) {
      ownPackages = value;
      return this;
    }

    public Builder regionEntries(Map<String, Long> value) {
      regionEntries = value;
      return this;
    }

    public Builder watch(WatchState value) {
      watch = value;
      return this;
    }

    public Builder survivalKnown(boolean value) {
      survivalKnown = value;
      return this;
    }

    public Builder count(Counter counter, long value) {
      counters.put(counter.key(), value);
      return this;
    }

    public HealthData build() {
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
          notes,
          ownPackages,
          regionEntries,
          watch,
          survivalKnown);
    }
  }
}
