package dev.statmem.sampler;

import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Resource;
import dev.statmem.SampleListener;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Subscription;
import dev.statmem.Task;
import dev.statmem.Usage;
import dev.statmem.internal.spi.Backend;
import dev.statmem.internal.spi.Backends;
import dev.statmem.internal.spi.Checks;
import dev.statmem.internal.spi.Idle;
import dev.statmem.internal.spi.UnsampledThreads;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.aggregate.HealthMonitor;
import dev.statmem.sampler.aggregate.Pipeline;
import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.host.jmx.Registration;
import dev.statmem.sampler.host.listen.Listeners;
import dev.statmem.sampler.host.listen.Mailbox;
import dev.statmem.sampler.intake.Rehearsal;
import dev.statmem.sampler.intake.StackHasher;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.region.Muted;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import javax.management.JMException;
import org.jspecify.annotations.Nullable;

/**
 * One run, from start to close.
 *
 * <p>Each method mutes the calling thread first, so that what it allocates, a lambda included,
 * stays out of the profile.
 */
final class RunningSampler implements Sampler, Backend, UnsampledThreads {
  private final Pipeline pipeline;
  private final AllocationEngine engine;
  private final HealthMonitor monitor;
  private final Aggregator aggregator;
  private final Snapshots snapshots;
  private final Registration registration;
  private final Optional<Sampler> self = Optional.of(this);

  /** Guards {@link #closed}, and orders pausing, resuming and closing. */
  private final Object lifecycle = new Object();

  private boolean closed;

  private RunningSampler(Pipeline pipeline, AllocationEngine engine, List<String> notes) {
    this.pipeline = pipeline;
    this.engine = engine;
    this.monitor = new HealthMonitor(pipeline, engine, notes);
    this.aggregator = new Aggregator(pipeline, monitor, this::register);
    this.snapshots = new Snapshots(pipeline, aggregator, engine);
    this.registration = new Registration(this, pipeline.control::isSampling);
  }

  static Backend start(SamplerOptions options) {
    StackHasher hasher = StackHasher.create();
    Pipeline pipeline = new Pipeline(options, hasher);
    List<String> notes = new ArrayList<>();
    AllocationEngine engine = Engines.start(options, pipeline.heap, notes);
    RunningSampler sampler = null;
    try {
      // After the engine's start, because weaving undoes the linking of the JDK's classes.
      Rehearsal.run(hasher);
      pipeline.control.attach(engine);
      sampler = new RunningSampler(pipeline, engine, notes);
      sampler.aggregator.start();
      sampler.register();
      sampler.resume();
      return sampler;
    } catch (RuntimeException | Error failure) {
      if (sampler != null) {
        sampler.close();
      } else {
        engine.close();
      }
      throw failure;
    }
  }

  private void register() {
    try {
      registration.poll();
    } catch (JMException | SecurityException failure) {
      pipeline.counters.contain(failure);
    }
  }

  @Override
  public Optional<Sampler> sampler() {
    return self;
  }

  @Override
  public Thread newUnsampledThread(String name, Runnable work) {
    return OwnThread.create(name, work);
  }

  @Override
  public Region region(String name) {
    return pipeline.regions.enter(name);
  }

  @Override
  public RegionContext capture() {
    return pipeline.regions.current();
  }

  @Override
  public Resource track(Object owner, String kind, long sizeBytes) {
    return take(owner, kind, sizeBytes);
  }

  @Override
  public Resource acquire(String kind, long sizeBytes) {
    return take(null, kind, sizeBytes);
  }

  private Resource take(@Nullable Object owner, String kind, long sizeBytes) {
    try {
      return pipeline.resources.take(owner, kind, sizeBytes);
    } catch (Throwable failure) {
      pipeline.counters.contain(failure);
      return Idle.INSTANCE;
    }
  }

  @Override
  public void mark(String label) {
    try (Muted unused = mute()) {
      snapshots.mark(Checks.shorten(label));
    } catch (Throwable failure) {
      pipeline.counters.contain(failure);
    }
  }

  @Override
  public long intervalBytes() {
    return pipeline.control.intervalBytes();
  }

  @Override
  public void setIntervalBytes(long meanBytes) {
    try (Muted unused = mute()) {
      pipeline.control.setIntervalBytes(Checks.interval(meanBytes));
    }
  }

  @Override
  public void setRegionIntervalBytes(String region, long meanBytes) {
    try (Muted unused = mute()) {
      pipeline.regions.setInterval(Checks.shortName(region, "region name"), ownInterval(meanBytes));
    }
  }

  @Override
  public void clearRegionInterval(String region) {
    try (Muted unused = mute()) {
      pipeline.regions.setInterval(Checks.shortName(region, "region name"), IntervalControl.NONE);
    }
  }

  @Override
  public void setResourceIntervalBytes(String kind, long meanBytes) {
    try (Muted unused = mute()) {
      pipeline.resources.setInterval(
          Checks.shortName(kind, "resource kind"), ownInterval(meanBytes));
    }
  }

  @Override
  public void clearResourceInterval(String kind) {
    try (Muted unused = mute()) {
      pipeline.resources.setInterval(Checks.shortName(kind, "resource kind"), IntervalControl.NONE);
    }
  }

  private static long ownInterval(long meanBytes) {
    return Math.min(Checks.interval(meanBytes), IntervalControl.NONE - 1);
  }

  @Override
  public void pause() {
    setSampling(false);
  }

  @Override
  public void resume() {
    setSampling(true);
  }

  private void setSampling(boolean on) {
    try (Muted unused = mute()) {
      synchronized (lifecycle) {
        if (!closed) {
          pipeline.control.setSampling(on);
          monitor.setCounting(on);
        }
      }
    }
  }

  @Override
  public Usage totals() {
    try (Muted unused = mute()) {
      return snapshots.totals();
    }
  }

  @Override
  public Profile snapshot() {
    try (Muted unused = mute()) {
      return snapshots.now();
    }
  }

  @Override
  public Profile snapshotAfterGc() {
    try (Muted unused = mute()) {
      return snapshots.afterGc();
    }
  }

  @Override
  public Profile snapshotWithHolders() {
    try (Muted unused = mute()) {
      return snapshots.withHolders();
    }
  }

  @Override
  public <E extends Exception> Profile measure(String name, Task<E> task) throws E {
    String regionName;
    Profile before;
    try (Muted unused = mute()) {
      regionName = Checks.shortName(name, "task name");
      Objects.requireNonNull(task, "task is null; pass the work to measure");
      before = snapshots.afterGc();
      pipeline.control.prime();
    }
    pipeline.measuring.incrementAndGet();
    try {
      boolean named;
      try (Region unused = region(regionName)) {
        named = pipeline.regions.current().names().contains(regionName);
        task.run();
      }
      try (Muted unused = mute()) {
        return snapshots.measured(regionName, before, named);
      }
    } finally {
      pipeline.measuring.decrementAndGet();
    }
  }

  @Override
  public <T> Subscription subscribe(SampleListener<T> listener) {
    try (Muted unused = mute()) {
      Objects.requireNonNull(listener, "listener is null; pass a SampleListener");
      Mailbox<T> mailbox = aggregator.call(tables -> tables.subscribe(listener));
      if (mailbox == null) {
        throw new IllegalStateException(
            "Can't subscribe: the sampler is closed, or has "
                + Listeners.MAX_LISTENERS
                + " listeners. Start one, or close a subscription.");
      }
      return new ListenerSubscription(mailbox, aggregator, pipeline.cells);
    }
  }

  @Override
  public void close() {
    List<Mailbox<?>> mailboxes;
    try (Muted unused = mute()) {
      synchronized (lifecycle) {
        mailboxes = pipeline.listeners.mailboxes();
        if (!closed) {
          stop();
        }
      }
    }
    // Outside every lock, since a listener's last calls may use the sampler.
    Backends.stopped(this);
    Mailbox.awaitEnd(mailboxes);
  }

  private void stop() {
    List<AutoCloseable> steps =
        List.of(
            this::pause,
            () -> pipeline.control.attach(null),
            engine::close,
            registration::close,
            aggregator::stop,
            pipeline.cells::clear);
    for (AutoCloseable step : steps) {
      try {
        step.close();
      } catch (Throwable failure) {
        pipeline.counters.contain(failure);
      }
    }
    closed = true;
  }

  private Muted mute() {
    return pipeline.cells.mute();
  }
}
