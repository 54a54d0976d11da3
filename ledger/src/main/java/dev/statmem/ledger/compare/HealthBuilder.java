package dev.statmem.ledger.compare;

import dev.statmem.Engine;
import dev.statmem.Health;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.ForgottenBuffers;
import dev.statmem.internal.model.OutOfMemory;
import dev.statmem.internal.model.WatchState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link Health} in the making. It belongs to one thread. */
public final class HealthBuilder {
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
  private Map<String, Long> unfollowedBytes = Map.of();
  private WatchState watch = WatchState.OFF;
  private boolean survivalKnown = true;
  private @Nullable ForgottenBuffers forgottenBuffers;
  private @Nullable OutOfMemory outOfMemory;

  /** Begins a health with live tracking on, and everything else zero or empty. */
  public HealthBuilder(Engine engine, String jvm) {
    this.engine = engine;
    this.jvm = jvm;
  }

  public static HealthBuilder from(Health health) {
    return new HealthBuilder(health.engine(), health.jvm())
        .intervalBytes(health.intervalBytes())
        .engineIntervalBytes(health.engineIntervalBytes())
        .regionIntervalBytes(health.regionIntervalBytes())
        .resourceIntervalBytes(health.resourceIntervalBytes())
        .estimatedBytes(health.estimatedBytes())
        .jvmAllocatedBytes(health.jvmAllocatedBytes())
        .liveTracking(health.liveTracking())
        .liveBackedByCollection(health.liveBackedByCollection())
        .biasAllowance(health.biasAllowance())
        .counters(health.counters())
        .notes(health.notes())
        .ownPackages(health.ownPackages())
        .regionEntries(health.regionEntries())
        .unfollowedBytes(health.unfollowedBytes())
        .watch(health.watch())
        .survivalKnown(health.survivalKnown())
        .forgottenBuffers(health.forgottenBuffers())
        .outOfMemory(health.outOfMemory());
  }

  public HealthBuilder intervalBytes(long value) {
    intervalBytes = value;
    return this;
  }

  public HealthBuilder engineIntervalBytes(long value) {
    engineIntervalBytes = value;
    return this;
  }

  public HealthBuilder regionIntervalBytes(Map<String, Long> value) {
    regionIntervalBytes = value;
    return this;
  }

  public HealthBuilder resourceIntervalBytes(Map<String, Long> value) {
    resourceIntervalBytes = value;
    return this;
  }

  public HealthBuilder estimatedBytes(double value) {
    estimatedBytes = value;
    return this;
  }

  public HealthBuilder jvmAllocatedBytes(long value) {
    jvmAllocatedBytes = value;
    return this;
  }

  public HealthBuilder liveTracking(boolean value) {
    liveTracking = value;
    return this;
  }

  public HealthBuilder liveBackedByCollection(boolean value) {
    liveBackedByCollection = value;
    return this;
  }

  public HealthBuilder biasAllowance(double value) {
    biasAllowance = value;
    return this;
  }

  public HealthBuilder counters(Map<String, Long> value) {
    counters = new HashMap<>(value);
    return this;
  }

  public HealthBuilder notes(List<String> value) {
    notes = value;
    return this;
  }

  public HealthBuilder ownPackages(List<String> value) {
    ownPackages = value;
    return this;
  }

  public HealthBuilder regionEntries(Map<String, Long> value) {
    regionEntries = value;
    return this;
  }

  public HealthBuilder unfollowedBytes(Map<String, Long> value) {
    unfollowedBytes = value;
    return this;
  }

  public HealthBuilder watch(WatchState value) {
    watch = value;
    return this;
  }

  public HealthBuilder survivalKnown(boolean value) {
    survivalKnown = value;
    return this;
  }

  public HealthBuilder forgottenBuffers(@Nullable ForgottenBuffers value) {
    forgottenBuffers = value;
    return this;
  }

  public HealthBuilder outOfMemory(@Nullable OutOfMemory value) {
    outOfMemory = value;
    return this;
  }

  public HealthBuilder count(Counter counter, long value) {
    counters.put(counter.key(), value);
    return this;
  }

  public Health build() {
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
        notes,
        ownPackages,
        regionEntries,
        unfollowedBytes,
        watch,
        survivalKnown,
        forgottenBuffers,
        outOfMemory);
  }
}
