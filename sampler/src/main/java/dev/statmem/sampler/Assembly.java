package dev.statmem.sampler;

import dev.statmem.Health;
import dev.statmem.SamplerOptions;
import dev.statmem.internal.spi.Backend;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteTable;
import dev.statmem.ledger.compare.HealthBuilder;
import dev.statmem.ledger.log.EventLog;
import dev.statmem.sampler.aggregate.Admission;
import dev.statmem.sampler.aggregate.Aggregator;
import dev.statmem.sampler.aggregate.Aging;
import dev.statmem.sampler.aggregate.Coverage;
import dev.statmem.sampler.aggregate.ErrorWatch;
import dev.statmem.sampler.aggregate.HealthMonitor;
import dev.statmem.sampler.aggregate.HeapRoom;
import dev.statmem.sampler.aggregate.HeaviestEntries;
import dev.statmem.sampler.aggregate.Horizons;
import dev.statmem.sampler.aggregate.Inbox;
import dev.statmem.sampler.aggregate.LiveTable;
import dev.statmem.sampler.aggregate.MallocSamples;
import dev.statmem.sampler.aggregate.RunClock;
import dev.statmem.sampler.aggregate.StackSites;
import dev.statmem.sampler.aggregate.Tables;
import dev.statmem.sampler.aggregate.Ticks;
import dev.statmem.sampler.aggregate.Unfollowed;
import dev.statmem.sampler.engine.AllocationEngine;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.follow.Following;
import dev.statmem.sampler.host.ErrorRelay;
import dev.statmem.sampler.host.Housekeeper;
import dev.statmem.sampler.host.ResidentGauge;
import dev.statmem.sampler.host.gc.CollectionWatch;
import dev.statmem.sampler.host.gc.FullCollections;
import dev.statmem.sampler.host.gc.HeapGauge;
import dev.statmem.sampler.host.jmx.Registration;
import dev.statmem.sampler.host.listen.Listeners;
import dev.statmem.sampler.host.log.LogWriter;
import dev.statmem.sampler.intake.Epochs;
import dev.statmem.sampler.intake.HeapIntake;
import dev.statmem.sampler.intake.RawStack;
import dev.statmem.sampler.intake.Recognizer;
import dev.statmem.sampler.intake.Recorder;
import dev.statmem.sampler.intake.Rehearsal;
import dev.statmem.sampler.intake.Releases;
import dev.statmem.sampler.intake.SampleQueue;
import dev.statmem.sampler.intake.SiteCache;
import dev.statmem.sampler.intake.StackHasher;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.rate.SampleBudget;
import dev.statmem.sampler.intake.region.Regions;
import dev.statmem.sampler.intake.region.ThreadCells;
import dev.statmem.sampler.intake.resource.ClassSizes;
import dev.statmem.sampler.intake.resource.Resources;
import dev.statmem.sampler.intake.resource.SampledBlocks;
import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.sampler.shim.Shim;
import dev.statmem.sampler.watch.LeakWatch;
import dev.statmem.sampler.watch.Rounds;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes the parts of one run, hands each the others that it uses, and starts them. No part knows
 * this class. The starting thread meets no lambda here, since the first of each shape adds
 * milliseconds to a cold start.
 */
final class Assembly {
  private static final int QUEUE_CAPACITY = 16_384;
  private static final long QUEUE_STACK_BYTES =
      Math.min(4 << 20, Runtime.getRuntime().maxMemory() / 32);
  private static final long EXACT_WAIT_NANOS = 2_000_000_000;

  private final SamplerOptions options;
  private final StackHasher hasher = StackHasher.create();
  private final Counters counters = new Counters();
  private final ThreadCells cells = new ThreadCells(counters);
  private final SampleQueue queue =
      new SampleQueue(QUEUE_CAPACITY, QUEUE_STACK_BYTES, EXACT_WAIT_NANOS);
  private final Releases releases = new Releases();
  private final Listeners listeners = new Listeners();
  private final ResidentGauge resident = new ResidentGauge();
  private final ClassSizes classSizes = new ClassSizes();
  private final Recognizer recognizer;
  private final Epochs epochs;
  private final IntervalControl control;
  private final Regions regions;
  private final Following following;
  private final Unfollowed unfollowed;
  private final SiteCache siteCache;
  private final Recorder recorder;
  private final HeapIntake heap;
  private final Resources resources;
  private final CollectionWatch collections;
  private final HeapGauge gauge;
  private final HeapRoom room;

  private Assembly(SamplerOptions options) {
    int budget = options.maxSamplesPerSecond();
    boolean follows = options.maxLiveSamples() > 0;
    this.options = options;
    recognizer = new Recognizer(follows, budget > 0);
    epochs = new Epochs(recognizer);
    control =
        new IntervalControl(
            options.intervalBytes(),
            budget == 0 ? null : new SampleBudget(budget, System.nanoTime()),
            cells);
    regions = new Regions(cells, control, counters, options.onlyRegions());
    following = new Following(options.following(), regions, cells, counters);
    unfollowed = new Unfollowed(following, regions);
    siteCache = new SiteCache(options.maxSites());
    recorder = new Recorder(queue, siteCache, hasher, recognizer, epochs, counters, follows);
    heap = new HeapIntake(cells, regions, control, recorder);
    resources = new Resources(cells, regions, control, recorder, releases, counters);
    // Last, since it waits for ManagementWarmUp.
    collections = new CollectionWatch(Shim.isLoaded());
    gauge = new HeapGauge(collections);
    room = new HeapRoom(gauge);
  }

  /** Starts a sampler, or throws and leaves nothing running. */
  static Backend start(SamplerOptions options) {
    Assembly parts = new Assembly(options);
    List<String> notes = new ArrayList<>();
    AllocationEngine engine = Engines.start(options, parts.heap, notes);
    try {
      return parts.startAround(engine, notes);
    } catch (RuntimeException | Error failure) {
      engine.close();
      throw failure;
    }
  }

  private Backend startAround(AllocationEngine engine, List<String> notes) {
    // After the engine's start, because weaving undoes the linking of the JDK's classes.
    Rehearsal.run(hasher);
    control.attach(engine);
    Coverage coverage = new Coverage(engine, heap);
    FullCollections fullCollections = new FullCollections(collections);
    HealthMonitor monitor =
        new HealthMonitor(
            healthAtStart(engine, notes),
            engine,
            recognizer,
            coverage,
            control,
            regions,
            unfollowed,
            resources,
            fullCollections,
            counters);
    RunClock clock = new RunClock();
    Aggregator aggregator = new Aggregator(queue, collections, epochs, counters);
    FailedProfiles failed = new FailedProfiles(monitor, clock, counters);
    boolean watches = options.leakWatch() && options.maxLiveSamples() > 0;
    Rounds rounds =
        new Rounds(watches, aggregator, room, collections, fullCollections, monitor, counters);
    monitor.setWatch(rounds.state());
    ErrorWatch errors = new ErrorWatch(resources);
    Snapshots snapshots =
        new Snapshots(
            new Searches(options, aggregator, counters, room, errors),
            aggregator,
            rounds,
            failed,
            listeners,
            counters);
    Measurements measurements = new Measurements(snapshots, aggregator, regions, control, cells);
    Lifecycle lifecycle =
        new Lifecycle(engine, control, coverage, aggregator, listeners, cells, counters);
    LeakWatch watch =
        new LeakWatch(snapshots, aggregator, rounds, room, errors, control, clock, counters);
    lifecycle.closeFirst(watch);
    lifecycle.closeFirst(following);
    lifecycle.closeLast(collections);
    RunningSampler sampler =
        new RunningSampler(
            lifecycle,
            new Tuning(control, regions, resources, recognizer, aggregator),
            new Totals(aggregator, heap, control, engine, options.maxLiveSamples() > 0),
            snapshots,
            measurements,
            new Subscriptions(aggregator, cells, counters),
            watch,
            new Scraping(aggregator, watch, counters),
            cells);
    TablesBuilder tables = new TablesBuilder(monitor, clock, failed, measurements, errors);
    try {
      collections.start();
      aggregator.start(tables);
      if (options.errorHandler().isPresent()) {
        ErrorRelay relay = new ErrorRelay(options.errorHandler().get(), counters);
        counters.firstFailures().relayTo(relay);
        lifecycle.closeLast(relay);
        relay.start();
      }
      Registration registration = new Registration(sampler, counters);
      Housekeeper housekeeper =
          new Housekeeper(control, cells, following, registration, resident, classSizes, counters);
      lifecycle.closeFirst(housekeeper);
      lifecycle.closeFirst(registration);
      housekeeper.start();
      if (watches) {
        watch.start();
      }
      registration.registerIfDue();
      if (options.intervalBytes() == 0) {
        aggregator.awaitFirstRound();
      }
      SampledBlocks blocks =
          new SampledBlocks(
              resources, cells, regions, recorder, releases, classSizes, options.maxLiveSamples());
      Backend backend =
          new SamplerBackend(sampler, regions, resources, blocks, snapshots, cells, counters);
      lifecycle.serve(backend);
      sampler.resume();
      return backend;
    } catch (RuntimeException | Error failure) {
      sampler.close();
      throw failure;
    }
  }

  private Health healthAtStart(AllocationEngine engine, List<String> notes) {
    if (!options.onlyRegions().isEmpty()) {
      notes.add(
          "Only the regions "
              + new TreeSet<>(options.onlyRegions())
              + " were sampled, so coverage is their share of all allocation.");
    }
    if (RawStack.isWalked()) {
      notes.add("This JVM records no stacks in exceptions, so a slower walk took them.");
    }
    return new HealthBuilder(engine.report().engine(), Jvm.description())
        .liveTracking(options.maxLiveSamples() > 0)
        .survivalKnown(!Jvm.hasGenerationalZgc())
        .notes(notes)
        .ownPackages(options.ownPackages())
        .build();
  }

  /** Makes the aggregator's own parts, on its thread. Only a log needs its ledger any sooner. */
  private final class TablesBuilder implements Supplier<Tables> {
    private final HealthMonitor monitor;
    private final RunClock clock;
    private final FailedProfiles failed;
    private final Measurements measurements;
    private final ErrorWatch errors;
    private final @Nullable Ledger loggedLedger;
    private final @Nullable EventLog log;

    TablesBuilder(
        HealthMonitor monitor,
        RunClock clock,
        FailedProfiles failed,
        Measurements measurements,
        ErrorWatch errors) {
      this.errors = errors;
      this.monitor = monitor;
      this.clock = clock;
      this.failed = failed;
      this.measurements = measurements;
      loggedLedger = options.log().isPresent() ? clock.newLedger() : null;
      log =
          loggedLedger == null
              ? null
              : new EventLog(
                  loggedLedger, LogWriter.open(options.log().orElseThrow()), options.maxLogBytes());
    }

    @Override
    public Tables get() {
      failed.setOneAside();
      Ledger ledger = loggedLedger != null ? loggedLedger : clock.newLedger();
      LiveTable live =
          new LiveTable(ledger, options.maxLiveSamples(), measurements::letsExactSamplesPin, gauge);
      SiteTable sites = new SiteTable(ledger, options.maxSites());
      StackSites stacks = new StackSites(recognizer, control, counters);
      return new Tables(
          ledger,
          log,
          new Inbox(
              queue,
              stacks,
              releases,
              heap.channel(),
              resources,
              new MallocSamples(resources, regions, control, recorder),
              errors),
          new Admission(
              sites,
              siteCache,
              stacks,
              live,
              new HeaviestEntries(ledger, clock),
              unfollowed,
              listeners,
              recorder,
              counters,
              clock),
          live,
          new Horizons(collections, epochs),
          new Aging(ledger, epochs, clock),
          room,
          new Ticks(resident),
          monitor,
          clock);
    }
  }
}
