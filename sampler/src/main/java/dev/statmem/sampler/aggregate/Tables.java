package dev.statmem.sampler.aggregate;

import dev.statmem.Health;
import dev.statmem.Measurement;
import dev.statmem.Profile;
import dev.statmem.Usage;
import dev.statmem.Verdict;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.ForgottenBuffers;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.spi.Metrics;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.compare.HealthBuilder;
import dev.statmem.ledger.log.EventLog;
import dev.statmem.ledger.log.FoundHolders;
import dev.statmem.sampler.aggregate.Horizons.Horizon;
import dev.statmem.sampler.holders.SearchTarget;
import dev.statmem.sampler.host.gc.Forced;
import dev.statmem.sampler.jvm.Jvm;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Everything that the aggregator knows. Only its thread may call these methods. */
public final class Tables {
  private static final long PURGE_NANOS = 1_000_000_000;

  private final Ledger ledger;
  private @Nullable EventLog log;
  private final Inbox inbox;
  private final Admission admission;
  private final LiveTable live;
  private final Horizons horizons;
  private final Aging aging;
  private final HeapRoom room;
  private final Ticks ticks;
  private final HealthMonitor monitor;
  private final RunClock clock;
  private long nextPurgeNanos;
  private @Nullable FoundHolders kept;
  private long collectedNanos = -1;
  private boolean holdsPoints;

  /** How many samples had been followed at the latest forced collection, if it met them all. */
  private long backedUpTo = -1;

  public Tables(
      Ledger ledger,
      @Nullable EventLog log,
      Inbox inbox,
      Admission admission,
      LiveTable live,
      Horizons horizons,
      Aging aging,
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
    this.aging = aging;
    this.room = room;
    this.ticks = ticks;
    this.monitor = monitor;
    this.clock = clock;
  }

  public Admission admission() {
    return admission;
  }

  /** Takes in all that was queued, released or lost before this call. */
  private void drain() {
    aging.beforeBirths();
    inbox.drain(admission, live, clock.timeNanos());
  }

  /** Counts deaths, and leaves the collection that has caused them for its caller to report. */
  void drainAndBury() {
    aging.beforeDeaths(1);
    drain();
    live.buryDead();
  }

  /** Drains, and counts the deaths and survivals of any collections since the last call. */
  void catchUp() {
    aging.beforeLook();
    Horizon horizon = horizons.look();
    settle(horizon, horizon.count() > 0 || horizon.seen().exhausted(), null);
  }

  /**
   * As {@link #catchUp()}, after the caller has asked for a collection.
   *
   * @param cut the epoch that began just before it asked
   * @param label a mark's label, which gets a point even if nothing was collected
   * @return the scope of a snapshot that is to show that collection
   */
  LiveScope catchUp(Forced forced, long cut, @Nullable String label) {
    aging.beforeLook();
    Horizon horizon = horizons.lookAfter(forced, cut);
    settle(
        horizon,
        horizon.count() > 0
            || horizon.seen().exhausted()
            || forced != Forced.NOTHING
            || label != null,
        label);
    if (forced != Forced.WHOLE_HEAP) {
      return Jvm.uses("Epsilon") ? LiveScope.NOT_YET_COLLECTED : LiveScope.AS_OF_LAST_COLLECTION;
    }
    live.setForcedBefore(cut);
    if (live.entries(LiveScope.AFTER_FORCED_COLLECTION).size() == live.samples().size()) {
      backedUpTo = live.added();
    }
    return LiveScope.AFTER_FORCED_COLLECTION;
  }

  private void settle(Horizon horizon, boolean newPoint, @Nullable String label) {
    boolean sweeps = newPoint || horizon.anyBefore() > live.sweptBefore();
    aging.beforeDeaths(horizon.count());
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
    if (newPoint && !holdsPoints) {
      collectedNanos = horizon.count() > 0 ? clock.timeNanos() : collectedNanos;
      aging.judge(horizon, live.samples());
      HeapUse use = room.afterCollections(horizon, ledger, live, clock.timeNanos());
      ledger.collected(
          clock.timeNanos(),
          horizon.count(),
          horizon.showsLiveness(),
          label,
          use,
          ticks.point(clock.timeNanos()));
      room.setPeakBytes(ledger.peakBytes());
      backedUpTo = -1;
    }
  }

  /** Ends a round, and wakes the leak watch, the listeners and the log's writer. */
  void flush() {
    if (!holdsPoints && ticks.isDue(clock.timeNanos())) {
      ledger.tick(clock.timeNanos(), ticks.point(clock.timeNanos()));
    }
    room.tick(live, clock.timeNanos());
    admission.wakeListeners();
    if (log != null) {
      if (admission.heaviest().isDueForLog()) {
        publishEntries();
      }
      log.tick(clock.timeNanos(), this::ownHealth);
    }
  }

  private void publishEntries() {
    admission.heaviest().publish(monitor.regionEntries());
  }

  public Usage heapTotals() {
    return ledger.heapTotals();
  }

  public Usage totalsAsOfLastCollection() {
    return ledger.heapTotals(live.entries(LiveScope.AS_OF_LAST_COLLECTION));
  }

  /** Returns the metrics without their caps and their verdict. */
  public Metrics metrics() {
    Map<String, Double> entries = new HashMap<>();
    monitor.regionEntries().forEach((region, count) -> entries.put(region, count.doubleValue()));
    return new Metrics(
        ledger.heapTotals().allocated().bytes(),
        totalsAsOfLastCollection().live().bytes(),
        Verdict.Kind.INCONCLUSIVE,
        Double.NaN,
        ledger.allocatedByRegion(),
        entries,
        ledger.liveByKind());
  }

  public Health health() {
    return ledger.complete(ownHealth());
  }

  /** Returns a snapshot, with the holders that have been kept. */
  public Profile snapshot(LiveScope scope) {
    return withKeptHolders(bareSnapshot(scope));
  }

  private Profile withKeptHolders(Profile profile) {
    return kept == null ? profile : kept.addToLater(profile);
  }

  private Profile bareSnapshot(LiveScope scope) {
    // A concurrent cycle frees objects well before it is counted.
    aging.beforeDeaths(1);
    live.buryDead();
    publishEntries();
    Health health = ownHealth();
    if (scope == LiveScope.AFTER_FORCED_COLLECTION) {
      health = HealthBuilder.from(health).liveBackedByCollection(health.liveTracking()).build();
    } else if (scope == LiveScope.AS_OF_LAST_COLLECTION && health.liveTracking()) {
      health =
          health.withNotes(
              List.of(
                  collectedNanos < 0
                      ? "Live figures are as of the last collection, and there has been none yet."
                      : "Live figures are as of the last collection, "
                          + (clock.timeNanos() - collectedNanos) / 1_000_000_000
                          + " s ago, and leave out what was allocated since."));
    }
    return scope == LiveScope.NOT_YET_COLLECTED
        ? ledger.snapshot(clock.timeNanos(), health)
        : ledger.snapshot(clock.timeNanos(), health, live.entries(scope));
  }

  public HolderTargets holderTargets(LiveScope scope) {
    Profile bare = bareSnapshot(scope);
    return new HolderTargets(
        withKeptHolders(bare),
        bare,
        live,
        (long) outlook().objects(),
        monitor.mostUnsampledBytes());
  }

  List<SearchTarget> targets(LongPredicate wantedId) {
    return HolderTargets.of(live, wantedId);
  }

  public Outlook outlook() {
    return room.renewOutlook(live, clock.timeNanos());
  }

  /**
   * Gives the log a search's result, and returns it.
   *
   * @param keeps whether later snapshots get it too. It then also has the earlier holders of what
   *     has just been let go, as a leak is when its thread ends or the heap runs out.
   */
  public FoundHolders takeHolders(FoundHolders found, boolean keeps) {
    FoundHolders merged = keeps && kept != null ? found.orEarlier(kept) : found;
    kept = keeps ? merged.withoutPriorHeap() : kept;
    if (log != null) {
      log.keep(merged);
    }
    return merged;
  }

  /** Drops the holders of a leak that has turned out to be none, unless they are the reason. */
  public boolean forgetStrongHolders() {
    kept = kept == null ? null : kept.onlySoft();
    return kept != null;
  }

  /** Lists a measured task in later snapshots, and returns the entry. */
  public Measurement measured(String name, Usage usage, double resolutionBytes) {
    Measurement measurement = new Measurement(name, clock.timeNanos(), usage, resolutionBytes);
    ledger.measured(measurement);
    return measurement;
  }

  /** Adds no point to the timeline until {@link #endLog}, and returns this. */
  public Tables holdPoints() {
    holdsPoints = log != null;
    return this;
  }

  /** Returns whether there was a log to end. */
  public boolean endLog() {
    holdsPoints = false;
    EventLog ended = log;
    if (ended != null) {
      Health health = ownHealth();
      log = null;
      ended.close(clock.timeNanos(), health);
    }
    return ended != null;
  }

  /** Ends the log, the subscriptions and the weak references, and returns the last profile. */
  Profile finish() {
    inbox.close();
    publishEntries();
    admission.unsubscribeAll();
    live.samples().forEach(sample -> sample.capture.unfollow());
    long timeNanos = clock.timeNanos();
    Health health = ownHealth();
    if (log != null) {
      log.close(timeNanos, health);
    }
    return withKeptHolders(ledger.snapshot(timeNanos, health));
  }

  /** Returns the health without the ledger's part, as the log takes it. */
  private Health ownHealth() {
    List<String> notes = new ArrayList<>(log == null ? List.of() : log.notes());
    notes.addAll(live.notes());
    ForgottenBuffers forgotten = live.forgottenBuffers();
    if (forgotten != null) {
      notes.add(forgotten.describe());
    }
    notes.addAll(room.notes());
    Health health = monitor.read();
    return HealthBuilder.from(health)
        .forgottenBuffers(forgotten)
        .outOfMemory(inbox.outOfMemory())
        .liveBackedByCollection(health.liveTracking() && backedUpTo == live.added())
        .count(
            Counter.OVERFLOW_SAMPLES,
            health.count(Counter.OVERFLOW_SAMPLES) + admission.foldedSamples())
        .build()
        .withNotes(notes);
  }
}
