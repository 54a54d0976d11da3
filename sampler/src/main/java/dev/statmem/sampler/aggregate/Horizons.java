package dev.statmem.sampler.aggregate;

import dev.statmem.sampler.host.gc.CollectionWatch;
import dev.statmem.sampler.host.gc.CollectionWatch.Collections;
import dev.statmem.sampler.host.gc.Forced;
import dev.statmem.sampler.intake.Epochs;
import dev.statmem.sampler.jvm.Jvm;

/** Works out which samples the collections so far have met. It belongs to the aggregator. */
public final class Horizons {
  /**
   * What the collections since the last look have shown.
   *
   * @param anyBefore the epoch before which every sample has met some collection
   * @param wholeBefore the epoch before which every sample was born ahead of one that covered the
   *     whole heap; 0 if none has just ended
   */
  record Horizon(Collections seen, boolean showsLiveness, long anyBefore, long wholeBefore) {
    int count() {
      return seen.count();
    }
  }

  private final CollectionWatch watch;
  private final Epochs epochs;

  /** Its own major cycles judge an object only once that is old, and so run behind the heap. */
  private final boolean sparesYoung = Jvm.hasGenerationalZgc();

  private long epochAtLastLook;

  /** An epoch that had begun before G1's latest cycle ended, and so before its next one began. */
  private long epochInLastCycle;

  public Horizons(CollectionWatch watch, Epochs epochs) {
    this.watch = watch;
    this.epochs = epochs;
  }

  /** Comes before any sample is looked at, or one that died could be taken for a survivor. */
  Horizon look() {
    long earlierEpoch = epochAtLastLook;
    epochAtLastLook = epochs.current();
    Collections seen = watch.poll();
    if (seen != null && seen.partial() + seen.whole() > 0 && watch.clearsAllYoungSamples()) {
      // A crowded survivor space promotes the canaries, and they then miss this collection.
      epochs.collectedSince(earlierEpoch);
    }
    long anyBefore = epochs.collectedBefore();
    if (seen == null) {
      return new Horizon(Collections.NONE, false, anyBefore, 0);
    }
    epochs.renew();
    long wholeBefore = Math.min(anyBefore, beforeStartOfWhole(seen, earlierEpoch));
    if (seen.g1Cycles() > 0) {
      epochInLastCycle = earlierEpoch;
    }
    return new Horizon(seen, seen.clearedOld() && !sparesYoung, anyBefore, wholeBefore);
  }

  /**
   * A young collection during a cycle or after it ends epochs too, so they can't tell its start.
   */
  private long beforeStartOfWhole(Collections seen, long earlierEpoch) {
    if (!seen.clearedOld()) {
      return 0;
    } else if (seen.whole() > 0 && seen.partial() == 0) {
      return Long.MAX_VALUE;
    }
    return seen.whole() > 0 || seen.g1Cycles() > 1 ? earlierEpoch : epochInLastCycle;
  }

  /** As {@link #look}, after a collection that was asked for just after that cut. */
  Horizon lookAfter(Forced forced, long cut) {
    if (forced == Forced.NOTHING) {
      return look();
    }
    epochs.collectedSince(cut);
    boolean trusted = forced == Forced.WHOLE_HEAP;
    // What was born while it ran has not been through it, whatever the canaries say.
    return new Horizon(look().seen(), trusted, cut, trusted ? cut : 0);
  }
}
