package dev.statmem.sampler.aggregate;

import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.intake.HeapIntake;
import dev.statmem.sampler.jvm.AllocationCounters;
import dev.statmem.sampler.jvm.Jvm;

/** The JVM's own count of what the program allocated while it was sampled. */
public final class Coverage {
  /** The bytes of earlier spells of sampling, and where the running one began. */
  private record Spells(long endedBytes, boolean running, long fromBytes) {}

  private final AllocationEngine engine;
  private final HeapIntake heap;

  // Replaced by whoever pauses or resumes, whose calls don't overlap; read by anyone.
  private volatile Spells spells = new Spells(0, false, 0);
  private volatile boolean unknown;
  private volatile long heapBytesAtResume;

  public Coverage(AllocationEngine engine, HeapIntake heap) {
    this.engine = engine;
    this.heap = heap;
  }

  /** Starts or stops counting, as sampling resumes or pauses. */
  public void setCounting(boolean on) {
    Spells before = spells;
    if (on != before.running) {
      heapBytesAtResume = Jvm.heapBytesInUse();
      long nowBytes = programBytes();
      spells = new Spells(before.endedBytes + (on ? 0 : nowBytes - before.fromBytes), on, nowBytes);
    }
  }

  /** Returns how much of the heap may have been allocated while nothing was sampled. */
  double mostUnsampledBytes() {
    return spells.running ? (double) heapBytesAtResume : Double.POSITIVE_INFINITY;
  }

  double estimatedBytes() {
    return heap.recorded().bytes();
  }

  /** Returns the count, or 0 if it is unknown. */
  long jvmBytes() {
    Spells now = spells;
    long bytes = now.endedBytes + (now.running ? programBytes() - now.fromBytes : 0);
    return unknown ? 0 : Math.max(0, bytes);
  }

  private long programBytes() {
    long bytes = AllocationCounters.programBytes();
    if (bytes < 0) {
      unknown = true;
    }
    return bytes - engine.report().ownBytes() - heap.ownBytes();
  }
}
