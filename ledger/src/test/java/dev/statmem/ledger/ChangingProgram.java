package dev.statmem.ledger;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.compare.HealthBuilder;
import java.util.ArrayList;
import java.util.List;

/** Drives a ledger and its site table as the aggregator does, with numbered sites. */
final class ChangingProgram {
  static final Health HEALTH = new HealthBuilder(Engine.JVMTI, "simulated").build();

  final Ledger ledger = new Ledger("run", 1_700_000_000_000L);
  final SiteTable sites;
  long timeNanos;

  private final List<Entry> doomed = new ArrayList<>();

  ChangingProgram(int maxSites) {
    sites = new SiteTable(ledger, maxSites);
  }

  static SiteKey key(long site) {
    List<Frame> stack =
        List.of(Frame.of("Shop", "site" + site, null, 1), Frame.of("Shop", "main", null, 2));
    return new SiteKey(stack, false, "byte[]", site % 3 == 0 ? List.of("third") : List.of(), null);
  }

  /** Adds a sample that lives until the caller ends it. */
  Entry keep(long site, long sizeBytes, long intervalBytes) {
    double chance = Poisson.chance(sizeBytes, intervalBytes);
    return ledger.birth(sites.rowOf(key(site)), sizeBytes, chance, intervalBytes);
  }

  /** Adds a sample that the next collection frees. */
  void churn(long site, long sizeBytes, long intervalBytes) {
    doomed.add(keep(site, sizeBytes, intervalBytes));
  }

  void free(Entry entry) {
    doomed.add(entry);
  }

  void collect(long afterNanos) {
    doomed.forEach(ledger::death);
    doomed.clear();
    for (Entry entry : ledger.entries()) {
      if (!entry.survived()) {
        ledger.survival(entry);
      }
    }
    timeNanos += afterNanos;
    ledger.collected(timeNanos, 1, true, null, HeapUse.UNKNOWN, Resident.NONE);
  }

  Profile snapshot() {
    return ledger.snapshot(timeNanos, HEALTH);
  }

  static Profile of(long site, Profile profile) {
    return profile.filter(row -> row.stack().equals(key(site).stack()));
  }
}
