package dev.statmem.jcstress;

import dev.statmem.Engine;
import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.engine.EngineReport;
import java.util.List;
import java.util.Map;

/** An engine that only remembers its interval. */
public final class StubEngine implements AllocationEngine {
  public static final long COARSE_BYTES = 1024;

  private volatile long intervalBytes = COARSE_BYTES;

  public long intervalBytes() {
    return intervalBytes;
  }

  @Override
  public boolean sharesGaps(boolean virtualThread) {
    return true;
  }

  @Override
  public void setIntervalBytes(long meanBytes) {
    intervalBytes = meanBytes;
  }

  @Override
  public void primeCurrentThread() {}

  @Override
  public void setEnabled(boolean enabled) {}

  @Override
  public EngineReport report() {
    return new EngineReport(Engine.JVMTI, intervalBytes, 0, 0, Map.of(), List.of());
  }

  @Override
  public void close() {}
}
