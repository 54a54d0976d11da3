package dev.statmem.sampler.aggregate;

import dev.statmem.SampleListener;
import dev.statmem.internal.model.HealthData;
import dev.statmem.internal.model.MeasurementData;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.SampleData;
import dev.statmem.internal.model.UsageData;
import dev.statmem.internal.spi.Model;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.log.EventLog;
import dev.statmem.sampler.host.gc.CollectionWatch.Collections;
import dev.statmem.sampler.host.listen.Mailbox;
import dev.statmem.sampler.host.listen.Ticket;
import dev.statmem.sampler.intake.Capture;
import dev.statmem.sampler.intake.Channel;
import dev.statmem.sampler.intake.Origin;
import dev.statmem.sampler.jvm.Jvm;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Everything that the aggregator knows. Only its thread may call these methods. */
public final class Tables {
  private final Pipeline pipeline;
  private final HealthMonitor monitor;
  private final RunClock clock;
  private final Ledger ledger;
  private final @Nullable EventLog log;
  private final SiteTable sites;
  private final LiveTable live;
  private long sweptEpoch;
  private boolean backedByCollection;

  Tables(
      Pipeline pipeline,
      HealthMonitor monitor,
      RunClock clock,
      Ledger ledger,
      @Nullable EventLog log) {
    this.pipeline = pipeline;
    this.monitor = monitor;
    this.clock = clock;
    this.ledger = ledger;
    this.log = log;
    this.sites =
        new SiteTable(ledger, pipeline.siteCache, pipeline.counters, pipeline.options.maxSites());
    this.live =
        new LiveTable(
            ledger,
            pipeline.options.maxLiveSamples(),
            PinLimit.ofThisJvm(),
            PinLimit::limitBytes,
            new SplittableRandom());
  }

  /** Takes in all that was queued, released or lost before this call. */
  void drain() {
    // Under G1 a pin can only cost a full collection, and measure() is about to run one anyway.
    live.setPinsExactSamples(pipeline.measuring.get() > 0 && !Jvm.hasGenerationalZgc());
    pipeline.queue.drain(this::admit);
    pipeline.releases.drain(live::release);
    sites.countLost(pipeline.heap.channel());
    for (Channel channel : pipeline.resources.channels()) {
      sites.countLost(channel);
    }
  }

  private void admit(Capture capture, @Nullable Origin origin) {
    int siteId;
    try {
      siteId = sites.siteOf(capture, origin);
    } catch (Throwable failure) {
      pipeline.counters.contain(failure);
      pipeline.recorder.lose(capture);
      return;
    }
    backedByCollection = false;
    live.add(
        capture,
        siteId,
        origin == null || pipeline.listeners.isEmpty() ? null : announce(capture, origin, siteId));
  }

  private @Nullable Ticket<?> announce(Capture capture, Origin origin, int siteId) {
    SampleData sample =
        new SampleData(
            ledger.site(siteId),
            capture.sizeBytes(),
            capture.chance(),
            threadId(origin.thread()),
            Objects.requireNonNullElse(origin.threadName(), ""),
            clock.epochNanos(origin.nanoTime()));
    return pipeline.listeners.birth(Model.get().sample(sample));
  }

  private long threadId(Thread thread) {
    try {
      return thread.getId();
    } catch (RuntimeException overridden) {
      pipeline.counters.contain(overridden);
      return 0;
    }
  }

  /**
   * Counts the deaths and survivals of any collections since the last call.
   *
   * @param forced whether the caller has just collected the whole heap
   * @param label a mark's label, which gets a point even if nothing was collected
   */
  public void catchUp(boolean forced, @Nullable String label) {
    Collections collections = pipeline.collections.poll();
    // Read before the sweep looks at any sample, or one that died could be taken for a survivor.
    long collectedBefore = pipeline.epochs.collectedBefore();
    drain();
    boolean showsLiveness = forced || (collections != null && collections.showsLiveness());
    boolean newPoint = collections != null || forced || label != null;
    if (newPoint || collectedBefore != sweptEpoch) {
      live.sweep(collectedBefore, showsLiveness);
      sweptEpoch = collectedBefore;
    }
    if (newPoint) {
      pipeline.epochs.renew();
      ledger.collected(
          clock.timeNanos(), collections == null ? 0 : collections.count(), showsLiveness, label);
      backedByCollection = forced;
    }
  }

  void tickLog() {
    if (log != null) {
      log.tick(clock.timeNanos(), this::health);
    }
  }

  UsageData heapTotals() {
    return ledger.heapTotals();
  }

  public ProfileData snapshot() {
    return ledger.snapshot(clock.timeNanos(), health());
  }

  public HolderTargets holderTargets() {
    return new HolderTargets(snapshot(), live.samples());
  }

  /** Lists a measured task in later snapshots, and returns the entry. */
  public MeasurementData measured(String name, UsageData usage, double resolutionBytes) {
    MeasurementData measurement =
        new MeasurementData(name, clock.timeNanos(), usage, resolutionBytes);
    ledger.measured(measurement);
    return measurement;
  }

  public <T> @Nullable Mailbox<T> subscribe(SampleListener<T> listener) {
    pipeline.recorder.setListening(true);
    return pipeline.listeners.add(listener);
  }

  public Mailbox<?> unsubscribe(Mailbox<?> mailbox) {
    try {
      live.withdraw(mailbox);
    } finally {
      pipeline.listeners.remove(mailbox);
      pipeline.recorder.setListening(!pipeline.listeners.isEmpty());
    }
    return mailbox;
  }

  /** Ends the log and the subscriptions, and returns the last profile. */
  ProfileData finish() {
    for (Mailbox<?> mailbox : pipeline.listeners.mailboxes()) {
      unsubscribe(mailbox);
    }
    live.samples().forEach(sample -> sample.capture.unfollow());
    long timeNanos = clock.timeNanos();
    HealthData health = health();
    if (log != null) {
      log.close(timeNanos, health);
    }
    return ledger.snapshot(timeNanos, health);
  }

  private HealthData health() {
    List<String> notes = new ArrayList<>(log == null ? List.of() : log.notes());
    if (live.overstatesLargeObjects()) {
      notes.add(
          "Until a collection covers the whole heap, live figures include large objects that young collections have freed.");
    }
    return monitor.read(backedByCollection, notes);
  }
}
