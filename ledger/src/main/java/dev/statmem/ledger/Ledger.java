package dev.statmem.ledger;

import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.HealthData;
import dev.statmem.internal.model.LiveSample;
import dev.statmem.internal.model.MeasurementData;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.Run;
import dev.statmem.internal.model.SiteData;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TallyBuilder;
import dev.statmem.internal.model.UsageData;
import dev.statmem.ledger.LedgerState.Followed;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sums a run's events into profiles. The aggregator and the replay of a log both drive one, which
 * is why they agree. It belongs to one thread, and its caller caps the sites and followed samples.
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
    private long firstPoint = Followed.NO_POINT;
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

    /** See {@link Followed#firstPoint()}. */
    long firstPoint() {
      return firstPoint;
    }

    private LiveSample sample() {
      return new LiveSample(id, sizeBytes, chance, intervalBytes);
    }

    private void addTo(TallyBuilder tally) {
      tally.addSample(sizeBytes, chance, intervalBytes);
    }
  }

  private record Row(SiteKey key, Account account) {}

  private final String runId;
  private final long startEpochMillis;
  private final List<Row> rows = new ArrayList<>();
  private final Deque<MeasurementData> measurements = new ArrayDeque<>();
  private final Account heap = new Account();
  private final TallyBuilder heapFollowed = new TallyBuilder();
  private final TallyBuilder heapUnfollowed = new TallyBuilder();
  private final TallyBuilder survivorsAdded = new TallyBuilder();
  private final TallyBuilder survivorsRemoved = new TallyBuilder();
  private final TimelineRecorder timeline = new TimelineRecorder();
  private Journal journal = Journal.NONE;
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

  public String runId() {
    return runId;
  }

  public long startEpochMillis() {
    return startEpochMillis;
  }

  /** Tells a journal of every change from now on. */
  public void setJournal(Journal journal) {
    this.journal = journal;
  }

  /** Adds a site and returns its id. Ids count up from 0. */
  public int addSite(SiteKey key) {
    rows.add(new Row(key, new Account()));
    journal.site(key);
    return rows.size() - 1;
  }

  public SiteKey site(int siteId) {
    return rows.get(siteId).key;
  }

  /** Counts a sample that is not followed. */
  public void count(int siteId, long sizeBytes, double chance, long intervalBytes) {
    allocate(siteId, sizeBytes, chance, intervalBytes);
    journal.sample(siteId, sizeBytes, chance, intervalBytes, /* followed= */ false);
  }

  /**
   * Counts a sample and follows it. On the timeline a virtual size is live from now on, and an
   * object from its {@link #survival}.
   */
  public Entry birth(int siteId, long sizeBytes, double chance, long intervalBytes) {
    Entry entry = new Entry(followed, siteId, sizeBytes, chance, intervalBytes);
    allocate(siteId, sizeBytes, chance, intervalBytes);
    followed++;
    link(entry);
    if (isHeap(siteId)) {
      entry.addTo(heapFollowed);
    } else {
      entry.firstPoint = timeline.nextNumber();
    }
    journal.sample(siteId, sizeBytes, chance, intervalBytes, /* followed= */ true);
    return entry;
  }

  /** Counts samples of which only the sums are known. */
  public void countLost(int siteId, Tally tally) {
    account(siteId).allocated.add(tally);
    if (isHeap(siteId)) {
      heap.allocated.add(tally);
    }
    journal.lost(siteId, tally);
  }

  /** The sample outlived its first collection. */
  public void survival(Entry entry) {
    entry.survived = true;
    entry.addTo(account(entry.siteId).survived);
    if (isHeap(entry.siteId)) {
      entry.addTo(heap.survived);
      entry.addTo(survivorsAdded);
      entry.firstPoint = timeline.nextNumber();
    }
    journal.survival(entry.id);
  }

  public void death(Entry entry) {
    timeline.end(entry);
    if (!entry.survived) {
      entry.addTo(account(entry.siteId).shortLived);
      if (isHeap(entry.siteId)) {
        entry.addTo(heap.shortLived);
      }
    }
    addToHeap(entry, heapUnfollowed, survivorsRemoved);
    unlink(entry);
    dead++;
    journal.death(entry.id);
  }

  /** The sample outlasted a thinning, and its overall chance is now lower. */
  public void reweigh(Entry entry, double chance) {
    addToHeap(entry, heapUnfollowed, survivorsRemoved);
    entry.chance = chance;
    addToHeap(entry, heapFollowed, survivorsAdded);
    journal.reweigh(entry.id, chance);
  }

  /** The sample lost a thinning. Had it won, it would have stood for {@code thinnedBytes}. */
  public void abandon(Entry entry, double thinnedBytes) {
    account(entry.siteId).thinnedTo(thinnedBytes);
    if (isHeap(entry.siteId)) {
      heap.thinnedTo(thinnedBytes);
    }
    addToHeap(entry, heapUnfollowed, survivorsRemoved);
    unlink(entry);
    abandoned++;
    journal.abandon(entry.id, thinnedBytes);
  }

  /**
   * Notes collections, once their deaths and survivals have been counted.
   *
   * @param count how many ran since the last call; 0 for a mark that could not collect
   * @param showsLiveness whether one of them covered the whole heap
   * @param label a mark's label, or null
   */
  public void collected(long timeNanos, int count, boolean showsLiveness, @Nullable String label) {
    Tally live = survivorsAdded.build().minus(survivorsRemoved.build());
    timeline.addPoint(
        timeNanos, showsLiveness, label == null ? null : own(label), live, heap.allocated.build());
    collections += count;
    journal.collected(timeNanos, count, showsLiveness, label);
  }

  public void measured(MeasurementData measurement) {
    if (measurements.size() == MAX_MEASUREMENTS) {
      measurements.removeFirst();
    }
    measurements.addLast(
        new MeasurementData(
            own(measurement.name()),
            measurement.timeNanos(),
            measurement.usage(),
            measurement.resolutionBytes()));
    journal.measured(measurement);
  }

  /** Returns the heap totals in constant time. They match a snapshot's up to rounding. */
  public UsageData heapTotals() {
    return heap.usage(heapFollowed.build().minus(heapUnfollowed.build()));
  }

  /** Returns the followed samples, by rising id. */
  public List<Entry> entries() {
    List<Entry> entries = new ArrayList<>();
    for (Entry entry = oldest; entry != null; entry = entry.next) {
      entries.add(entry);
    }
    return entries;
  }

  /** Returns the profile so far. The ledger adds its own total and counters to {@code health}. */
  public ProfileData snapshot(long timeNanos, HealthData health) {
    List<Entry> entries = entries();
    Map<Integer, List<LiveSample>> live = new HashMap<>();
    for (Entry entry : entries) {
      List<LiveSample> samples = live.get(entry.siteId);
      if (samples == null) {
        samples = new ArrayList<>();
        live.put(entry.siteId, samples);
      }
      samples.add(entry.sample());
    }
    List<SiteData> sites = new ArrayList<>(rows.size());
    Map<String, Tally> lost = new HashMap<>();
    for (int id = 0; id < rows.size(); id++) {
      SiteData site = siteData(id, List.copyOf(live.getOrDefault(id, List.of())));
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
    counters.put(Counter.LIVE_SAMPLES.key(), (long) entries.size());
    counters.put(Counter.DEAD_SAMPLES.key(), dead);
    counters.put(Counter.ABANDONED_SAMPLES.key(), abandoned);
    counters.put(Counter.COLLECTIONS.key(), collections);
    return new ProfileData(
        new Run(runId, startEpochMillis, 0, timeNanos, false),
        Collections.unmodifiableList(sites),
        (double) health.intervalBytes(),
        Map.copyOf(lost),
        health.toBuilder().estimatedBytes(heap.allocated.bytes()).counters(counters).build(),
        timeline.build(entries),
        List.copyOf(measurements));
  }

  /** Returns what {@link #restore} needs. */
  public LedgerState state() {
    List<LedgerState.Row> sites = new ArrayList<>();
    for (Row row : rows) {
      sites.add(new LedgerState.Row(row.key, row.account.usage(Tally.ZERO)));
    }
    List<Followed> samples = new ArrayList<>();
    for (Entry entry : entries()) {
      samples.add(new Followed(entry.siteId, entry.sample(), entry.survived, entry.firstPoint));
    }
    LedgerState.Totals totals =
        new LedgerState.Totals(
            followed,
            dead,
            abandoned,
            collections,
            heap.allocated.build(),
            survivorsAdded.build(),
            survivorsRemoved.build());
    return new LedgerState(
        totals, sites, samples, timeline.build(List.of()), List.copyOf(measurements));
  }

  /** Takes on another ledger's state. This one must be empty. */
  public void restore(LedgerState state) {
    followed = state.totals().followed();
    dead = state.totals().dead();
    abandoned = state.totals().abandoned();
    collections = state.totals().collections();
    heap.allocated.add(state.totals().allocated());
    survivorsAdded.add(state.totals().survivorsAdded());
    survivorsRemoved.add(state.totals().survivorsRemoved());
    for (LedgerState.Row row : state.sites()) {
      int siteId = addSite(row.key());
      account(siteId).allocated.add(row.usage().allocated().added());
      account(siteId).addFates(row.usage());
      if (isHeap(siteId)) {
        heap.addFates(row.usage());
      }
    }
    for (Followed saved : state.samples()) {
      LiveSample sample = saved.sample();
      Entry entry =
          new Entry(
              sample.id(),
              saved.siteId(),
              sample.sizeBytes(),
              sample.chance(),
              sample.intervalBytes());
      entry.survived = saved.survived();
      entry.firstPoint = saved.firstPoint();
      link(entry);
      if (isHeap(entry.siteId)) {
        entry.addTo(heapFollowed);
      }
    }
    timeline.restore(state.timeline());
    measurements.addAll(state.measurements());
  }

  /** Copies a string of the program's. Keeping the original would show up as a leak of its own. */
  private static String own(String text) {
    return new String(text.toCharArray());
  }

  private SiteData siteData(int id, List<LiveSample> samples) {
    TallyBuilder live = new TallyBuilder();
    for (LiveSample sample : samples) {
      live.addSample(sample.sizeBytes(), sample.chance(), sample.intervalBytes());
    }
    return new SiteData(id, site(id), account(id).usage(live.build()), samples, List.of());
  }

  private Account account(int siteId) {
    return rows.get(siteId).account;
  }

  private boolean isHeap(int siteId) {
    return site(siteId).resourceKind() == null;
  }

  private void allocate(int siteId, long sizeBytes, double chance, long intervalBytes) {
    account(siteId).allocated.addSample(sizeBytes, chance, intervalBytes);
    if (isHeap(siteId)) {
      heap.allocated.addSample(sizeBytes, chance, intervalBytes);
    }
  }

  private void addToHeap(Entry entry, TallyBuilder all, TallyBuilder survivors) {
    if (isHeap(entry.siteId)) {
      entry.addTo(all);
      if (entry.survived) {
        entry.addTo(survivors);
      }
    }
  }

  private void link(Entry entry) {
    entry.previous = newest;
    if (newest == null) {
      oldest = entry;
    } else {
      newest.next = entry;
    }
    newest = entry;
  }

  private void unlink(Entry entry) {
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
