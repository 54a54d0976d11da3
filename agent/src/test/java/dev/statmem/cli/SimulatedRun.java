package dev.statmem.cli;

import dev.statmem.Engine;
import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.Poisson;
import dev.statmem.ledger.SiteRow;
import dev.statmem.ledger.compare.HealthBuilder;
import dev.statmem.ledger.log.EventLog;
import dev.statmem.sampler.host.log.LogWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Samples known allocations as an ideal engine would. */
final class SimulatedRun {
  private final Ledger ledger;
  private final SplittableRandom random;
  private final long intervalBytes;
  private long timeNanos;

  SimulatedRun(long seed, long intervalBytes) {
    ledger = new Ledger("run-" + seed, 0);
    random = new SplittableRandom(seed);
    this.intervalBytes = intervalBytes;
  }

  /** Returns a site in {@code com.shop.Cart}, whose innermost frame is a library's. */
  static SiteKey site(String method, int line, String... regions) {
    List<Frame> stack =
        List.of(
            Frame.of("org.lib.Buffers", "grow", "Buffers.java", 7),
            Frame.of("com.shop.Cart", method, "Cart.java", line));
    return new SiteKey(stack, false, "byte[]", List.of(regions), null);
  }

  SimulatedRun allocate(SiteKey site, long count, long sizeBytes) {
    return sample(site, count, sizeBytes, false);
  }

  SimulatedRun keep(SiteKey site, long count, long sizeBytes) {
    return sample(site, count, sizeBytes, true);
  }

  private SimulatedRun sample(SiteKey site, long count, long sizeBytes, boolean live) {
    double chance = Poisson.chance(sizeBytes, intervalBytes);
    SiteRow id = null;
    for (double object = gap(chance); object <= count; object += gap(chance)) {
      id = id == null ? ledger.addSite(site) : id;
      if (live) {
        ledger.birth(id, sizeBytes, chance, intervalBytes);
      } else {
        ledger.count(id, sizeBytes, chance, intervalBytes);
      }
    }
    return this;
  }

  /** Returns how many objects later the next one is picked: a geometric number. */
  private double gap(double chance) {
    return 1 + Math.floor(Math.log1p(-random.nextDouble()) / Math.log1p(-chance));
  }

  void freeAll() {
    ledger.entries().forEach(ledger::death);
  }

  SimulatedRun mark() {
    ledger.entries().stream().filter(entry -> !entry.survived()).forEach(ledger::survival);
    ledger.collected(++timeNanos, 1, true, "step", HeapUse.UNKNOWN, Resident.NONE);
    return this;
  }

  Profile snapshot() {
    timeNanos += 1_000_000_000;
    return ledger.snapshot(timeNanos, health());
  }

  /** Plays steps into a closed event log, in which each has a record of its own. */
  void log(Path file, int steps, Consumer<SimulatedRun> step) {
    EventLog log = new EventLog(ledger, LogWriter.open(file), Long.MAX_VALUE);
    for (int i = 0; i < steps; i++) {
      step.accept(this);
      timeNanos += 1_000_000_000;
      log.tick(timeNanos, this::health);
    }
    log.close(timeNanos, health());
  }

  private Health health() {
    return new HealthBuilder(Engine.JVMTI, "simulated")
        .intervalBytes(intervalBytes)
        .engineIntervalBytes(intervalBytes)
        .liveBackedByCollection(true)
        .build();
  }
}
