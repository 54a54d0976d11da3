package dev.statmem.cli;

import static dev.statmem.cli.SimulatedRun.site;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.export.report.Change;
import dev.statmem.export.report.Comparison;
import dev.statmem.export.text.TextOptions;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.Entry;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.SiteTable;
import dev.statmem.ledger.compare.HealthBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ComparisonTest {
  private static final long INTERVAL = 512 << 10;
  private static final TextOptions OWN = new TextOptions(10, List.of("com.shop"), null);
  private static final long[] SIZES = {16, 96, 4 << 10, 256 << 10, 1 << 20};
  private static final List<SiteKey> SITES =
      IntStream.range(0, 1000).mapToObj(i -> site("step" + i / 4, 1 + i)).toList();

  /** Site i expects 1,000/(i+1) samples at the default interval, so most have only a handful. */
  private static Profile program(long seed, long intervalBytes, int doubledSite) {
    SimulatedRun run = new SimulatedRun(seed, intervalBytes);
    for (int i = 0; i < SITES.size(); i++) {
      long size = SIZES[(i + 1) % SIZES.length];
      long count = Math.max(1, 1000 * INTERVAL / (i + 1) / size);
      run.allocate(SITES.get(i), i == doubledSite ? 2 * count : count, size);
    }
    return run.snapshot();
  }

  private static Comparison compare(Profile before, Profile after) {
    return new Comparison(before, after, OWN, false);
  }

  private static List<Change> marked(Comparison comparison) {
    return Stream.of(List.of(comparison.total), comparison.functions, comparison.sites)
        .flatMap(List::stream)
        .filter(comparison::exceedsNoise)
        .toList();
  }

  private static int falseAlarms(int simulations, long afterIntervalBytes) {
    int alarms = 0;
    for (long seed = 0; seed < 2L * simulations; seed += 2) {
      Profile before = program(seed, INTERVAL, -1);
      alarms +=
          marked(compare(before, program(seed + 1, afterIntervalBytes, -1))).isEmpty() ? 0 : 1;
    }
    return alarms;
  }

  @Test
  void evictedBytesStayInTheFigureForBefore() {
    Ledger ledger = new Ledger("run", 0);
    SiteTable table = new SiteTable(ledger, 8);
    Health health = new HealthBuilder(Engine.JVMTI, "simulated").build();
    List<Entry> live = new ArrayList<>();
    for (int site = 0; site < 8; site++) {
      live.add(ledger.birth(table.rowOf(SimulatedRun.site("early", site)), 1000, 1, 0));
    }
    Profile before = ledger.snapshot(1, health);
    live.forEach(ledger::death);
    for (int site = 0; site < 20; site++) {
      ledger.count(table.rowOf(SimulatedRun.site("late", site)), 10, 1, 0);
    }
    Profile after = ledger.snapshot(2, health);

    Change allocated = compare(before, after).total;
    assertEquals(
        List.of(8000.0, 8200.0, 200.0),
        List.of(allocated.beforeBytes(), allocated.afterBytes(), allocated.difference().bytes()));
    assertEquals(List.of(), compare(before, after).increasesOver(0.1, false));
    Change freed = new Comparison(before, after, OWN, true).total;
    assertEquals(
        List.of(8000.0, 0.0, -8000.0),
        List.of(freed.beforeBytes(), freed.afterBytes(), freed.difference().bytes()));
  }

  @Tag("matrix")
  @Test
  void twoRunsOfOneProgramRarelyRaiseAnAlarm() {
    int alarms = falseAlarms(1000, INTERVAL);
    System.out.println("diff: false alarms in " + alarms + " of 1,000 simulations");
    assertTrue(alarms <= 50, alarms + " of 1,000");
  }

  @Test
  void norDoRunsAtDifferentIntervals() {
    assertTrue(falseAlarms(100, INTERVAL / 8) <= 5);
    assertTrue(falseAlarms(100, INTERVAL * 32) <= 5);
  }

  @Test
  void findsASiteWith200SamplesThatDoubled() {
    // The deviance's root is 8.2 +- 1 against a threshold of 4.7: missed about once in 5,000.
    for (long seed = 0; seed < 200; seed += 2) {
      Comparison comparison = compare(program(seed, INTERVAL, -1), program(seed + 1, INTERVAL, 4));
      assertTrue(
          marked(comparison).stream().anyMatch(change -> SITES.get(4).equals(change.site())),
          "seed " + seed);
    }
  }

  @Test
  void findsGrowthThatIsSpreadOverManyStacksOfOneFunction() {
    SimulatedRun before = new SimulatedRun(1, INTERVAL);
    SimulatedRun after = new SimulatedRun(2, INTERVAL);
    for (int line = 1; line <= 200; line++) {
      before.allocate(site("add", line), INTERVAL / 16, 16);
      after.allocate(site("add", line), 2 * INTERVAL / 16, 16);
    }
    assertEquals(
        List.of("the total", "com.shop.Cart.add"),
        marked(compare(before.snapshot(), after.snapshot())).stream().map(Change::name).toList());
  }

  @Test
  void linesThatMovedAreNoChange() {
    Profile before = new SimulatedRun(1, 64).allocate(site("add", 10), 9000, 16).snapshot();
    Profile after = new SimulatedRun(2, 64).allocate(site("add", 14), 9000, 16).snapshot();
    assertEquals(List.of(), marked(compare(before, after)));
  }

  @Test
  void aRenamedMethodIsShownButPassesTheGate() {
    Profile before = new SimulatedRun(1, 64).allocate(site("add", 10), 9000, 16).snapshot();
    Profile after = new SimulatedRun(2, 64).allocate(site("put", 10), 9000, 16).snapshot();
    assertEquals(4, marked(compare(before, after)).size());
    assertEquals(List.of(), compare(before, after).increasesOver(0.1, false));
  }

  @Test
  void exactCountsHaveNoNoise() {
    Profile before = new SimulatedRun(1, 0).allocate(site("add", 1), 5000, 1 << 20).snapshot();
    Profile same = new SimulatedRun(2, 0).allocate(site("add", 1), 5000, 1 << 20).snapshot();
    Profile more =
        new SimulatedRun(3, 0)
            .allocate(site("add", 1), 5000, 1 << 20)
            .allocate(site("add", 1), 1, 16)
            .snapshot();
    assertEquals(List.of(), marked(compare(before, same)));
    assertEquals(3, marked(compare(before, more)).size());
  }

  @Test
  void oneNewBufferThatNoIntervalCouldMissIsAChange() {
    Profile before = new SimulatedRun(1, INTERVAL).snapshot();
    Profile after = new SimulatedRun(2, INTERVAL).allocate(site("add", 1), 1, 64 << 20).snapshot();
    assertEquals(1, compare(before, after).increasesOver(0.1, false).size());
  }

  @Test
  void samplesThatTwoSnapshotsOfOneRunShareAddNoNoise() {
    // 40 new samples on 10,000 would be far inside the noise of two separate runs.
    SimulatedRun run = new SimulatedRun(1, 1024).keep(site("cache", 1), 640_000, 16);
    Profile before = run.snapshot();
    Profile after = run.keep(site("cache", 1), 40 * 64, 16).snapshot();
    Comparison comparison = new Comparison(before, after, OWN, true);
    assertTrue(comparison.exceedsNoise(comparison.total));
    assertFalse(comparison.total.share() > 0.01);
  }
}
