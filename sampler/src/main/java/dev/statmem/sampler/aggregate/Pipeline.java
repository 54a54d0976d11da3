package dev.statmem.sampler.aggregate;

import dev.statmem.SamplerOptions;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.host.gc.CollectionWatch;
import dev.statmem.sampler.host.listen.Listeners;
import dev.statmem.sampler.intake.Epochs;
import dev.statmem.sampler.intake.HeapIntake;
import dev.statmem.sampler.intake.Recorder;
import dev.statmem.sampler.intake.Releases;
import dev.statmem.sampler.intake.SampleQueue;
import dev.statmem.sampler.intake.SiteCache;
import dev.statmem.sampler.intake.StackHasher;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.rate.SampleBudget;
import dev.statmem.sampler.intake.region.Regions;
import dev.statmem.sampler.intake.region.ThreadCells;
import dev.statmem.sampler.intake.resource.Resources;
import java.util.concurrent.atomic.AtomicInteger;

/** The parts of one run that the program's threads and the aggregator share, wired together. */
public final class Pipeline {
  private static final int QUEUE_CAPACITY = 16_384;
  private static final long QUEUE_STACK_BYTES =
      Math.min(4 << 20, Runtime.getRuntime().maxMemory() / 32);
  private static final long EXACT_WAIT_NANOS = 2_000_000_000;

  public final SamplerOptions options;
  public final Counters counters = new Counters();
  public final ThreadCells cells = new ThreadCells(counters);
  public final Listeners listeners = new Listeners(counters);
  public final CollectionWatch collections;

  /** How many calls of {@code measure} are under way. */
  public final AtomicInteger measuring = new AtomicInteger();

  public final IntervalControl control;
  public final Regions regions;
  public final HeapIntake heap;
  public final Resources resources;
  final SampleQueue queue = new SampleQueue(QUEUE_CAPACITY, QUEUE_STACK_BYTES, EXACT_WAIT_NANOS);
  final Releases releases = new Releases();
  final Epochs epochs = new Epochs();
  final SiteCache siteCache;
  final Recorder recorder;

  public Pipeline(SamplerOptions options, StackHasher hasher) {
    int budget = options.maxSamplesPerSecond();
    this.options = options;
    this.control =
        new IntervalControl(
            options.intervalBytes(),
            budget == 0 ? null : new SampleBudget(budget, System.nanoTime()),
            cells);
    this.regions = new Regions(cells, control, counters, options.onlyRegions());
    this.siteCache = new SiteCache(options.maxSites());
    this.recorder =
        new Recorder(queue, siteCache, hasher, epochs, counters, options.maxLiveSamples() > 0);
    this.heap = new HeapIntake(cells, regions, control, recorder);
    this.resources = new Resources(cells, regions, control, recorder, releases, counters);
    // Last, since it waits for ManagementWarmUp.
    this.collections = new CollectionWatch();
  }
}
