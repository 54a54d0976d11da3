package dev.statmem.sampler.aggregate;

import dev.statmem.internal.model.HealthData;
import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.engine.EngineReport;
import dev.statmem.sampler.intake.RawStack;
import dev.statmem.sampler.jvm.AllocationCounters;
import dev.statmem.sampler.jvm.Jvm;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** Gathers a run's health, and the JVM's count of what was allocated while it sampled. */
public final class HealthMonitor {
  private final Pipeline pipeline;
  private final AllocationEngine engine;
  private final List<String> startNotes;

  // Guarded by this.
  private long countedBytes;
  private long resumedAtBytes;
  private boolean counting;
  private boolean countUnknown;

  public HealthMonitor(Pipeline pipeline, AllocationEngine engine, List<String> startNotes) {
    this.pipeline = pipeline;
    this.engine = engine;
    this.startNotes = new ArrayList<>(startNotes);
    if (!pipeline.options.onlyRegions().isEmpty()) {
      this.startNotes.add(
          "Only the regions "
              + new TreeSet<>(pipeline.options.onlyRegions())
              + " were sampled, so coverage is their share of all allocation.");
    }
    if (RawStack.isWalked()) {
      this.startNotes.add("This JVM records no stacks in exceptions, so a slower walk took them.");
    }
  }

  /** Starts or stops counting, as sampling resumes or pauses. */
  public synchronized void setCounting(boolean on) {
    if (on != counting) {
      long nowBytes = programBytes(engine.report());
      countedBytes += on ? 0 : nowBytes - resumedAtBytes;
      resumedAtBytes = nowBytes;
      counting = on;
    }
  }

  /** Returns the health as it is now, without the ledger's part. Any thread may call it. */
  public HealthData read(boolean liveBackedByCollection, List<String> moreNotes) {
    EngineReport report = engine.report();
    List<String> notes = new ArrayList<>(startNotes);
    notes.addAll(report.notes());
    notes.addAll(pipeline.collections.notes());
    notes.addAll(pipeline.counters.notes());
    notes.addAll(moreNotes);
    boolean tracking = pipeline.options.maxLiveSamples() > 0;
    return HealthData.builder(report.engine(), Jvm.description())
        .intervalBytes(pipeline.control.intervalBytes())
        .engineIntervalBytes(report.intervalBytes())
        .regionIntervalBytes(pipeline.regions.intervals())
        .resourceIntervalBytes(pipeline.resources.intervals())
        .estimatedBytes(pipeline.heap.recorded().bytes())
        .jvmAllocatedBytes(jvmAllocatedBytes(report))
        .liveTracking(tracking)
        .liveBackedByCollection(tracking && liveBackedByCollection)
        .biasAllowance(report.biasAllowance())
        .counters(pipeline.counters.plus(report.counters()))
        .notes(notes)
        .build();
  }

  private synchronized long jvmAllocatedBytes(EngineReport report) {
    long bytes = countedBytes + (counting ? programBytes(report) - resumedAtBytes : 0);
    return countUnknown ? 0 : Math.max(0, bytes);
  }

  private long programBytes(EngineReport report) {
    long bytes = AllocationCounters.programBytes();
    countUnknown |= bytes < 0;
    return bytes - report.ownBytes() - pipeline.heap.ownBytes();
  }
}
