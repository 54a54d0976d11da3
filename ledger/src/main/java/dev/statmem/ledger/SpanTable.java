package dev.statmem.ledger;

import dev.statmem.internal.model.TimelineData;
import dev.statmem.internal.model.TimelineData.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Sums spans by site and points, in an open-addressed table of 28 bytes a slot. */
final class SpanTable {
  private static final int FIRST_SLOTS = 16;

  /** Enough for {@link TimelineData#MAX_POINTS}. The rest of a key is the site's id. */
  private static final int POINT_BITS = 8;

  private static final int POINT_MASK = (1 << POINT_BITS) - 1;
  private static final int SITE_SHIFT = 2 * POINT_BITS;

  // A slot with no samples is free.
  private long[] keys = new long[FIRST_SLOTS];
  private int[] samples = new int[FIRST_SLOTS];
  private double[] bytes = new double[FIRST_SLOTS];
  private double[] variances = new double[FIRST_SLOTS];
  private int size;

  int size() {
    return size;
  }

  void add(Span span) {
    if (size >= keys.length / 4 * 3) {
      grow();
    }
    long key =
        span.siteId() << SITE_SHIFT | (long) span.firstPoint() << POINT_BITS | span.lastPoint();
    add(key, (int) span.samples(), span.bytes(), span.bytesVariance());
  }

  SpanTable copy() {
    SpanTable copy = new SpanTable();
    copy.keys = keys.clone();
    copy.samples = samples.clone();
    copy.bytes = bytes.clone();
    copy.variances = variances.clone();
    copy.size = size;
    return copy;
  }

  /** Returns the spans by site and points, so that sums over them round alike in a replay. */
  List<Span> sorted() {
    long[] used = new long[size];
    int count = 0;
    for (int slot = 0; slot < keys.length; slot++) {
      if (samples[slot] != 0) {
        used[count++] = keys[slot];
      }
    }
    Arrays.sort(used);
    List<Span> spans = new ArrayList<>(size);
    for (long key : used) {
      spans.add(span(find(key)));
    }
    return spans;
  }

  /**
   * Returns a table in which some sites' spans belong to others; this one if none of them has any.
   */
  SpanTable withSiteIds(Map<Long, Long> newIds) {
    boolean moves = false;
    for (int slot = 0; slot < keys.length && !moves; slot++) {
      moves = samples[slot] != 0 && newIds.containsKey(keys[slot] >>> SITE_SHIFT);
    }
    if (!moves) {
      return this;
    }
    SpanTable moved = new SpanTable();
    for (Span span : sorted()) {
      long siteId = newIds.getOrDefault(span.siteId(), span.siteId());
      moved.add(
          new Span(
              siteId,
              span.firstPoint(),
              span.lastPoint(),
              span.samples(),
              span.bytes(),
              span.bytesVariance()));
    }
    return moved;
  }

  private Span span(int slot) {
    long key = keys[slot];
    int first = (int) (key >>> POINT_BITS) & POINT_MASK;
    int last = (int) key & POINT_MASK;
    return new Span(key >>> SITE_SHIFT, first, last, samples[slot], bytes[slot], variances[slot]);
  }

  private void add(long key, int moreSamples, double moreBytes, double moreVariance) {
    int slot = find(key);
    size += samples[slot] == 0 ? 1 : 0;
    keys[slot] = key;
    samples[slot] += moreSamples;
    bytes[slot] += moreBytes;
    variances[slot] += moreVariance;
  }

  private int find(long key) {
    int mask = keys.length - 1;
    int slot = (int) ((key * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(mask));
    while (samples[slot] != 0 && keys[slot] != key) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  /** Fills the new arrays before it swaps them in, so an OutOfMemoryError leaves this whole. */
  private void grow() {
    SpanTable larger = new SpanTable();
    int slots = keys.length * 2;
    larger.keys = new long[slots];
    larger.samples = new int[slots];
    larger.bytes = new double[slots];
    larger.variances = new double[slots];
    for (int slot = 0; slot < keys.length; slot++) {
      if (samples[slot] != 0) {
        larger.add(keys[slot], samples[slot], bytes[slot], variances[slot]);
      }
    }
    keys = larger.keys;
    samples = larger.samples;
    bytes = larger.bytes;
    variances = larger.variances;
  }
}
