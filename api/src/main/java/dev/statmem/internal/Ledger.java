package dev.statmem.internal;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sums a run's events into profiles. The collector and the replay of a log both drive one, which is
 * why they agree. It belongs to one thread, and its caller caps the sites and followed samples.
 */
public final class Ledger {
  private static final int MAX_MEASUREMENTS = 10_000;

  /** A followed sample. Entries are linked in the order of their ids. */
  public static final class Entry {
    private final long id;
    private final int siteId;
    private final long sizeBytes;
    private final long intervalBytes;
    private double chance;
    private boolean survived;
    private long firstPoint = Long.MAX_VALUE;
    private @Nullable Entry previous;
    private @Nullable Entry next;

    private Entry(long id, int siteId, long sizeBytes, double chance, long intervalBytes) {
      this.id = id;
      this.siteId = siteId;
      this.sizeBytes = sizeBytes;
      this.chance = chance;
      this.intervalBytes = intervalBytes;
    }

    public long id() {
      return id;
    }

    public int siteId() {
      return siteId;
    }

    public long sizeBytes() {
      return sizeBytes;
    }

    public long intervalBytes() {
      return intervalBytes;
    }

    public double chance() {
      return chance;
    }

    public boolean survived() {
      return survived;
    }

    /** Returns the number of the first timeline point at which this counts as live. */
    long firstPoint() {
      return firstPoint;
    }

    private void addTo(TallyBuilder tally) {
      tally.addSample(sizeBytes, chance, intervalBytes);
    }
  }

  private static final class Row {
    final SiteKey key;
    final TallyBuilder allocated = new TallyBuilder();
    final TallyBuilder survived = new TallyBuilder();
    final TallyBuilder shortLived = new TallyBuilder();
    double thinnedBytes;

    Row(SiteKey key) {
      this.key = key;
    }
  }

  private final String runId;
  private final long startEpochMillis;
  private final List<Row> rows = new ArrayList<>();
  private final Deque<MeasurementData> measurements = new ArrayDeque<>();
  private final TallyBuilder heapAllocated = new TallyBuilder();
  private final TallyBuilder heapFollowed = new TallyBuilder();
  private final TallyBuilder heapUnfollowed = new TallyBuilder();
  private final TallyBuilder heapSurvived = new TallyBuilder();
  private final TallyBuilder heapShortLived = new TallyBuilder();
  private final TallyBuilder heapRaised = new TallyBuilder();
  private final TallyBuilder heapSurvivorsGone = new TallyBuilder();
  private final TimelineRecorder timeline = new TimelineRecorder();
  private double heapThinnedBytes;
  private @Nullable Entry oldest;
  private @Nullable Entry newest;
  private long followed;
  private long dead;
  private long abandoned;
  private long collections;

  public Ledger(String runId, long startEpochMillis) {
    this.runId = runId;
    this.startEpochMillis = startEpochMillis;
  }

  /** Adds a site and returns its id. Ids count up from 0. */
  public int addSite(SiteKey key) {
    rows.add(new Row(key));
    return rows.size() - 1;
  }

  public SiteKey site(int siteId) {
    return rows.get(siteId).key;
  }

  /** Counts a sample that is not followed. */
  public void count(int siteId, long sizeBytes, double chance, long intervalBytes) {
    rows.get(siteId).allocated.addSample(sizeBytes, chance, intervalBytes);
    if (isHeap(siteId)) {
      heapAllocated.addSample(sizeBytes, chance, intervalBytes);
    }
  }

  /** Counts a sample and follows it. */
  public Entry birth(int siteId, long sizeBytes, double chance, long intervalBytes) {
    Entry entry = new Entry(followed, siteId, sizeBytes, chance, intervalBytes);
    count(siteId, sizeBytes, chance, intervalBytes);
    followed++;
    entry.previous = newest;
    if (newest == null) {
      oldest = entry;
    } else {
      newest.next = entry;
    }
    newest = entry;
    if (isHeap(siteId)) {
      entry.addTo(heapFollowed);
    } else {
      entry.firstPoint = timeline.nextNumber();
    }
    return entry;
  }

  /** Counts samples of which only the sums are known. */
  public void countLost(int siteId, Tally tally) {
    rows.get(siteId).allocated.add(tally);
    if (isHeap(siteId)) {
      heapAllocated.add(tally);
    }
  }

  /** The sample outlived its first collection. */
  public void survival(Entry entry) {
    entry.survived = true;
    entry.addTo(rows.get(entry.siteId).survived);
    if (isHeap(entry.siteId)) {
      entry.addTo(heapSurvived);
      entry.firstPoint = timeline.nextNumber();
    }
  }

  public void death(Entry entry) {
    timeline.end(entry);
    if (!entry.survived) {
      entry.addTo(rows.get(entry.siteId).shortLived);
      if (isHeap(entry.siteId)) {
        entry.addTo(heapShortLived);
      }
    }
    unlink(entry);
    dead++;
  }

  /** The sample outlasted a thinning, and its overall chance is now lower. */
  public void reweigh(Entry entry, double chance) {
    boolean heap = isHeap(entry.siteId);
    if (heap) {
      unfollow(entry);
    }
    entry.chance = chance;
    if (heap) {
      entry.addTo(heapFollowed);
      if (entry.survived) {
        entry.addTo(heapRaised);
      }
    }
  }

  /** The sample lost a thinning. Had it won, it would have stood for {@code thinnedBytes}. */
  public void abandon(Entry entry, double thinnedBytes) {
    Row row = rows.get(entry.siteId);
    row.thinnedBytes = Math.max(row.thinnedBytes, thinnedBytes);
    if (isHeap(entry.siteId)) {
      heapThinnedBytes = Math.max(heapThinnedBytes, thinnedBytes);
    }
    unlink(entry);
    abandoned++;
  }

  /**
   * Notes collections, once their deaths and survivals have been counted.
   *
   * @param count how many ran since the last call; 0 for a mark that could not collect
   * @param showsLiveness whether one of them covered the whole heap
   * @param label a mark's label, or null
   */
  public void collected(long timeNanos, int count, boolean showsLiveness, @Nullable String label) {
    collections += count;
    Tally live = heapSurvived.build().plus(heapRaised.build()).minus(heapSurvivorsGone.build());
    timeline.addPoint(timeNanos, showsLiveness, label, live, heapAllocated.build());
  }

  public void measured(MeasurementData measurement) {
    if (measurements.size() == MAX_MEASUREMENTS) {
      measurements.removeFirst();
    }
    measurements.addLast(measurement);
  }

  /** Returns the heap totals in constant time. They match a snapshot's up to rounding. */
  public UsageData heapTotals() {
    return new UsageData(
        Amount.of(heapAllocated.build()),
        Amount.of(heapFollowed.build().minus(heapUnfollowed.build())),
        Amount.of(heapSurvived.build()),
        Amount.of(heapShortLived.build()),
        heapThinnedBytes);
  }

  /** Returns the profile so far. The ledger adds its own total and counters to {@code health}. */
  public ProfileData snapshot(long timeNanos, HealthData health) {
    List<@Nullable List<LiveSample>> live = new ArrayList<>(Collections.nCopies(rows.size(), null));
    for (Entry entry = oldest; entry != null; entry = entry.next) {
      List<LiveSample> samples = live.get(entry.siteId);
      if (samples == null) {
        samples = new ArrayList<>();
        live.set(entry.siteId, samples);
      }
      samples.add(new LiveSample(entry.id, entry.sizeBytes, entry.chance, entry.intervalBytes));
    }
    List<SiteData> sites = new ArrayList<>(rows.size());
    Map<String, Tally> lost = new HashMap<>();
    for (int id = 0; id < rows.size(); id++) {
      List<LiveSample> samples = live.get(id);
      SiteData site = siteData(id, samples == null ? List.of() : List.copyOf(samples));
      if (site.usage().hasSamples()) {
        sites.add(site);
      }
      if (site.key().isLost()) {
        String kind = site.key().resourceKind();
        lost.put(kind == null ? ProfileData.HEAP : kind, site.usage().allocated().added());
      }
    }
    Map<String, Long> counters = new HashMap<>(health.counters());
    counters.put(Counter.FOLLOWED_SAMPLES.key(), followed);
    counters.put(Counter.LIVE_SAMPLES.key(), countLive(sites));
    counters.put(Counter.DEAD_SAMPLES.key(), dead);
    counters.put(Counter.ABANDONED_SAMPLES.key(), abandoned);
    counters.put(Counter.COLLECTIONS.key(), collections);
    return new ProfileData(
        new Run(runId, startEpochMillis, 0, timeNanos, false),
        Collections.unmodifiableList(sites),
        (double) health.intervalBytes(),
        Map.copyOf(lost),
        health.withTotals(
            heapAllocated.bytes(),
            health.jvmAllocatedBytes(),
            health.liveBackedByCollection(),
            counters),
        timeline.build(entries()),
        List.copyOf(measurements));
  }

  private static long countLive(List<SiteData> sites) {
    long count = 0;
    for (SiteData site : sites) {
      count += site.liveSamples().size();
    }
    return count;
  }

  private SiteData siteData(int id, List<LiveSample> samples) {
    Row row = rows.get(id);
    TallyBuilder live = new TallyBuilder();
    for (LiveSample sample : samples) {
      live.addSample(sample.sizeBytes(), sample.chance(), sample.intervalBytes());
    }
    UsageData usage =
        new UsageData(
            Amount.of(row.allocated.build()),
            Amount.of(live.build()),
            Amount.of(row.survived.build()),
            Amount.of(row.shortLived.build()),
            row.thinnedBytes);
    return new SiteData(id, row.key, usage, samples, List.of());
  }

  private boolean isHeap(int siteId) {
    return rows.get(siteId).key.resourceKind() == null;
  }

  private List<Entry> entries() {
    List<Entry> entries = new ArrayList<>();
    for (Entry entry = oldest; entry != null; entry = entry.next) {
      entries.add(entry);
    }
    return entries;
  }

  private void unfollow(Entry entry) {
    entry.addTo(heapUnfollowed);
    if (entry.survived) {
      entry.addTo(heapSurvivorsGone);
    }
  }

  private void unlink(Entry entry) {
    if (isHeap(entry.siteId)) {
      unfollow(entry);
    }
    if (entry.previous == null) {
      oldest = entry.next;
    } else {
      entry.previous.next = entry.next;
    }
    if (entry.next == null) {
      newest = entry.previous;
    } else {
      entry.next.previous = entry.previous;
    }
    entry.previous = null;
    entry.next = null;
  }
}
