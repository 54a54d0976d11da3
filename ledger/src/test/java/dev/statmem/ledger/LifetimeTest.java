package dev.statmem.ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.LifetimeBounds;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.internal.model.HeapUse;
import dev.statmem.internal.model.Resident;
import dev.statmem.internal.model.Spread;
import dev.statmem.ledger.Dates.Stamp;
import dev.statmem.ledger.compare.Sums;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A collector that is simulated to the millisecond, for sites whose true lifetimes are known. */
class LifetimeTest {
  private static final long MILLI = 1_000_000;
  private static final long FOR_GOOD = 1L << 40;
  private static final int LOOK_MILLIS = 100;
  private static final int YOUNG_MILLIS = 370;
  private static final int TENURE = 3;

  private static final class Thing {
    Entry entry;
    long diesMillis;
    int survived;
  }

  private final SimulatedProgram program = new SimulatedProgram(5, 0);
  private final Ledger ledger = program.ledger;

  /** Each site makes an object each 2 ms, whose lifetime is drawn by its function. */
  private List<Site> run(int seconds, int youngPerWhole, LongSupplier... lifeMillis) {
    Arrays.stream(lifeMillis).forEach(unused -> program.site("Type"));
    List<Thing> things = new ArrayList<>();
    Stamp drain = Stamp.START;
    Stamp young = Stamp.START;
    Stamp whole = Stamp.START;
    Stamp pause = Stamp.START;
    for (long look = LOOK_MILLIS; look <= 1_000L * seconds; look += LOOK_MILLIS) {
      long count = look / YOUNG_MILLIS;
      boolean collects = count > pause.collections();
      boolean all = collects && count % youngPerWhole == 0;
      long pauseMillis = count * YOUNG_MILLIS;
      pause = new Stamp(pauseMillis * MILLI, count);
      Stamp before = drain;
      drain = new Stamp(look * MILLI, count);
      ledger.setDates(new Dates(before, drain, pause, young, whole));
      List<Thing> unmet = new ArrayList<>();
      for (long born = look - LOOK_MILLIS; born < look; born += 2) {
        for (int site = 0; site < lifeMillis.length; site++) {
          Thing thing = new Thing();
          thing.entry = ledger.birth(ledger.site(site), 1_000, 1, 0);
          thing.diesMillis = born + lifeMillis[site].getAsLong();
          (born < pauseMillis ? things : unmet).add(thing);
        }
      }
      if (collects) {
        things.removeIf(thing -> dies(thing, all, pauseMillis));
        young = pause;
        whole = all ? pause : whole;
        ledger.setDates(new Dates(before, drain, pause, young, whole));
        ledger.collected(look * MILLI, 1, all, null, HeapUse.UNKNOWN, Resident.NONE);
      }
      things.addAll(unmet);
    }
    return program.profile().rows();
  }

  private boolean dies(Thing thing, boolean all, long nowMillis) {
    if ((all || thing.survived < TENURE) && thing.diesMillis < nowMillis) {
      ledger.death(thing.entry);
      return true;
    } else if (thing.survived == 0) {
      ledger.survival(thing.entry);
    } else if (thing.survived == TENURE) {
      ledger.old(thing.entry, true);
    }
    thing.survived++;
    return false;
  }

  private static void assertLives(long trueMillis, Site site, double quantile) {
    double millis = (double) site.lifetime(quantile).orElseThrow().toMillis();
    LifetimeBounds bounds = site.lifetimeBounds(quantile);
    assertTrue(millis <= 2 * trueMillis && 2 * millis >= trueMillis, millis + " for " + trueMillis);
    assertTrue(bounds.atLeast().toMillis() <= trueMillis, bounds::toString);
    assertTrue(bounds.atMost().orElseThrow().toMillis() >= trueMillis, bounds::toString);
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 27})
  void fourLifetimesAreToldApartHoweverRareWholeCollectionsAre(int youngPerWhole) {
    List<Site> sites = run(32, youngPerWhole, () -> 0, () -> 50, () -> 3_000, () -> FOR_GOOD);
    assertTrue(sites.get(0).lifetime(0.5).orElseThrow().toMillis() < 10);
    assertLives(50, sites.get(1), 0.5);
    assertLives(3_000, sites.get(2), 0.5);
    assertEquals(Optional.empty(), sites.get(3).lifetime(0.5));
    assertEquals(Optional.empty(), sites.get(3).lifetimeBounds(0.5).atMost());
    assertTrue(sites.get(3).lifetimeBounds(0.5).atLeast().toSeconds() >= 16);
    assertEquals(
        List.of(false, false, true, false),
        sites.stream().map(site -> site.lifetimes().diedOld().bytes() > 0).toList());
  }

  @Test
  void whatStillLivesAndWhatDiesYoungHideNothing() {
    List<Site> sites =
        run(
            12,
            5,
            () -> 7_000,
            () -> program.random.nextInt(5) < 2 ? 0 : 3_000,
            () -> program.random.nextInt(5) < 2 ? 50 : FOR_GOOD);
    assertLives(7_000, sites.get(0), 0.5);
    assertLives(3_000, sites.get(1), 0.6);
    assertLives(50, sites.get(2), 0.2);
    assertEquals(Optional.empty(), sites.get(2).lifetime(0.5));
    assertThrows(IllegalArgumentException.class, () -> sites.get(0).lifetime(50));
  }

  @Test
  void aSumHasTheLifetimesOfItsRuns() {
    run(8, 5, () -> 50);
    Profile one = program.profile();
    Profile other = new SimulatedProgram(6, 0).profile();
    Profile sum = Sums.of(List.of(one, one, other));
    assertEquals(
        2 * one.rows().get(0).lifetimes().samples(), sum.rows().get(0).lifetimes().samples());
    assertLives(50, sum.rows().get(0), 0.5);
  }

  @Test
  void aFullHistogramGetsCoarserAndStaysTrue() {
    SpreadBuilder capped = new SpreadBuilder();
    Spread all = Spread.EMPTY;
    for (int i = 0; i < 2_000; i++) {
      int first = program.random.nextInt(20);
      Spread.Cell cell = new Spread.Cell(first, first + program.random.nextInt(20), 1);
      capped.add(cell);
      all = all.plus(new Spread(List.of(cell)));
    }
    Spread kept = capped.build();
    assertTrue(kept.cells().size() <= SpreadBuilder.MAX_CELLS);
    assertEquals(2_000, kept.cells().stream().mapToDouble(Spread.Cell::bytes).sum());
    assertTrue(
        kept.leastStep(0.5) <= all.leastStep(0.5) && kept.mostStep(0.5) >= all.mostStep(0.5));
  }
}
