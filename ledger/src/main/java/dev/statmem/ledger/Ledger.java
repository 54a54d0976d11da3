package dev.statmem.ledger;

import dev.statmem.Health;
import dev.statmem.Measurement;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.HeavyEntry;
import dev.statmem.internal.model.LiveSample;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.Run;
import dev.statmem.internal.model.SiteFilter;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TallyBuilder;
import dev.statmem.internal.model.TimelineData;
import dev.statmem.ledger.LedgerState.SavedSample;
import dev.statmem.ledger.LedgerState.SavedSite;
import dev.statmem.ledger.compare.HealthBuilder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Sums a run's events into profiles. The aggregator and the replay of a log both drive one, which
 * is why they agree. It belongs to one thread, and its caller caps the sites and followed samples.
 */
public final class Ledger {
  private static final int MAX_MEASUREMENTS = 10_000;
  private static final double EXCESS_SIGMAS = 3;

  /** A site, and the overflow row that takes its figures. */
  public record Fold(SiteRow site, SiteRow into) {}

  private final String runId;
  private final long startEpochMillis;
  private final List<SiteRow> rows = new ArrayList<>();
  private final Deque<Measurement> measurements = new ArrayDeque<>();
  private final Map<String, List<HeavyEntry>> heaviest = new TreeMap<>();
  private final Account heap = new Account();
  private final Balance heapFollowed = new Balance();
  private final Balance heapSurvivors = new Balance();
  private final TimelineRecorder timeline = new TimelineRecorder();
  private final PeakRecorder peak = new PeakRecorder();
  private Journal journal = Journal.NONE;
  private @Nullable Dates dates;
  private @Nullable Dates toldDates;
  private @Nullable Entry oldest;
  private @Nullable Entry newest;
  private long nextSiteId;
  private long samples;
  private long followed;
  private long live;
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
    toldDates = null;
  }

  /** Dates the events that follow. A ledger that is given no dates keeps no lifetimes. */
  public void setDates(Dates dates) {
    this.dates = dates;
  }

  /** Returns the dates for an event. The journal hears only of those that are used. */
  @SuppressWarnings("ReferenceEquality")
  private @Nullable Dates useDates() {
    if (dates != null && dates != toldDates) {
      toldDates = dates;
      journal.dates(dates);
    }
    return dates;
  }

  public long collections() {
    return collections;
  }

  /** Returns the most heap that a collection has shown to be live. */
  public double peakBytes() {
    return peak.bytes();
  }

  /** Adds a site. Ids count up from 0, and none is used twice. */
  public SiteRow addSite(SiteKey key) {
    SiteRow row = new SiteRow(nextSiteId, key);
    rows.add(row);
    nextSiteId++;
    journal.site(key);
    return row;
  }

  /** Returns the site with this id, or null if there is none or it was evicted. */
  public @Nullable SiteRow site(long id) {
    int low = 0;
    int high = rows.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (rows.get(middle).id() < id) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < rows.size() && rows.get(low).id() == id ? rows.get(low) : null;
  }

  /**
   * Forgets sites, each of which {@link SiteRow#canFoldInto} its row. That takes their figures,
   * their history and their followed samples, so no total changes.
   */
  public void evict(List<Fold> folds) {
    Map<Long, Long> newIds = new HashMap<>();
    List<Usage> usages = new ArrayList<>();
    for (Fold fold : folds) {
      newIds.put(fold.site.id(), fold.into.id());
      usages.add(fold.site.account.usage(Tally.ZERO));
    }
    timeline.moveSpans(newIds);
    // Nothing is allocated from here on, so a full heap can't leave a site counted twice.
    for (int i = 0; i < folds.size(); i++) {
      folds.get(i).into.account.add(usages.get(i));
      folds.get(i).site.foldInto(folds.get(i).into);
    }
    int kept = 0;
    for (int i = 0; i < rows.size(); i++) {
      if (!rows.get(i).evicted) {
        rows.set(kept++, rows.get(i));
      }
    }
    while (rows.size() > kept) {
      rows.remove(rows.size() - 1);
    }
    journal.evicted(folds);
    for (Fold fold : folds) {
      fold.into.inherit(fold.site.peak, fold.site.lifetimes());
    }
  }

  /** Counts a sample that is not followed. */
  public void count(SiteRow site, long sizeBytes, double chance, long intervalBytes) {
    allocate(site, sizeBytes, chance, intervalBytes);
    journal.sample(site.id(), sizeBytes, chance, intervalBytes, /* followed= */ false);
  }

  /**
   * Counts a sample and follows it. On the timeline a virtual size is live from now on, and an
   * object from its {@link #survival}.
   */
  public Entry birth(SiteRow site, long sizeBytes, double chance, long intervalBytes) {
    Entry entry = new Entry(followed, site, sizeBytes, chance, intervalBytes);
    Dates now = site.isHeap() ? useDates() : null;
    entry.age = now == null ? null : new Age(now.bornAfter(), now.bornBy(), null, false);
    allocate(site, sizeBytes, chance, intervalBytes);
    followed++;
    link(entry);
    if (!site.isHeap()) {
      entry.firstPoint = timeline.nextNumber();
    }
    journal.sample(site.id(), sizeBytes, chance, intervalBytes, /* followed= */ true);
    return entry;
  }

  /** Counts samples of which only the sums are known. */
  public void countLost(SiteRow site, Tally tally) {
    site.account.allocated.add(tally);
    if (site.isHeap()) {
      heap.allocated.add(tally);
    }
    journal.lost(site.id(), tally);
  }

  /** The sample outlived its first collection. */
  public void survival(Entry entry) {
    entry.survived = true;
    entry.site().survivors.add(entry);
    entry.addTo(entry.site().account.survived);
    if (entry.site().isHeap()) {
      entry.addTo(heap.survived);
      entry.addTo(heapSurvivors.added);
      entry.firstPoint = timeline.nextNumber();
    }
    journal.survival(entry.id());
  }

  /**
   * The sample is in the old generation, so young collections no longer tell whether it lives.
   *
   * @param promoted whether its death is to count as one in the old generation
   */
  public void old(Entry entry, boolean promoted) {
    Dates now = useDates();
    if (entry.age != null && now != null) {
      entry.age = entry.age.old(now, promoted);
      journal.old(entry.id(), promoted);
    }
  }

  public void death(Entry entry) {
    timeline.end(entry);
    Dates now = entry.age == null ? null : useDates();
    if (entry.age != null && now != null) {
      entry.site().lifetimeAccount().file(entry, entry.age, now, /* dead= */ true);
    }
    if (!entry.survived) {
      entry.addTo(entry.site().account.shortLived);
      if (entry.site().isHeap()) {
        entry.addTo(heap.shortLived);
      }
    }
    unlink(entry);
    dead++;
    journal.death(entry.id());
  }

  /** The sample outlasted a thinning, and its overall chance is now lower. */
  public void reweigh(Entry entry, double chance) {
    addToHeap(entry, heapFollowed.removed, heapSurvivors.removed);
    entry.site().release(entry);
    entry.chance = chance;
    entry.site().hold(entry);
    addToHeap(entry, heapFollowed.added, heapSurvivors.added);
    journal.reweigh(entry.id(), chance);
  }

  /** The sample lost a thinning. Had it won, it would have stood for {@code thinnedBytes}. */
  public void abandon(Entry entry, double thinnedBytes) {
    entry.site().account.thinnedTo(thinnedBytes);
    if (entry.site().isHeap()) {
      heap.thinnedTo(thinnedBytes);
    }
    unlink(entry);
    abandoned++;
    journal.abandon(entry.id(), thinnedBytes);
  }

  /**
   * Notes collections, once their deaths and survivals have been counted.
   *
   * @param count how many ran since the last call; 0 for a mark that could not collect
   * @param showsLiveness whether one of them covered the whole heap
   * @param label a mark's label, or null
   */
  public void collected(
      long timeNanos,
      int count,
      boolean showsLiveness,
      @Nullable String label,
      HeapUse use,
      Resident resident) {
    rebaseIfDue();
    if (count > 0 || showsLiveness) {
      useDates();
    }
    if (showsLiveness) {
      peak.consider(timeNanos, oldest, rows);
    }
    timeline.addPoint(
        timeNanos,
        showsLiveness,
        label == null ? null : own(label),
        heapSurvivors.now(),
        heap.allocated.build(),
        use,
        resident);
    collections += count;
    journal.collected(timeNanos, count, showsLiveness, label, use, resident);
  }

  /** Adds a point that no collection or mark has made. */
  public void tick(long timeNanos, Resident resident) {
    collected(timeNanos, 0, false, null, HeapUse.UNKNOWN, resident);
  }

  /** Each by itself, since only the survivors' is saved, and a replay must rebase it alike. */
  private void rebaseIfDue() {
    boolean all = heapFollowed.needsRebase(live);
    boolean survivors = heapSurvivors.needsRebase(live);
    if (all || survivors) {
      TallyBuilder allNow = new TallyBuilder();
      TallyBuilder survivorsNow = new TallyBuilder();
      for (Entry entry = oldest; entry != null; entry = entry.next) {
        addToHeap(entry, allNow, survivorsNow);
      }
      heapFollowed.rebase(allNow);
      if (survivors) {
        heapSurvivors.rebase(survivorsNow);
      }
    }
  }

  public void measured(Measurement measurement) {
    if (measurements.size() == MAX_MEASUREMENTS) {
      measurements.removeFirst();
    }
    measurements.addLast(
        new Measurement(
            own(measurement.name()),
            measurement.timeNanos(),
            measurement.usage(),
            measurement.resolutionBytes()));
    journal.measured(measurement);
  }

  /** Replaces a region's heaviest entries. The caller caps the regions that have any. */
  public void setHeaviest(String region, List<HeavyEntry> entries) {
    if (entries.isEmpty()) {
      heaviest.remove(region);
    } else {
      heaviest.put(region, entries);
    }
    journal.heaviest(region, entries);
  }

  public Map<String, List<HeavyEntry>> heaviest() {
    return Collections.unmodifiableMap(heaviest);
  }

  /** Returns the heap totals in constant time. They match a snapshot's up to rounding. */
  public Usage heapTotals() {
    Tally all = heapFollowed.now();
    double excessBytes = excessBytes(all.bytes(), 0);
    return heap.usage(excessBytes > 0 ? all.times(1 - excessBytes / all.bytes()) : all);
  }

  /** Returns the heap totals of a snapshot in which only these samples are live. */
  public Usage heapTotals(List<Entry> countedAsLive) {
    StandIns standIns = standIns();
    TallyBuilder sum = new TallyBuilder();
    for (Entry entry : countedAsLive) {
      if (entry.site().isHeap()) {
        standIns.sample(entry).addTo(sum);
      }
    }
    return heap.usage(sum.build());
  }

  /**
   * Returns by how much the followed samples exceed what the heap can hold by the JVM's count.
   *
   * @param youngBytes those of them that the count can't have included. A point is made a while
   *     after its collection, so these may be more than what was allocated since.
   */
  private double excessBytes(double followedBytes, double youngBytes) {
    TimelineData.Point counted = timeline.latestCount();
    return counted == null
        ? 0
        : followedBytes
            - counted.heap().usedBytes()
            - Math.max(youngBytes, heap.allocated.bytes() - counted.allocated().bytes())
            - EXCESS_SIGMAS * Math.sqrt(counted.live().bytesVariance());
  }

  private StandIns standIns() {
    // Summed anew, since a replay would round the running sum otherwise.
    double followedBytes = 0;
    double youngBytes = 0;
    for (Entry entry = oldest; entry != null; entry = entry.next) {
      double bytes = entry.site().isHeap() ? entry.sizeBytes() / entry.chance() : 0;
      followedBytes += bytes;
      youngBytes += StandIns.isYoung(entry) ? bytes : 0;
    }
    double excessBytes = excessBytes(followedBytes, youngBytes);
    return new StandIns(excessBytes > 0 ? entries() : List.of(), excessBytes);
  }

  /** Returns the followed heap samples that have outlived a collection, in constant time. */
  public Tally heapSurvivors() {
    return heapSurvivors.now();
  }

  /** Returns the heap bytes allocated in each region, those nested in it included. */
  public Map<String, Double> allocatedByRegion() {
    Map<String, Double> bytes = new HashMap<>();
    for (SiteRow row : rows) {
      if (row.isHeap()) {
        for (String region : row.key().regions()) {
          bytes.merge(region, row.account.allocated.bytes(), Double::sum);
        }
      }
    }
    return bytes;
  }

  /** Returns the live bytes of each resource kind that has any. */
  public Map<String, Double> liveByKind() {
    Map<String, Double> bytes = new HashMap<>();
    for (Entry entry = oldest; entry != null; entry = entry.next) {
      String kind = entry.site().key().resourceKind();
      if (kind != null) {
        bytes.merge(kind, entry.sizeBytes() / entry.chance(), Double::sum);
      }
    }
    return bytes;
  }

  /** Returns the followed samples, by rising id. */
  public List<Entry> entries() {
    List<Entry> entries = new ArrayList<>();
    for (Entry entry = oldest; entry != null; entry = entry.next) {
      entries.add(entry);
    }
    return entries;
  }

  /** Returns the health with the ledger's own total and counters added. */
  public Health complete(Health health) {
    return HealthBuilder.from(health)
        .estimatedBytes(heap.allocated.bytes())
        .count(Counter.FOLLOWED_SAMPLES, followed)
        .count(Counter.LIVE_SAMPLES, live)
        .count(Counter.DEAD_SAMPLES, dead)
        .count(Counter.ABANDONED_SAMPLES, abandoned)
        .count(Counter.COLLECTIONS, collections)
        .count(Counter.EVICTED_SITES, nextSiteId - rows.size())
        .build();
  }

  /** Returns the profile so far, in which every followed sample is live. */
  public Profile snapshot(long timeNanos, Health health) {
    return snapshot(timeNanos, health, entries());
  }

  /** Returns the profile so far, in which only these samples, given by rising id, are live. */
  public Profile snapshot(long timeNanos, Health health, List<Entry> countedAsLive) {
    Map<SiteRow, List<LiveSample>> liveBySite = new HashMap<>();
    StandIns standIns = standIns();
    for (Entry entry : countedAsLive) {
      liveBySite
          .computeIfAbsent(entry.site(), unused -> new ArrayList<>())
          .add(standIns.sample(entry));
    }
    Map<SiteRow, LifetimeAccount> stillLive = lifetimesOfFollowed();
    List<Site> sites = new ArrayList<>(rows.size());
    Map<String, Tally> lost = new HashMap<>();
    for (SiteRow row : rows) {
      Site site =
          siteData(
              row,
              List.copyOf(liveBySite.getOrDefault(row, List.of())),
              stillLive.get(row),
              health);
      if (site.usage().hasSamples()) {
        sites.add(site);
      }
      if (site.key().isLost()) {
        String kind = site.key().resourceKind();
        lost.put(kind == null ? Profile.HEAP : kind, site.usage().allocated().added());
      }
    }
    return new Profile(
        new Run(runId, startEpochMillis, 0, timeNanos, false),
        Collections.unmodifiableList(sites),
        (double) health.intervalBytes(),
        Map.copyOf(lost),
        complete(health),
        timeline.build(entries()),
        peak.peak(),
        List.copyOf(measurements),
        heaviest.values().stream().flatMap(List::stream).toList(),
        SiteFilter.NONE,
        Arithmetic.INSTANCE);
  }

  private Map<SiteRow, LifetimeAccount> lifetimesOfFollowed() {
    Map<SiteRow, LifetimeAccount> accounts = new HashMap<>();
    for (Entry entry = oldest; entry != null; entry = entry.next) {
      if (entry.age != null && dates != null) {
        accounts
            .computeIfAbsent(entry.site(), unused -> new LifetimeAccount())
            .file(entry, entry.age, dates, /* dead= */ false);
      }
    }
    return accounts;
  }

  /** Returns what {@link #restore} needs. */
  public LedgerState state() {
    List<SavedSite> sites = new ArrayList<>();
    for (SiteRow row : rows) {
      sites.add(
          new SavedSite(
              row.id(), row.key(), row.account.usage(Tally.ZERO), row.peak, row.lifetimes()));
    }
    List<SavedSample> saved = new ArrayList<>();
    for (Entry entry : entries()) {
      saved.add(
          new SavedSample(
              entry.site().id(), entry.sample(), entry.survived, entry.firstPoint, entry.age));
    }
    LedgerState.Totals totals =
        new LedgerState.Totals(
            followed,
            dead,
            abandoned,
            collections,
            heap.allocated.build(),
            heapSurvivors.added.build(),
            heapSurvivors.removed.build(),
            nextSiteId);
    return new LedgerState(
        totals,
        sites,
        saved,
        timeline.build(List.of()),
        List.copyOf(measurements),
        peak.peak(),
        peak.bytes(),
        dates);
  }

  /** Takes on another ledger's state. This one must be empty. */
  public void restore(LedgerState state) {
    followed = state.totals().followed();
    dead = state.totals().dead();
    abandoned = state.totals().abandoned();
    collections = state.totals().collections();
    nextSiteId = Math.max(state.totals().sitesAdded(), state.sites().size());
    heap.allocated.add(state.totals().allocated());
    heapSurvivors.added.add(state.totals().survivorsAdded());
    heapSurvivors.removed.add(state.totals().survivorsRemoved());
    for (SavedSite saved : state.sites()) {
      SiteRow row = new SiteRow(saved.id(), saved.key());
      rows.add(row);
      row.account.add(saved.usage());
      row.inherit(saved.peak(), saved.lifetimes());
      if (row.isHeap()) {
        heap.addFates(saved.usage());
      }
    }
    for (SavedSample saved : state.samples()) {
      LiveSample sample = saved.sample();
      SiteRow site = Objects.requireNonNull(site(saved.siteId()));
      Entry entry =
          new Entry(sample.id(), site, sample.sizeBytes(), sample.chance(), sample.intervalBytes());
      entry.survived = saved.survived();
      entry.firstPoint = saved.firstPoint();
      entry.age = saved.age();
      link(entry);
    }
    timeline.restore(state.timeline());
    peak.restore(state.peak(), state.peakBytes());
    dates = state.dates();
    measurements.addAll(state.measurements());
  }

  /** Copies a string of the program's. Keeping the original would show up as a leak of its own. */
  private static String own(String text) {
    return new String(text.toCharArray());
  }

  private static Site siteData(
      SiteRow row, List<LiveSample> samples, @Nullable LifetimeAccount stillLive, Health health) {
    TallyBuilder sum = new TallyBuilder();
    for (LiveSample sample : samples) {
      sample.addTo(sum);
    }
    Usage usage = row.account.usage(sum.build());
    return new Site(
        row.id(),
        row.key(),
        health.survivalKnown() ? usage : usage.withoutFates(),
        samples,
        List.of(),
        row.peak,
        stillLive == null ? row.lifetimes() : row.lifetimes().plus(stillLive.build()));
  }

  private void allocate(SiteRow site, long sizeBytes, double chance, long intervalBytes) {
    site.lastSample = ++samples;
    site.account.allocated.addSample(sizeBytes, chance, intervalBytes);
    if (site.isHeap()) {
      heap.allocated.addSample(sizeBytes, chance, intervalBytes);
    }
  }

  private static void addToHeap(Entry entry, TallyBuilder all, TallyBuilder survivors) {
    if (entry.site().isHeap()) {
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
    live++;
    entry.site().hold(entry);
    if (entry.site().isHeap()) {
      entry.addTo(heapFollowed.added);
    }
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
    live--;
    entry.site().release(entry);
    addToHeap(entry, heapFollowed.removed, heapSurvivors.removed);
  }
}
