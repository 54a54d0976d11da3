package dev.statmem.sampler.aggregate;

import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Tally;
import dev.statmem.ledger.Entry;
import dev.statmem.ledger.Ledger;
import dev.statmem.sampler.host.gc.CollectionWatch;
import dev.statmem.sampler.host.gc.CollectionWatch.Collections;
import dev.statmem.sampler.host.gc.HeapAlarm;
import dev.statmem.sampler.host.gc.HeapAlarm.Reading;
import dev.statmem.sampler.host.gc.HeapGauge;
import dev.statmem.sampler.intake.Brake;
import dev.statmem.sampler.jvm.Jvm;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Follows how much room the heap has left, for the timeline and for whoever watches it. */
public final class HeapRoom {
  private static final int USUAL_OBJECT_BYTES = 48;

  private final HeapGauge gauge;
  private final CollectionWatch collections;
  private final HeapAlarm alarm;
  private final Brake brake;

  /** No bean tells generational Shenandoah's young cycles from the others. */
  private final boolean anyCycleMayBeWhole = Jvm.hasGenerationalShenandoah();

  private final long g1RegionBytes = Jvm.g1RegionBytes();

  private volatile @Nullable Thread watcher;

  // The watcher sets the first too, and owns the last. The aggregator owns the rest.
  private volatile boolean due;
  private volatile boolean approaching;
  private volatile boolean fillingFast;
  private long peekedCount;

  public HeapRoom(HeapGauge gauge, CollectionWatch collections, Brake brake) {
    this.collections = collections;
    this.gauge = gauge;
    this.alarm = new HeapAlarm(gauge.hasFixedGenerations());
    this.brake = brake;
  }

  /** Names the thread to wake when {@link #isDue()}, or none. Any thread may call these three. */
  public void setWatcher(@Nullable Thread thread) {
    watcher = thread;
  }

  public boolean isDue() {
    return due;
  }

  public boolean isApproaching() {
    return approaching;
  }

  /**
   * Lets the watcher see a full heap by itself. When collections run back to back, each allocation
   * of the aggregator's can wait for one, and it falls seconds behind.
   *
   * @return whether the whole heap has been collected since the last call
   */
  public boolean peek() {
    long count = collections.wholeCount();
    boolean collected = count != peekedCount;
    peekedCount = count;
    if (collected && gauge.shareAfterWhole() >= HeapAlarm.RING_SHARE) {
      ring();
    }
    return collected;
  }

  private void ring() {
    if (fillingFast) {
      brake.engage();
    }
    due = true;
  }

  /** Returns the heap's use after these collections, once the ledger has counted their deaths. */
  HeapUse afterCollections(Collections seen, boolean showsLiveness, Ledger ledger, long timeNanos) {
    if (g1RegionBytes > 0) {
      gauge.setWasteBytes(seen.whole() > 0 ? regionEndBytes(ledger) : 0);
    }
    double survivorBytes = ledger.heapSurvivors().bytes();
    double newerBytes = ledger.heapTotals().live().bytes() - survivorBytes;
    HeapUse use = gauge.read(seen.whole() > 0, seen.g1Cycles() > 0, survivorBytes, newerBytes);
    boolean exact = seen.whole() > 0 && gauge.isExactAfterWhole();
    boolean rough = showsLiveness || anyCycleMayBeWhole || seen.whole() + seen.g1Cycles() > 0;
    alarm.note(use, exact ? Reading.EXACT : rough ? Reading.ROUGH : Reading.PARTIAL, timeNanos);
    return use;
  }

  /**
   * Estimates what G1's full collection leaves empty at the ends of its regions, since no object
   * spans two. Only three arrays of 256 KiB fit in a region of 1 MiB, so a leak of those fills the
   * heap at 75%. Its other collections count those ends as used.
   */
  private long regionEndBytes(Ledger ledger) {
    double bytes = 0;
    for (Entry entry : ledger.entries()) {
      long sizeBytes = entry.sizeBytes();
      if (entry.site().isHeap() && sizeBytes > 0 && sizeBytes <= g1RegionBytes / 2) {
        long objectsPerRegion = g1RegionBytes / sizeBytes;
        bytes += (double) (g1RegionBytes % sizeBytes) / objectsPerRegion / entry.chance();
      }
    }
    return (long) bytes;
  }

  /** Comes after each of the aggregator's rounds. */
  void tick(long timeNanos) {
    gauge.tend();
    Thread woken = watcher;
    boolean wasApproaching = approaching;
    approaching = alarm.isApproaching();
    fillingFast = alarm.isFillingFast(timeNanos);
    if (woken != null && !due && alarm.isDue(timeNanos)) {
      ring();
    }
    if (due || approaching != wasApproaching) {
      LockSupport.unpark(woken);
    }
  }

  /** Returns whether the heap is nearly full, after the collection that a due alarm calls for. */
  boolean confirm(long timeNanos) {
    boolean full = alarm.confirm(timeNanos);
    approaching = alarm.isApproaching();
    due = false;
    return full;
  }

  boolean isNearlyFull() {
    return alarm.latest().isAbove(HeapUse.NEARLY_FULL);
  }

  /** Returns about how many objects the last collection left, sampled or not. */
  long objects(Tally survivors) {
    HeapUse use = alarm.latest();
    double otherBytes = Math.max(0, use.usedBytes() - survivors.bytes());
    return (long) (survivors.objects() + otherBytes / USUAL_OBJECT_BYTES);
  }

  List<String> notes() {
    return alarm.notes();
  }
}
