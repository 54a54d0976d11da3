package dev.statmem.sampler.host.jmx;

import dev.statmem.Health;
import dev.statmem.Sampler;
import dev.statmem.SamplerMXBean;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Answers JMX clients from the sampler's public methods. */
final class SamplerBean implements SamplerMXBean {
  private static final long HEALTH_REUSE_NANOS = 500_000_000;

  private final Sampler sampler;
  private final BooleanSupplier sampling;

  // Guarded by this. A console reads all attributes at once, and one snapshot serves them.
  private @Nullable Health health;
  private long healthNanoTime;

  SamplerBean(Sampler sampler, BooleanSupplier sampling) {
    this.sampler = sampler;
    this.sampling = sampling;
  }

  private synchronized Health health() {
    if (health == null || System.nanoTime() - healthNanoTime > HEALTH_REUSE_NANOS) {
      health = sampler.snapshot().health();
      healthNanoTime = System.nanoTime();
    }
    return health;
  }

  @Override
  public long getIntervalBytes() {
    return sampler.intervalBytes();
  }

  @Override
  public void setIntervalBytes(long meanBytes) {
    sampler.setIntervalBytes(meanBytes);
  }

  @Override
  public boolean isPaused() {
    return !sampling.getAsBoolean();
  }

  @Override
  public void pause() {
    sampler.pause();
  }

  @Override
  public void resume() {
    sampler.resume();
  }

  @Override
  public long getAllocatedBytes() {
    return Math.round(sampler.totals().allocatedBytes().value());
  }

  @Override
  public long getAllocatedBytesStandardError() {
    return Math.round(sampler.totals().allocatedBytes().standardError());
  }

  @Override
  public long getAllocatedObjects() {
    return Math.round(sampler.totals().allocatedObjects().value());
  }

  @Override
  public long getLiveBytes() {
    return Math.round(sampler.totals().liveBytes().value());
  }

  @Override
  public long getLiveBytesStandardError() {
    return Math.round(sampler.totals().liveBytes().standardError());
  }

  @Override
  public long getLiveObjects() {
    return Math.round(sampler.totals().liveObjects().value());
  }

  @Override
  public long getSampleCount() {
    return sampler.totals().allocatedBytes().sampleCount();
  }

  @Override
  public String getEngine() {
    return health().engine().name();
  }

  @Override
  public double getCoverage() {
    return health().coverage().orElse(Double.NaN);
  }

  @Override
  public Map<String, Long> getCounters() {
    return health().counters();
  }

  @Override
  public List<String> getNotes() {
    return health().notes();
  }
}
