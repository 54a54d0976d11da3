package dev.statmem.sampler.aggregate;

import dev.statmem.Frame;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.SiteRow;
import dev.statmem.sampler.engine.Counters;
import dev.statmem.sampler.intake.Capture;
import dev.statmem.sampler.intake.Channel;
import dev.statmem.sampler.intake.Recognizer;
import dev.statmem.sampler.intake.rate.IntervalControl;
import dev.statmem.sampler.intake.region.EntryContext;
import dev.statmem.sampler.intake.region.RegionPath;
import dev.statmem.sampler.shim.KnownStacks;
import java.util.function.Consumer;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Knows the site of each key in the shim's table, teaches the shim new ones, and empties its ring.
 * It belongs to the aggregator.
 */
public final class StackSites {
  /** The JVM walks every stack until so many known ones have agreed, and then one in so many. */
  private static final int FIRST_COMPARISONS = 16;

  private static final int COMPARED_ONE_IN = Integer.getInteger("statmem.test.comparedOneIn", 512);

  /** A thread may have found a key just before it was dropped, and its sample is still to come. */
  private static final long GRACE_NANOS = 2_000_000_000;

  private static final int BATCH_SAMPLES = 256;

  private final Recognizer recognizer;
  private final IntervalControl control;
  private final Counters counters;
  private final long[] batch = new long[BATCH_SAMPLES * KnownStacks.SAMPLE_WORDS];
  private final @Nullable EntryContext[] entries = new EntryContext[BATCH_SAMPLES];
  private final Long2ObjectHashMap<SiteRow> known = new Long2ObjectHashMap<>();
  private Long2ObjectHashMap<SiteRow> dropped = new Long2ObjectHashMap<>();
  private Long2ObjectHashMap<SiteRow> droppedBefore = new Long2ObjectHashMap<>();
  private long droppedSinceNanos = System.nanoTime();
  private long comparisons;

  public StackSites(Recognizer recognizer, IntervalControl control, Counters counters) {
    this.recognizer = recognizer;
    this.control = control;
    this.counters = counters;
    recognizer.open(PinLimit.ofThisJvm().fromBytes());
    if (recognizer.isOn()) {
      // Links both now. Later, a thread that waits for us may hold the lock that linking takes.
      KnownStacks.forget(KnownStacks.learn(0, 0, 0));
    }
  }

  /** Hands over the samples that were in the ring before this call. */
  void drain(Channel heap, Consumer<Capture> handler) {
    int words = recognizer.run() == 0 ? 0 : batch.length;
    for (int left = KnownStacks.RING_SLOTS;
        left > 0 && words == batch.length;
        left -= BATCH_SAMPLES) {
      words = KnownStacks.drain(recognizer.run(), batch, entries);
      for (int at = 0; at < words; at += KnownStacks.SAMPLE_WORDS) {
        int sample = at / KnownStacks.SAMPLE_WORDS;
        EntryContext entry = entries[sample];
        entries[sample] = null;
        Capture capture = Capture.recognised(heap, batch, at);
        capture.setEntry(entry);
        handler.accept(capture);
      }
    }
  }

  /** Returns the site of a sample whose stack was recognised, or null if it has come too late. */
  @Nullable SiteRow recognised(long key) {
    counters.increment(Counter.RECOGNISED_SAMPLES);
    SiteRow site = known.get(key);
    site = site != null ? site : dropped.get(key);
    return site != null ? site : droppedBefore.get(key);
  }

  /** Takes the site that the JVM's own walk has given for a key: learns it, or compares it. */
  void walked(long key, SiteRow site, RegionPath regions) {
    if (!recognizer.isOn() || site.key().isOverflow()) {
      return;
    }
    SiteRow expected = known.get(key);
    if (expected == null) {
      learn(key, site, regions);
      return;
    }
    String difference = expected == site ? null : difference(expected.key(), site.key());
    if (difference != null) {
      counters.increment(Counter.FAILURES);
      recognizer.stop(
          "one was taken for another (" + difference + "), as earlier ones may have been");
    } else {
      known.put(key, site);
      counters.increment(Counter.COMPARED_STACKS);
      if (++comparisons == FIRST_COMPARISONS) {
        KnownStacks.setComparedShare(COMPARED_ONE_IN);
      }
    }
  }

  private void learn(long key, SiteRow site, RegionPath regions) {
    long ownBytes = regions.intervalBytes();
    long intervalBytes = ownBytes == IntervalControl.NONE ? control.intervalBytes() : ownBytes;
    long gapBytes = control.drawIntervalBytes(regions.finestIntervalBytes());
    known.put(key, site);
    long displaced =
        KnownStacks.learn(
            key,
            Math.min(intervalBytes, KnownStacks.MAX_INTERVAL_BYTES),
            Math.min(gapBytes, KnownStacks.MAX_GAP_BYTES));
    SiteRow loser = known.remove(displaced);
    if (loser != null) {
      drop(displaced, loser);
    }
  }

  /** Returns the first thing in which two sites differ, or null. */
  private static @Nullable String difference(SiteKey known, SiteKey walked) {
    for (int i = 0; i < Math.min(known.stack().size(), walked.stack().size()); i++) {
      Frame one = known.stack().get(i);
      Frame other = walked.stack().get(i);
      // The JVM may forget the source of a method that has been redefined.
      boolean sameButForSource =
          ((one.fileName() == null) != (other.fileName() == null)
                  || Math.min(one.lineNumber(), other.lineNumber()) <= 0)
              && one.className().equals(other.className())
              && one.methodName().equals(other.methodName());
      if (!one.equals(other) && !sameButForSource) {
        return one + " for " + other;
      }
    }
    if (known.stack().size() != walked.stack().size()) {
      return known.stack().size() + " frames for " + walked.stack().size();
    }
    return known.type().equals(walked.type()) ? null : known.type() + " for " + walked.type();
  }

  private void drop(long key, SiteRow site) {
    if (dropped.size() >= KnownStacks.CAPACITY) {
      endGrace();
    }
    dropped.put(key, site);
  }

  /** Forgets the keys of evicted sites, whose stacks no cap would count any more. */
  void purge() {
    for (var entries = known.entrySet().iterator(); entries.hasNext(); ) {
      entries.next();
      if (entries.getValue().isEvicted()) {
        KnownStacks.forget(entries.getLongKey());
        drop(entries.getLongKey(), entries.getValue());
        entries.remove();
      }
    }
  }

  /** Comes after all that was queued has been taken in. */
  void drained() {
    if (System.nanoTime() - droppedSinceNanos > GRACE_NANOS) {
      endGrace();
    }
  }

  private void endGrace() {
    droppedBefore = dropped;
    dropped = new Long2ObjectHashMap<>();
    droppedSinceNanos = System.nanoTime();
  }

  void close() {
    recognizer.close();
  }
}
