package dev.statmem.sampler.aggregate;

import dev.statmem.Health;
import dev.statmem.internal.model.WatchState;
import dev.statmem.ledger.compare.HealthBuilder;
import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.engine.EngineReport;
import dev.statmem.sampler.host.gc.FullCollections;
import dev.statmem.sampler.intake.Recognizer;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.region.Regions;
import dev.statmem.sampler.intake.resource.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Gathers the part of a run's health that needs no table. It takes no lock. */
public final class HealthMonitor {
  private final Health atStart;
  private final AllocationEngine engine;
  private final Recognizer recognizer;
  private final Coverage coverage;
  private final IntervalControl control;
  private final Regions regions;
  private final Unfollowed unfollowed;
  private final Resources resources;
  private final FullCollections collections;
  private final Counters counters;
  private volatile WatchState watch = WatchState.OFF;

  /**
   * @param atStart what never changes, and the notes of the start
   */
  public HealthMonitor(
      Health atStart,
      AllocationEngine engine,
      Recognizer recognizer,
      Coverage coverage,
      IntervalControl control,
      Regions regions,
      Unfollowed unfollowed,
      Resources resources,
      FullCollections collections,
      Counters counters) {
    this.atStart = atStart;
    this.engine = engine;
    this.recognizer = recognizer;
    this.coverage = coverage;
    this.control = control;
    this.regions = regions;
    this.unfollowed = unfollowed;
    this.resources = resources;
    this.collections = collections;
    this.counters = counters;
  }

  /** Any thread may call it. */
  public void setWatch(WatchState state) {
    watch = state;
  }

  double mostUnsampledBytes() {
    return coverage.mostUnsampledBytes();
  }

  Map<String, Long> regionEntries() {
    return regions.entries();
  }

  /** Any thread may call it. */
  public Health read() {
    EngineReport report = engine.report();
    List<String> notes = new ArrayList<>(atStart.notes());
    notes.addAll(report.notes());
    notes.addAll(recognizer.notes());
    notes.addAll(unfollowed.notes());
    notes.addAll(collections.notes());
    notes.addAll(counters.firstFailures().notes());
    return HealthBuilder.from(atStart)
        .intervalBytes(control.intervalBytes())
        .engineIntervalBytes(report.intervalBytes())
        .regionIntervalBytes(regions.intervals())
        .regionEntries(regions.entries())
        .unfollowedBytes(unfollowed.bytes())
        .resourceIntervalBytes(resources.intervals())
        .estimatedBytes(coverage.estimatedBytes())
        .jvmAllocatedBytes(coverage.jvmBytes())
        .biasAllowance(report.biasAllowance())
        .counters(counters.plus(report.counters()))
        .watch(watch)
        .notes(notes)
        .build();
  }
}
