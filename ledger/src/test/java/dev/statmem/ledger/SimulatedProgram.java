package dev.statmem.ledger;

import dev.statmem.Engine;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.Verdict;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.WatchState;
import dev.statmem.ledger.compare.HealthBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Drives a ledger as the aggregator would for a program whose true bytes are known. */
final class SimulatedProgram {
  static final long MB = 1_000_000;
  static final long DEFAULT_INTERVAL_BYTES = 512 << 10;
  static final long SMALL_BYTES = 64;

  final Ledger ledger = new Ledger("simulated", 0);
  final SplittableRandom random;
  boolean liveTracking = true;
  HeapUse heapUse = HeapUse.UNKNOWN;
  Resident resident = Resident.NONE;
  WatchState watch = WatchState.OFF;
  List<String> ownPackages = List.of();
  long nanosPerPoint = 1_000_000_000;

  private final long intervalBytes;
  private final List<List<Entry>> live = new ArrayList<>();
  private final List<Entry> young = new ArrayList<>();
  private long timeNanos;

  SimulatedProgram(long seed, long intervalBytes) {
    this.random = new SplittableRandom(seed);
    this.intervalBytes = intervalBytes;
  }

  int site(String type, String... regions) {
    return site(new SiteKey(List.of(), false, type, List.of(regions), null));
  }

  int site(SiteKey key) {
    live.add(new ArrayList<>());
    return (int) ledger.addSite(key).id();
  }

  void allocate(int site, long bytes) {
    allocate(site, bytes / SMALL_BYTES, SMALL_BYTES);
  }

  /** Skips from pick to pick, so the time taken goes by the samples and not by the objects. */
  void allocate(int site, long objects, long sizeBytes) {
    for (long next = skipped(sizeBytes); next < objects; next += 1 + skipped(sizeBytes)) {
      sample(site, sizeBytes);
    }
  }

  /** Takes just so many samples of small objects. */
  void pick(int site, int samples) {
    for (int i = 0; i < samples; i++) {
      sample(site, SMALL_BYTES);
    }
  }

  private void sample(int site, long sizeBytes) {
    double chance = Poisson.chance(sizeBytes, intervalBytes);
    Entry entry = ledger.birth(ledger.site(site), sizeBytes, chance, intervalBytes);
    live.get(site).add(entry);
    young.add(entry);
  }

  /** Allocates bytes that {@link #free} never frees. */
  void leak(int site, long bytes) {
    List<Entry> entries = live.get(site);
    int before = entries.size();
    allocate(site, bytes);
    entries.subList(before, entries.size()).clear();
  }

  /** Allocates bytes that die at once. */
  void churn(int site, long bytes) {
    ledger.count(ledger.site(site), bytes, 1, 0);
  }

  void idle(long nanos) {
    timeNanos += nanos;
  }

  private long skipped(long sizeBytes) {
    return (long) (-Math.log1p(-random.nextDouble()) * intervalBytes / sizeBytes);
  }

  /** Frees each of a site's objects with this chance. */
  void free(int site, double share) {
    live.get(site).removeIf(entry -> random.nextDouble() < share && dies(entry));
  }

  /** At interval 0, allocates or frees the newest objects until a site has this many. */
  void resize(int site, int objects, long sizeBytes) {
    List<Entry> entries = live.get(site);
    allocate(site, objects - entries.size(), sizeBytes);
    entries.subList(objects, entries.size()).removeIf(this::dies);
  }

  private boolean dies(Entry entry) {
    if (!entry.survived()) {
      young.remove(entry);
    }
    ledger.death(entry);
    return true;
  }

  /** Follows only half of a site's samples from now on. */
  void thin(int site) {
    List<Entry> kept = new ArrayList<>();
    for (Entry entry : live.get(site)) {
      if (random.nextBoolean()) {
        ledger.reweigh(entry, entry.chance() / 2);
        kept.add(entry);
      } else {
        young.remove(entry);
        ledger.abandon(entry, 2 * entry.sizeBytes() / entry.chance());
      }
    }
    live.set(site, kept);
  }

  void mark() {
    collect(true, "step");
  }

  void collect(boolean showsLiveness, String label) {
    young.forEach(ledger::survival);
    young.clear();
    timeNanos += nanosPerPoint;
    ledger.collected(timeNanos, 1, showsLiveness, label, heapUse, resident);
  }

  void tick(Resident resident) {
    timeNanos += nanosPerPoint;
    ledger.tick(timeNanos, resident);
  }

  Profile profile() {
    Health health =
        new HealthBuilder(Engine.JVMTI, "simulated")
            .intervalBytes(intervalBytes)
            .engineIntervalBytes(intervalBytes)
            .liveTracking(liveTracking)
            .ownPackages(ownPackages)
            .watch(watch)
            .build();
    return ledger.snapshot(++timeNanos, health);
  }

  Verdict verdict() {
    return profile().verdict();
  }
}
