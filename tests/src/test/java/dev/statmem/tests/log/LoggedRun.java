package dev.statmem.tests.log;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Measurement;
import dev.statmem.Profile;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.ledger.Dates;
import dev.statmem.ledger.Dates.Stamp;
import dev.statmem.ledger.Entry;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.Poisson;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.compare.HealthBuilder;
import dev.statmem.ledger.log.EventLog;
import dev.statmem.sampler.host.log.LogWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** A seeded run that has every kind of event, written to a log as the aggregator would. */
final class LoggedRun {
  static final long NO_CAP = Long.MAX_VALUE;
  static final String AWKWARD_TEXT = "caf\u00e9 \ud83d\ude00 \ud800 \u0000\n</script>";

  private static final int SITES = 20;
  private static final int MAX_LIVE = 300;
  private static final long ROUND_NANOS = 250_000_000;

  final EventLog log;

  private final Ledger ledger;
  private final SplittableRandom random;
  private final List<Entry> live = new ArrayList<>();
  private Stamp whole = Stamp.START;
  private int sites;
  private int rounds;
  private long timeNanos;

  LoggedRun(Path file, long maxBytes, long seed) {
    ledger = new Ledger("run-" + seed, 1_700_000_000_000L);
    random = new SplittableRandom(seed);
    log = new EventLog(ledger, LogWriter.open(file), maxBytes);
  }

  /** Plays rounds of this many samples, each with a collection and a flush. */
  LoggedRun play(int count, int samples) {
    for (int round = 0; round < count; round++) {
      for (int i = 0; i < samples; i++) {
        sample();
      }
      collect();
      log.tick(timeNanos, this::health);
    }
    return this;
  }

  Profile snapshot() {
    return ledger.snapshot(timeNanos, health());
  }

  /** Closes the log, and returns the last snapshot. */
  Profile close() {
    Health health = health();
    log.close(++timeNanos, health);
    return ledger.snapshot(timeNanos, health);
  }

  private void sample() {
    SiteRow site =
        sites < SITES && random.nextInt(sites + 1) == 0
            ? newSite()
            : ledger.site(random.nextInt(sites));
    long sizeBytes = 16L << random.nextInt(16);
    long intervalBytes = random.nextInt(50) == 0 ? 0 : 4096;
    double chance = Poisson.chance(sizeBytes, intervalBytes) * (random.nextInt(20) == 0 ? 0.9 : 1);
    if (random.nextInt(10) == 0) {
      ledger.count(site, sizeBytes, chance, intervalBytes);
    } else {
      live.add(ledger.birth(site, sizeBytes, chance, intervalBytes));
    }
    if (live.size() > MAX_LIVE) {
      Entry gone = live.remove(random.nextInt(live.size()));
      if (random.nextInt(20) == 0) {
        ledger.reweigh(live.get(0), live.get(0).chance() * 0.99);
        ledger.abandon(gone, gone.sizeBytes() / gone.chance());
      } else {
        ledger.death(gone);
      }
    }
  }

  private SiteRow newSite() {
    List<Frame> stack =
        List.of(
            Frame.of("shop.Cart", "add" + sites, sites % 2 == 0 ? "Cart.java" : null, sites),
            Frame.of("shop.Main", AWKWARD_TEXT, "Main.java", 1));
    List<String> regions = sites % 3 == 0 ? List.of("request", AWKWARD_TEXT) : List.of();
    SiteKey key = new SiteKey(stack, sites == 4, "Item", regions, sites % 5 == 2 ? "gpu" : null);
    return ledger.addSite(sites++ == 1 ? SiteKey.lost(null) : key);
  }

  private void collect() {
    timeNanos += ROUND_NANOS;
    rounds++;
    Stamp before = new Stamp(timeNanos - ROUND_NANOS, 2L * rounds - 2);
    Stamp now = new Stamp(timeNanos, 2L * rounds);
    whole = rounds % 3 != 0 ? now : whole;
    ledger.setDates(new Dates(before, now, now, now, whole));
    for (Entry entry : live) {
      if (entry.survived() && entry.id() % 40 == rounds % 40) {
        ledger.old(entry, entry.id() % 2 == 0);
      }
      if (!entry.survived() && random.nextBoolean()) {
        ledger.survival(entry);
      }
    }
    ledger.collected(
        timeNanos,
        2,
        rounds % 3 != 0,
        rounds % 3 == 1 ? AWKWARD_TEXT : null,
        rounds % 4 == 0
            ? HeapUse.UNKNOWN
            : new HeapUse((1L << 40) + rounds, 1L << 41, rounds % 7 == 0, rounds % 3 == 0, rounds),
        rounds % 5 == 0
            ? Resident.NONE
            : new Resident(
                rounds % 2 * (1L << 33), 7, rounds, 9, 3, 4, new Resident.Counts(5, 6, 1, 8)));
    if (rounds % 100 == 5 && sites > 1) {
      ledger.countLost(ledger.site(1), new Tally(3, 12_000.5, 40.25, 9e7, 11, 5e7));
      ledger.measured(new Measurement("task", timeNanos, ledger.heapTotals(), 4096));
    }
  }

  private Health health() {
    List<String> notes = new ArrayList<>(log.notes());
    notes.add("Phase " + rounds / 4 + AWKWARD_TEXT);
    return new HealthBuilder(Engine.JVMTI, "simulated")
        .intervalBytes(4096)
        .engineIntervalBytes(1024)
        .regionIntervalBytes(Map.of("request", 0L))
        .resourceIntervalBytes(Map.of("gpu", 1L))
        .jvmAllocatedBytes(1000L * rounds)
        .liveBackedByCollection(rounds % 2 == 0)
        .biasAllowance(0.05)
        .counters(Map.of("failures", (long) rounds))
        .notes(notes)
        .ownPackages(List.of("shop", AWKWARD_TEXT))
        .build();
  }
}
