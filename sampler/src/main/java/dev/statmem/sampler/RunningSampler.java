package dev.statmem.sampler;

import dev.statmem.FullHeapListener;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.SampleListener;
import dev.statmem.Sampler;
import dev.statmem.Subscription;
import dev.statmem.Task;
import dev.statmem.Usage;
import dev.statmem.internal.spi.Metrics;
import dev.statmem.internal.spi.SamplerServices;
import dev.statmem.sampler.aggregate.LiveScope;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.intake.region.Muted;
import dev.statmem.sampler.intake.region.ThreadCells;
import java.time.Duration;

/**
 * One run, as its user sees it.
 *
 * <p>Each method mutes the calling thread first, so that what it allocates, a lambda included,
 * stays out of the profile.
 */
final class RunningSampler implements Sampler, SamplerServices {
  private final Lifecycle lifecycle;
  private final Tuning tuning;
  private final Totals totals;
  private final Snapshots snapshots;
  private final Measurements measurements;
  private final Subscriptions subscriptions;
  private final FullHeapWatch heapWatch;
  private final Scraping scraping;
  private final ThreadCells cells;

  RunningSampler(
      Lifecycle lifecycle,
      Tuning tuning,
      Totals totals,
      Snapshots snapshots,
      Measurements measurements,
      Subscriptions subscriptions,
      FullHeapWatch heapWatch,
      Scraping scraping,
      ThreadCells cells) {
    this.lifecycle = lifecycle;
    this.tuning = tuning;
    this.totals = totals;
    this.snapshots = snapshots;
    this.measurements = measurements;
    this.subscriptions = subscriptions;
    this.heapWatch = heapWatch;
    this.scraping = scraping;
    this.cells = cells;
  }

  @Override
  public Thread newUnsampledThread(String name, Runnable work) {
    return OwnThread.create(name, work);
  }

  @Override
  public long intervalBytes() {
    return tuning.intervalBytes();
  }

  @Override
  public void setIntervalBytes(long meanBytes) {
    try (Muted unused = cells.mute()) {
      tuning.setIntervalBytes(meanBytes);
    }
  }

  @Override
  public void setRegionIntervalBytes(String region, long meanBytes) {
    try (Muted unused = cells.mute()) {
      tuning.setRegionIntervalBytes(region, meanBytes);
    }
  }

  @Override
  public void clearRegionInterval(String region) {
    try (Muted unused = cells.mute()) {
      tuning.clearRegionInterval(region);
    }
  }

  @Override
  public void setResourceIntervalBytes(String kind, long meanBytes) {
    try (Muted unused = cells.mute()) {
      tuning.setResourceIntervalBytes(kind, meanBytes);
    }
  }

  @Override
  public void clearResourceInterval(String kind) {
    try (Muted unused = cells.mute()) {
      tuning.clearResourceInterval(kind);
    }
  }

  @Override
  public void pause() {
    lifecycle.setSampling(false);
  }

  @Override
  public void resume() {
    lifecycle.setSampling(true);
  }

  @Override
  public boolean isPaused() {
    return lifecycle.isPaused();
  }

  @Override
  public Health health() {
    try (Muted unused = cells.mute()) {
      return snapshots.health();
    }
  }

  @Override
  public Usage totals() {
    try (Muted unused = cells.mute()) {
      return totals.now();
    }
  }

  @Override
  public Profile snapshot() {
    try (Muted unused = cells.mute()) {
      return snapshots.now(LiveScope.NOT_YET_COLLECTED);
    }
  }

  @Override
  public Profile snapshotAsOfLastCollection() {
    try (Muted unused = cells.mute()) {
      return snapshots.now(LiveScope.AS_OF_LAST_COLLECTION);
    }
  }

  @Override
  public Profile snapshotAfterGc() {
    try (Muted unused = cells.mute()) {
      return snapshots.afterGc();
    }
  }

  @Override
  public Profile snapshotWithHolders() {
    try (Muted unused = cells.mute()) {
      return snapshots.withHolders();
    }
  }

  @Override
  public Profile snapshotWithin(Duration limit, boolean findHolders) {
    try (Muted unused = cells.mute()) {
      return snapshots.within(limit, findHolders);
    }
  }

  @Override
  public Metrics metrics(boolean judges) {
    try (Muted unused = cells.mute()) {
      return scraping.next(judges);
    }
  }

  @Override
  public void endLog() {
    try (Muted unused = cells.mute()) {
      snapshots.endLog();
    }
  }

  @Override
  public Subscription whenHeapIsNearlyFull(boolean findHolders, FullHeapListener listener) {
    try (Muted unused = cells.mute()) {
      return heapWatch.add(findHolders, listener);
    }
  }

  @Override
  public <E extends Exception> Profile measure(String name, Task<E> task) throws E {
    return measurements.measure(name, task);
  }

  @Override
  public <T> Subscription subscribe(SampleListener<T> listener) {
    try (Muted unused = cells.mute()) {
      return subscriptions.subscribe(listener);
    }
  }

  @Override
  public void close() {
    lifecycle.close();
  }
}
