package dev.statmem.sampler;

import dev.statmem.FullHeapListener;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.SampleListener;
import dev.statmem.Subscription;
import dev.statmem.Task;
import dev.statmem.Usage;
import dev.statmem.internal.spi.Metrics;
import dev.statmem.internal.spi.Pacer;
import dev.statmem.internal.spi.SamplerServices;
import dev.statmem.internal.spi.SnapshotRequest;
import dev.statmem.internal.spi.SnapshotRequest.Collect;
import dev.statmem.internal.spi.SnapshotRequest.Holders;
import dev.statmem.internal.spi.VerdictListener;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.sampler.intake.region.Muted;
import dev.statmem.sampler.intake.region.ThreadCells;
import dev.statmem.sampler.jvm.Stops;
import dev.statmem.sampler.watch.LeakWatch;

/**
 * One run, as its user sees it.
 *
 * <p>Each method mutes the calling thread first, so that what it allocates, a lambda included,
 * stays out of the profile.
 */
final class RunningSampler implements SamplerServices {
  private final Lifecycle lifecycle;
  private final Tuning tuning;
  private final Totals totals;
  private final Snapshots snapshots;
  private final Measurements measurements;
  private final Subscriptions subscriptions;
  private final LeakWatch watch;
  private final Scraping scraping;
  private final ThreadCells cells;

  RunningSampler(
      Lifecycle lifecycle,
      Tuning tuning,
      Totals totals,
      Snapshots snapshots,
      Measurements measurements,
      Subscriptions subscriptions,
      LeakWatch watch,
      Scraping scraping,
      ThreadCells cells) {
    this.lifecycle = lifecycle;
    this.tuning = tuning;
    this.totals = totals;
    this.snapshots = snapshots;
    this.measurements = measurements;
    this.subscriptions = subscriptions;
    this.watch = watch;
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
  public Usage totalsAsOfLastCollection() {
    try (Muted unused = cells.mute()) {
      return totals.asOfLastCollection();
    }
  }

  @Override
  public Profile snapshot() {
    return snapshot(Collect.NONE, Holders.NEVER);
  }

  @Override
  public Profile snapshotAfterGc() {
    return snapshot(Collect.FULL, Holders.NEVER);
  }

  @Override
  public Profile snapshotWithHolders() {
    return snapshot(Collect.NONE, Holders.ALWAYS);
  }

  private Profile snapshot(Collect collect, Holders holders) {
    try (Muted unused = cells.mute()) {
      return snapshots.apply(SnapshotRequest.of(collect, holders));
    }
  }

  @Override
  public Profile snapshot(SnapshotRequest request) {
    try (Muted unused = cells.mute()) {
      boolean refused = request.holders() == Holders.OF_A_LEAK && !watch.searchesUnasked();
      return snapshots.apply(refused ? request.withoutHolders() : request);
    }
  }

  @Override
  public void whenVerdictChanges(VerdictListener listener) {
    try (Muted unused = cells.mute()) {
      watch.whenVerdictChanges(listener);
    }
  }

  @Override
  public void setWatchSearches(Holders when) {
    watch.setSearches(when);
  }

  @Override
  public Metrics metrics(boolean judges) {
    try (Muted unused = cells.mute()) {
      return scraping.next(judges);
    }
  }

  @Override
  public boolean setPacing(Pacer pacer, boolean on) {
    try (Muted unused = cells.mute()) {
      return subscriptions.setPacing(pacer, on);
    }
  }

  @Override
  public void noteExit() {
    try (Muted unused = cells.mute()) {
      Stops.begin();
    }
  }

  @Override
  public Subscription whenHeapIsNearlyFull(boolean findHolders, FullHeapListener listener) {
    try (Muted unused = cells.mute()) {
      return watch.whenHeapIsNearlyFull(findHolders, listener);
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
