package dev.statmem.sampler.aggregate;

import dev.statmem.ledger.Dates;
import dev.statmem.ledger.Dates.Stamp;
import dev.statmem.ledger.Ledger;
import dev.statmem.sampler.aggregate.Horizons.Horizon;
import dev.statmem.sampler.intake.Epochs;
import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.sampler.shim.GcEvents;
import dev.statmem.sampler.shim.Shim;
import java.util.List;
import java.util.TreeMap;

/**
 * Dates the ledger's events, and finds the samples that have reached the old generation. It belongs
 * to the aggregator.
 *
 * <p>A young collection copies each young object that lives, and no old one. So a survivor that has
 * moved was live, and one that has stayed in its place is old.
 */
public final class Aging {
  /** Some minutes of looks, which is longer than any concurrent cycle. */
  private static final int MAX_EPOCHS = 2_048;

  private final Ledger ledger;
  private final Epochs epochs;
  private final RunClock clock;
  private final boolean timed = Shim.isLoaded();
  private final boolean copiesYoung = timed && Jvm.stopsTheWorld();

  /** For each recent epoch, a time at which it had not ended. */
  private final TreeMap<Long, Stamp> during = new TreeMap<>();

  private Stamp drainBefore = Stamp.START;
  private Stamp drain = Stamp.START;
  private Stamp young = Stamp.START;
  private Stamp whole = Stamp.START;
  private long collections;
  private long lookNanos;
  private long firstPauseNanos;
  private long pausesAtLook;
  private boolean placesAreSound = true;

  public Aging(Ledger ledger, Epochs epochs, RunClock clock) {
    this.ledger = ledger;
    this.epochs = epochs;
    this.clock = clock;
    // Links the natives now, since that takes a lock.
    beforeLook();
    publish();
  }

  /** Comes before the collections are counted, so that none of those ended before its stamp. */
  void beforeLook() {
    long nowNanos = clock.timeNanos();
    during.put(epochs.current(), new Stamp(nowNanos, ledger.collections()));
    if (during.size() > MAX_EPOCHS) {
      during.remove(during.firstKey());
    }
    pausesAtLook = timed ? GcEvents.pauses() : 0;
    long pause = timed ? GcEvents.takeFirstPauseNanos() : 0;
    firstPauseNanos = pause == 0 ? lookNanos : Math.max(0, clock.timeNanosAt(pause));
    lookNanos = nowNanos;
  }

  /** Takes the number of collections that the ledger has yet to hear of. */
  void beforeDeaths(int newCollections) {
    collections = ledger.collections() + newCollections;
    publish();
  }

  void beforeBirths() {
    drainBefore = drain;
    drain = new Stamp(clock.timeNanos(), collections);
    publish();
  }

  /** Notes what some collections have shown, once their survivors are known. */
  void judge(Horizon horizon, List<Followed> samples) {
    Stamp first = new Stamp(firstPauseNanos, ledger.collections() + 1);
    boolean full = copiesYoung && horizon.seen().whole() > 0;
    if (full || (copiesYoung && horizon.seen().partial() > 0)) {
      for (Followed sample : samples) {
        if (sample.entry.survived() && sample.entry.site().isHeap() && !sample.promoted) {
          follow(sample, full);
        }
      }
      young = !full && placesAreSound ? first : young;
      // A collection in between will be counted next time, and would seem to have moved nothing.
      placesAreSound = GcEvents.pauses() == pausesAtLook;
    }
    if (horizon.showsLiveness()) {
      Long epoch = during.lowerKey(horizon.wholeBefore());
      whole = whole.later(full ? first : epoch == null ? whole : during.getOrDefault(epoch, whole));
    }
    publish();
  }

  /**
   * A full collection moves even the briefest objects to the old generation, and it may have been
   * the leak watch's. So those count as promoted only if they outlive the next one too.
   */
  private void follow(Followed sample, boolean full) {
    long place = sample.capture.place();
    boolean stayed = placesAreSound && place == sample.place && place != 0;
    sample.place = place;
    sample.promoted = full ? sample.movedByFull : stayed && !sample.movedByFull;
    sample.movedByFull |= full;
    if (sample.promoted || (stayed && !full && !sample.old)) {
      sample.old = true;
      ledger.old(sample.entry, sample.promoted);
    }
  }

  private void publish() {
    long pause = timed ? GcEvents.lastPauseNanos() : 0;
    long diedNanos = pause == 0 ? clock.timeNanos() : Math.max(0, clock.timeNanosAt(pause));
    ledger.setDates(new Dates(drainBefore, drain, new Stamp(diedNanos, collections), young, whole));
  }
}
