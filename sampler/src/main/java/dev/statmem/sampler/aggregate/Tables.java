package dev.statmem.sampler.aggregate;

import dev.statmem.Verdict;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.HealthData;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.MeasurementData;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.UsageData;
import dev.statmem.internal.spi.Metrics;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.log.EventLog;
import dev.statmem.ledger.log.FoundHolders;
import dev.statmem.sampler.aggregate.Horizons.Horizon;
import dev.statmem.sampler.host.gc.CollectionWatch.Forced;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Everything that the aggregator knows. Only its thread may call these methods. */
public final class Tables {
  private static final long PURGE_NANOS = 1_000_000_000;
  private static final long KEEP_HOLDERS_NANOS = 600_000_000_000L;

  private final Ledger ledger;
  private @Nullable EventLog log;
  private final Inbox inbox;
  private final Admission admission;
  private final LiveTable live;
  private final Horizons horizons;
  private final HeapRoom room;
  private final Ticks ticks;
  private final HealthMonitor monitor;
  private final RunClock clock;
  private long nextPurgeNanos;
  private long keepHoldersUntilNanos;
  private long collectedNanos = -1;

  /** How many samples had been followed at the latest forced collection, if it met them all. */
  private long backedUpTo = -1;

  public Tables(
      Ledger ledger,
      @Nullable EventLog log,
      Inbox inbox,
      Admission admission,
      LiveTable live,
      Horizons horizons,
      HeapRoom room,
      Ticks ticks,
      HealthMonitor monitor,
      RunClock clock) {
    this.ledger = ledger;
    this.log = log;
    this.inbox = inbox;
    this.admission = admission;
    this.live = live;
    this.horizons = horizons;
    this.room = room;
    this.ticks = ticks;
    this.monitor = monitor;
    this.clock = clock;
  }

  public Admission admission() {
    return admission;
  }

  /** Takes in all that was queued, released or lost before this call. */
  void drain() {
    inbox.drain(admission, live);
  }

  /** Drains, and counts the deaths and survivals of any collections since the last call. */
  void catchUp() {
    Horizon horizon = horizons.look();
    settle(horizon, horizon.count() > 0, null);
  }

  /**
   * As {@link #catchUp()}, after the caller has asked for a collection.
   *
   * @param cut the epoch that began just before it asked
   * @param label a mark's label, which gets a point even if nothing was collected
   * @return the scope of a snapshot that is to show that collection
   */
  LiveScope catchUp(Forced forced, long cut, @Nullable String label) {
    Horizon horizon = horizons.lookAfter(forced, cut);
    settle(horizon, horizon.count() > 0 || forced != Forced.NOTHING || label != null, label);
    if (forced != Forced.WHOLE_HEAP) {
      return forced == Forced.NOTHING
          ? LiveScope.NOT_YET_COLLECTED
          : LiveScope.AS_OF_LAST_COLLECTION;
    }
    if (live.entries(LiveScope.AFTER_FORCED_COLLECTION).size() == live.samples().size()) {
      backedUpTo = live.added();
    }
    return LiveScope.AFTER_FORCED_COLLECTION;
  }

  private void settle(Horizon horizon, boolean newPoint, @Nullable String label) {
    boolean sweeps = newPoint || horizon.anyBefore() > live.sweptBefore();
    if (sweeps) {
      // Before the drain, so that new sites find the room of those that the collection has emptied.
      live.buryDead();
    }
    if (sweeps || clock.timeNanos() >= nextPurgeNanos) {
      nextPurgeNanos = clock.timeNanos() + PURGE_NANOS;
      admission.purgeCache();
    }
    drain();
    if (sweeps) {
      live.noteSurvivors(horizon.anyBefore(), horizon.wholeBefore());
    }
    if (newPoint) {
      collectedNanos = horizon.count() > 0 ? clock.timeNanos() : collectedNanos;
      HeapUse use =
          room.afterCollections(horizon.seen(), horizon.showsLiveness(), ledger, clock.timeNanos());
      ledger.collected(
          clock.timeNanos(),
          horizon.count(),
          horizon.showsLiveness(),
          label,
          use,
          ticks.point(clock.timeNanos()));
      backedUpTo = -1;
    }
  }

  /** Ends a round, and wakes the heap's watch, the listeners and the log's writer. */
  void flush() {
    if (ticks.isDue(clock.timeNanos())) {
      ledger.tick(clock.timeNanos(), ticks.point(clock.timeNanos()));
    }
    room.tick(clock.timeNanos());
    admission.wakeListeners();
    if (log != null) {
      log.tick(clock.timeNanos(), this::ownHealth);
    }
  }

  public UsageData heapTotals() {
    return ledger.heapTotals();
  }

  /** Returns the metrics without their caps and their verdict. */
  public Metrics metrics() {
    Map<String, Double> entries = new HashMap<>();
    monitor.regionEntries().forEach((region, count) -> entries.put(region, count.doubleValue()));
    return new Metrics(
        ledger.heapTotals().allocated().bytes(),
        ledger.heapSurvivors().bytes(),
        Verdict.Kind.INCONCLUSIVE,
        Double.NaN,
        ledger.allocatedByRegion(),
        entries,
        ledger.liveByKind());
  }

  public HealthData health() {
    return ledger.complete(ownHealth());
  }

  public ProfileData snapshot(LiveScope scope) {
    HealthData health = ownHealth();
    if (scope == LiveScope.AFTER_FORCED_COLLECTION) {
      health = health.toBuilder().liveBackedByCollection(health.liveTracking()).build();
    } else if (scope == LiveScope.AS_OF_LAST_COLLECTION && health.liveTracking()) {
      health =
          health.withNote(
              collectedNanos < 0
                  ? "Live figures are as of the last collection, and there has been none yet."
                  : "Live figures are as of the last collection, "
                      + (clock.timeNanos() - collectedNanos) / 1_000_000_000
                      + " s ago, and leave out what was allocated since.");
    }
    return scope == LiveScope.NOT_YET_COLLECTED
        ? ledger.snapshot(clock.timeNanos(), health)
        : ledger.snapshot(clock.timeNanos(), health, live.entries(scope));
  }

  public HolderTargets holderTargets(LiveScope scope) {
    ticks.holdBack(clock.timeNanos());
    return new HolderTargets(snapshot(scope), live.samples(scope), heapObjects());
  }

  /** Returns about how many objects the last collection left in the heap. */
  public long heapObjects() {
    return room.objects(ledger.heapSurvivors());
  }

  /** Returns whether the collection that the heap's watch has just forced left it nearly full. */
  public boolean confirmNearlyFull() {
    return room.confirm(clock.timeNanos());
  }

  /**
   * Gives the log a search's result. That of a full heap stays for a while, since a program that
   * dies of it lets go of much before the search at exit.
   */
  public boolean logHolders(FoundHolders found) {
    if (log == null || (!room.isNearlyFull() && found.timeNanos() < keepHoldersUntilNanos)) {
      return false;
    }
    keepHoldersUntilNanos = room.isNearlyFull() ? found.timeNanos() + KEEP_HOLDERS_NANOS : 0;
    log.keep(found);
    return true;
  }

  /** Lists a measured task in later snapshots, and returns the entry. */
  public MeasurementData measured(String name, UsageData usage, double resolutionBytes) {
    MeasurementData measurement =
        new MeasurementData(name, clock.timeNanos(), usage, resolutionBytes);
    ledger.measured(measurement);
    return measurement;
  }

  /** Returns whether there was a log to end. */
  public boolean endLog() {
    EventLog ended = log;
    if (ended != null) {
      HealthData health = ownHealth();
      log = null;
      ended.close(clock.timeNanos(), health);
    }
    return ended != null;
  }

  /** Ends the log, the subscriptions and the weak references, and returns the last profile. */
  ProfileData finish() {
    admission.unsubscribeAll();
    live.samples().forEach(sample -> sample.capture.unfollow());
    long timeNanos = clock.timeNanos();
    HealthData health = ownHealth();
    if (log != null) {
      log.close(timeNanos, health);
    }
    return ledger.snapshot(timeNanos, health);
  }

  /** Returns the health without the ledger's part, as the log takes it. */
  private HealthData ownHealth() {
    List<String> notes = new ArrayList<>(log == null ? List.of() : log.notes());
    notes.addAll(live.notes());
    notes.addAll(room.notes());
    HealthData health = monitor.read();
    return health.toBuilder()
        .liveBackedByCollection(health.liveTracking() && backedUpTo == live.added())
        .count(
            Counter.OVERFLOW_SAMPLES,
            health.count(Counter.OVERFLOW_SAMPLES) + admission.foldedSamples())
        .build()
        .withNotes(notes);
  }
}
