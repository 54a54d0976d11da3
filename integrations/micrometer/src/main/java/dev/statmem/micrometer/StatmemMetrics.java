package dev.statmem.micrometer;

import dev.statmem.Sampler;
import dev.statmem.internal.spi.Metric;
import dev.statmem.internal.spi.Metrics;
import dev.statmem.internal.spi.Release;
import dev.statmem.internal.spi.SamplerServices;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;

/**
 * Binds a sampler's figures as meters, with the names that its own {@code /metrics} has.
 *
 * <p>A thread adds the meters of new regions and resource kinds once a second, until this is
 * closed.
 */
public final class StatmemMetrics implements MeterBinder, AutoCloseable {
  private static final long POLL_NANOS = 1_000_000_000;

  /** The meters of one scrape are read within this, and share one reading. */
  private static final long FRESH_NANOS = 100_000_000;

  private record Series(MeterRegistry registry, Metric metric, String labelValue) {}

  private record Reading(Metrics metrics, long nanos) {}

  private final SamplerServices sampler;
  private final Thread poller;
  private volatile Reading latest;
  private volatile boolean closed;

  // Guarded by this.
  private final List<MeterRegistry> registries = new ArrayList<>();
  private final Map<Series, Meter> meters = new HashMap<>();

  /**
   * Takes the sampler to read.
   *
   * @throws NullPointerException if it is null
   * @throws IllegalArgumentException if it is not from {@code Statmem.start} or {@code current}
   */
  public StatmemMetrics(Sampler sampler) {
    Release.require("statmem-micrometer", Release.VERSION);
    SamplerServices services = SamplerServices.of(sampler);
    this.sampler = services;
    this.latest = new Reading(services.metrics(false), System.nanoTime() - FRESH_NANOS);
    this.poller = services.newUnsampledThread("statmem-metrics", this::poll);
  }

  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    if (registries.isEmpty() && !closed) {
      poller.start();
    }
    registries.add(registry);
    register(sampler.metrics(false));
  }

  private void poll() {
    while (!closed) {
      // Someone may interrupt every thread, and then parking would spin.
      Thread.interrupted();
      LockSupport.parkNanos(POLL_NANOS);
      try {
        register(sampler.metrics(false));
      } catch (RuntimeException | OutOfMemoryError e) {
        // A registry's filter may refuse a meter. The next round tries again.
      }
    }
  }

  private synchronized void register(Metrics metrics) {
    for (MeterRegistry registry : closed ? List.<MeterRegistry>of() : registries) {
      for (Metric metric : Metric.values()) {
        for (String labelValue : metric.of(metrics).keySet()) {
          meters.computeIfAbsent(new Series(registry, metric, labelValue), this::meter);
        }
      }
    }
  }

  private Meter meter(Series series) {
    Metric metric = series.metric;
    Tags tags = metric.label == null ? Tags.empty() : Tags.of(metric.label, series.labelValue);
    ToDoubleFunction<StatmemMetrics> value =
        binder -> metric.of(binder.scraped()).getOrDefault(series.labelValue, 0.0);
    return metric.counts
        ? FunctionCounter.builder(metric.dottedName(), this, value)
            .baseUnit(metric.unit)
            .description(metric.help)
            .tags(tags)
            .register(series.registry)
        : Gauge.builder(metric.dottedName(), this, value)
            .baseUnit(metric.unit)
            .description(metric.help)
            .tags(tags)
            .register(series.registry);
  }

  private Metrics scraped() {
    Reading reading = latest;
    if (System.nanoTime() - reading.nanos >= FRESH_NANOS) {
      reading = new Reading(sampler.metrics(/* judges= */ true), System.nanoTime());
      latest = reading;
    }
    return reading.metrics;
  }

  /** Removes the meters and ends the thread. The sampler goes on. */
  @Override
  public synchronized void close() {
    closed = true;
    LockSupport.unpark(poller);
    meters.forEach((series, meter) -> series.registry.remove(meter));
    meters.clear();
  }
}
