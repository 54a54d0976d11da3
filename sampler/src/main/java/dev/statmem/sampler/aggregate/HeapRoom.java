package dev.statmem.sampler.aggregate;

import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.HeapUse.Fullness;
import dev.statmem.internal.model.Tally;
import dev.statmem.ledger.Entry;
import dev.statmem.ledger.Ledger;
import dev.statmem.sampler.aggregate.Horizons.Horizon;
import dev.statmem.sampler.host.gc.HeapGauge;
import dev.statmem.sampler.jvm.AllocationCounters;
import dev.statmem.sampler.jvm.Jvm;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Follows how much room the heap has left, for the timeline and for the leak watch. */
public final class HeapRoom {
  private static final int USUAL_OBJECT_BYTES = 48;
  private static final double SIGMAS = 3;
  private static final long OUTLOOK_NANOS = 200_000_000;

  // A program that catches its errors may cause many, so the gap grows with the run's age.
  private static final long ALARM_GAP_NANOS = 1_000_000_000;
  private static final long LONGEST_ALARM_GAP_NANOS = 600 * ALARM_GAP_NANOS;

  private final HeapGauge gauge;
  private final long g1RegionBytes = Jvm.g1RegionBytes();
  private final long usedAtStartBytes = Jvm.heapBytesInUse();
  private final long allocatedAtStartBytes = AllocationCounters.programBytes();

  // The watch writes the first two, and the aggregator the third.
  private volatile @Nullable Thread watcher;
  private volatile boolean growing;
  private volatile Outlook outlook = new Outlook(HeapUse.UNKNOWN, 0, 0, 0, 0, 0, 0, 0);

  // These belong to the aggregator.
  private HeapUse latest = HeapUse.UNKNOWN;
  private double unsampledBytes = (double) usedAtStartBytes;
  private double metBytes;
  private double peakBytes;
  private long evidenceNanos;
  private long outlookNanos;
  private long roomyUntilNanos;
  private long alarms;
  private long nextErrorAlarmNanos;
  private boolean rung;
  private boolean rehearsed;
  private @Nullable String note;

  public HeapRoom(HeapGauge gauge) {
    this.gauge = gauge;
  }

  /** Names the thread to wake at an alarm. Any thread may call these three. */
  public void setWatcher(Thread thread) {
    watcher = thread;
  }

  /** A growing heap rings the alarm without waiting for a collection that may come too late. */
  public void setGrowing(boolean growing) {
    this.growing = growing;
  }

  public Outlook outlook() {
    return outlook;
  }

  /** Returns the heap's use after these collections, once the ledger has counted their deaths. */
  HeapUse afterCollections(Horizon horizon, Ledger ledger, LiveTable live, long timeNanos) {
    if (g1RegionBytes > 0) {
      gauge.setWasteBytes(horizon.seen().whole() > 0 ? regionEndBytes(ledger) : 0);
    }
    Tally survivors = ledger.heapSurvivors();
    double newerBytes =
        horizon.showsLiveness() ? ledger.heapTotals().live().bytes() - survivors.bytes() : 0;
    HeapUse use = gauge.read(horizon.seen(), survivors.bytes(), newerBytes);
    latest = use;
    evidenceNanos = horizon.showsLiveness() ? timeNanos : evidenceNanos;
    outlookNanos = 0;
    metBytes = survivors.bytes() + live.pinnedBytes();
    // The count may include garbage, but what no sample stands for is no more than we never saw.
    // In a long run, the noise of what was sampled is itself larger than a small heap.
    Tally allocated = ledger.heapTotals().allocated().added();
    double unseenBytes =
        allocatedAtStartBytes < 0
            ? use.usedBytes()
            : AllocationCounters.programBytes()
                - allocatedAtStartBytes
                - allocated.bytes()
                - SIGMAS * Math.sqrt(allocated.bytesVariance());
    double mostUnsampledBytes = usedAtStartBytes + Math.max(0, unseenBytes);
    unsampledBytes = Math.max(0, Math.min(use.usedBytes() - metBytes, mostUnsampledBytes));
    double mostBytes =
        survivors.bytes() + SIGMAS * Math.sqrt(survivors.bytesVariance()) + mostUnsampledBytes;
    HeapUse shown = use.exact() ? use : use.plus(Math.min(0, mostBytes - use.usedBytes()));
    if (use.exhausted() && timeNanos >= nextErrorAlarmNanos) {
      nextErrorAlarmNanos =
          timeNanos + Math.max(ALARM_GAP_NANOS, Math.min(LONGEST_ALARM_GAP_NANOS, timeNanos));
      ring(use, timeNanos);
    } else if (!Jvm.stopsTheWorld() && !shown.is(Fullness.NEARLY_FULL)) {
      // A concurrent collector's count has garbage, with which a busy program fills any heap.
      roomyUntilNanos = timeNanos + ALARM_GAP_NANOS;
    } else if (timeNanos >= roomyUntilNanos
        && (horizon.seen().count() > horizon.seen().partial() || horizon.showsLiveness())) {
      ringIfNearlyFull(shown, timeNanos);
    }
    // Under G1 the limit is lower after a full collection, so a share alone can fall by itself.
    rung &= growing || use.plus((double) gauge.wasteBytes()).is(Fullness.CROWDED);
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

  void setPeakBytes(double bytes) {
    peakBytes = bytes;
  }

  /** Comes after each of the aggregator's rounds. */
  void tick(LiveTable live, long timeNanos) {
    if (!rehearsed) {
      // Were the JDK's formatter first used in a full heap, it might stay broken for the program.
      rehearsed = !latest.plus(1 << 20).describe().isEmpty();
    }
    if (outlookNanos == 0 || (watcher != null && timeNanos - outlookNanos >= OUTLOOK_NANOS)) {
      renewOutlook(live, timeNanos);
    }
  }

  Outlook renewOutlook(LiveTable live, long timeNanos) {
    outlookNanos = timeNanos;
    Tally likely = live.likelyLive(/* onHeap= */ true);
    if (growing) {
      ringIfNearlyFull(latest.plus(likely.bytes() - metBytes), timeNanos);
    }
    boolean rang = alarms != outlook.alarms();
    outlook =
        new Outlook(
            latest,
            evidenceNanos,
            likely.bytes() + live.likelyLive(/* onHeap= */ false).bytes(),
            likely.bytes(),
            peakBytes,
            likely.bytes() + unsampledBytes,
            likely.objects() + unsampledBytes / USUAL_OBJECT_BYTES,
            alarms);
    if (rang) {
      LockSupport.unpark(watcher);
    }
    return outlook;
  }

  private void ringIfNearlyFull(HeapUse use, long timeNanos) {
    if (!rung && !use.exhausted() && use.is(Fullness.NEARLY_FULL)) {
      ring(use, timeNanos);
    }
  }

  private void ring(HeapUse use, long timeNanos) {
    rung = true;
    alarms++;
    note =
        (use.exhausted() ? "The heap ran out " : "The heap was nearly full ")
            + timeNanos / 1_000_000_000
            + " s into the run"
            + (use.exhausted() ? "." : ", with " + use.describe() + " in use.");
  }

  List<String> notes() {
    return note == null ? List.of() : List.of(note);
  }
}
