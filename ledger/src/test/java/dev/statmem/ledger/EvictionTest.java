package dev.statmem.ledger;

import static dev.statmem.ledger.ChangingProgram.HEALTH;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Timeline;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.log.EventLog;
import dev.statmem.ledger.log.LogReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** All at interval 0, so that every figure is exact. */
class EvictionTest {
  private static final long SECOND = 1_000_000_000;

  @TempDir Path folder;

  private static double allocated(Profile profile) {
    return profile.heap().allocatedBytes().value();
  }

  private static double live(Profile profile) {
    return profile.heap().liveBytes().value();
  }

  private static double live(Site site) {
    return site.usage().liveBytes().value();
  }

  @Test
  void aLeakAfterTenTablesOfSitesIsNamedAndAnOldOneStays() {
    ChangingProgram program = new ChangingProgram(100);
    program.keep(-1, 7, 0);
    for (int site = 0; site < 1000; site++) {
      program.churn(site, 100, 0);
      program.churn(-2, 1, 0);
      program.collect(SECOND);
    }
    program.keep(-3, 5000, 0);
    Profile profile = program.snapshot();
    assertEquals(7 + 1000 * 101 + 5000, allocated(profile));
    assertEquals(7, ChangingProgram.of(-1, profile).heap().liveBytes().value());
    assertEquals(1000, allocated(ChangingProgram.of(-2, profile)));
    assertEquals(5000, ChangingProgram.of(-3, profile).heap().liveBytes().value());
    assertEquals(100, allocated(ChangingProgram.of(999, profile)));
    assertEquals(334 * 100 + 5000, allocated(profile.inRegion("third")));
    assertEquals(2, profile.sites().stream().filter(Site::isOverflow).count());
    assertTrue(profile.sites().size() <= 102);
    assertEquals(
        1003 - (profile.sites().size() - 2), profile.health().counters().get("evictedSites"));
  }

  /** Garbage that has outlived a young collection can't be told from live data either. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLeakIsNamedInATableFullOfUncollectedGarbage(boolean garbageHasSurvived) {
    ChangingProgram program = new ChangingProgram(100);
    List<Entry> garbage = new ArrayList<>();
    for (int site = 0; site < 2000; site++) {
      garbage.add(program.keep(site, 100, 0));
      if (site >= 1000 && site % 10 == 0) {
        program.keep(-1, 1, 0);
      }
      if (garbageHasSurvived && site % 100 == 99) {
        program.collect(SECOND);
      }
    }
    assertEquals(2000 * 100 + 100, live(program.snapshot()));
    garbage.forEach(program::free);
    program.collect(SECOND);
    Profile profile = program.snapshot();
    assertEquals(100, live(ChangingProgram.of(-1, profile)));
    assertEquals(100, live(profile));
    assertEquals(2000 * 100 + 100, allocated(profile));
    assertTrue(profile.sites().size() <= 102);
  }

  @Test
  void quietSitesThatHoldMuchOfTheirKindKeepTheirNames() {
    ChangingProgram program = new ChangingProgram(100);
    SiteKey handle = new SiteKey(ChangingProgram.key(-1).stack(), false, "file", List.of(), "file");
    program.ledger.birth(program.sites.rowOf(handle), 0, 1, 0);
    program.keep(-2, 1000, 0);
    IntStream.range(0, 1000).forEach(site -> program.keep(site, 100, 0));
    program.collect(SECOND);
    Entry young = program.keep(-3, 50_000, 0);
    IntStream.range(1000, 2000).forEach(site -> program.keep(site, 100, 0));
    Profile profile = program.snapshot();
    assertEquals(List.of("file"), profile.sites("file").stream().map(Site::type).toList());
    assertEquals(1000, live(ChangingProgram.of(-2, profile)));
    assertEquals(ChangingProgram.key(-3), young.site().key());
  }

  @Test
  void aSampleThatMovesIsNeitherBornNorDead() {
    ChangingProgram program = new ChangingProgram(1);
    program.keep(1, 1000, 0);
    Entry doomed = program.keep(1, 30, 0);
    Profile earlier = program.snapshot();
    program.keep(2, 7, 0);
    Profile moved = program.snapshot().since(earlier);
    assertEquals(List.of(7.0), moved.sites().stream().map(EvictionTest::live).toList());
    program.free(doomed);
    program.collect(SECOND);
    Profile change = program.snapshot().since(earlier);
    assertEquals(7 - 30, live(change));
    assertEquals(2, change.heap().liveBytes().sampleCount());
  }

  @Test
  void aStackThatCanNeverFitEvictsNobody() {
    ChangingProgram program = new ChangingProgram(10);
    Entry kept = program.keep(1, 1, 0);
    List<Frame> stack = Collections.nCopies(1 << 20, Frame.of("Shop", "deep", null, 1));
    assertTrue(
        program
            .sites
            .rowOf(new SiteKey(stack, false, "byte[]", List.of(), null))
            .key()
            .isOverflow());
    assertEquals(ChangingProgram.key(1), kept.site().key());
  }

  @Test
  void deepStacksGiveTheirRoomBack() {
    ChangingProgram program = new ChangingProgram(4096);
    for (int site = 0; site < 3000; site++) {
      List<Frame> stack = new ArrayList<>();
      for (int depth = 0; depth < 500; depth++) {
        stack.add(Frame.of("Shop", "deep", null, depth < 20 ? site * 20 + depth + 1 : 0));
      }
      SiteRow row = program.sites.rowOf(new SiteKey(stack, false, "byte[]", List.of(), null));
      assertFalse(row.key().isOverflow(), "site " + site);
      program.ledger.count(row, 1, 1, 0);
    }
    assertTrue(program.snapshot().sites().size() < 1100);
  }

  /** Sites come back, outlive collections and die, and every pair of snapshots must still agree. */
  @ParameterizedTest
  @CsvSource({"65536, 4", "65536, 40", "1000000000, 4", "1000000000, 40"})
  void differencesTheTimelineAndTheLogStayTrue(long maxLogBytes, int keptRounds)
      throws IOException {
    ChangingProgram program = new ChangingProgram(30);
    MemoryLog file = new MemoryLog();
    EventLog log = new EventLog(program.ledger, file, maxLogBytes);
    SplittableRandom random = new SplittableRandom(3);
    List<Entry> kept = new ArrayList<>();
    List<Profile> snapshots = new ArrayList<>();
    for (int round = 0; round < 60; round++) {
      for (int i = 0; i < 200; i++) {
        long site = random.nextInt(4) == 0 ? random.nextInt(5) : round * 4 + random.nextInt(20);
        program.churn(site % 100, 8L * random.nextInt(2, 100), 0);
      }
      kept.add(program.keep(random.nextInt(100), 1000, 0));
      if (kept.size() > keptRounds) {
        program.free(kept.remove(0));
      }
      program.collect(SECOND);
      log.tick(program.timeNanos, () -> HEALTH);
      snapshots.add(program.snapshot());
    }
    for (int first = 0; first < snapshots.size(); first += 3) {
      for (Profile later : snapshots.subList(first, snapshots.size())) {
        Profile earlier = snapshots.get(first);
        Profile change = later.since(earlier);
        assertEquals(allocated(later) - allocated(earlier), allocated(change));
        assertEquals(
            allocated(later.inRegion("third")) - allocated(earlier.inRegion("third")),
            allocated(change.inRegion("third")));
        assertEquals(
            later.heap().liveBytes().value() - earlier.heap().liveBytes().value(),
            change.heap().liveBytes().value());
        // One is born in each round, and one dies in each late round. None counts for moving.
        int last = snapshots.indexOf(later);
        int deaths = Math.max(0, last + 1 - keptRounds) - Math.max(0, first + 1 - keptRounds);
        assertEquals(
            Math.min(last - first, keptRounds) + Math.min(deaths, Math.min(first + 1, keptRounds)),
            change.heap().liveBytes().sampleCount());
      }
    }
    Profile last = snapshots.get(snapshots.size() - 1);
    assertTrue(last.health().counters().get("evictedSites") > 100);
    for (Timeline.Point point : last.timeline().points()) {
      assertEquals(
          point.liveBytes().value(),
          last.sites().stream()
              .mapToDouble(site -> point.liveBytes(site).orElseThrow().value())
              .sum());
    }
    log.close(program.timeNanos, HEALTH);
    assertEquals(maxLogBytes == 65536, file.replacements > 0);
    assertEquals(last, LogReader.read(file.writeTo(folder.resolve("run.smlog"))));
  }

  @Test
  void theLogForgetsTheNamesOfEvictedSites() throws IOException {
    ChangingProgram program = new ChangingProgram(64);
    MemoryLog file = new MemoryLog();
    EventLog log = new EventLog(program.ledger, file, Long.MAX_VALUE);
    // Two new names each, and so twice past the point at which they are forgotten.
    for (int site = 0; site < 40_000; site++) {
      program.ledger.count(program.sites.rowOf(ChangingProgram.key(site)), 16, 1, 0);
    }
    log.close(0, HEALTH);
    assertEquals(program.snapshot(), LogReader.read(file.writeTo(folder.resolve("run.smlog"))));
  }

  @Test
  void twoLogsInOneFileAreRefusedWhereverTheFirstEnds() throws IOException {
    ChangingProgram program = new ChangingProgram(64);
    MemoryLog memory = new MemoryLog();
    EventLog log = new EventLog(program.ledger, memory, Long.MAX_VALUE);
    program.churn(1, 16, 0);
    log.close(0, HEALTH);
    Path file = memory.writeTo(folder.resolve("run.smlog"));
    byte[] whole = Files.readAllBytes(file);
    for (int length = whole.length; length > 40; length--) {
      Files.write(file, Arrays.copyOf(whole, length));
      Files.write(file, whole, StandardOpenOption.APPEND);
      String message = assertThrows(IOException.class, () -> LogReader.read(file)).getMessage();
      assertTrue(
          message.contains("joined") && message.contains("at byte " + length + "."), message);
    }
  }

  @Test
  void mergeCountsNoSampleTwice() {
    ChangingProgram program = new ChangingProgram(64);
    program.keep(3, 100, 0);
    Profile earlier = program.snapshot();
    program.keep(4, 10, 0);
    program.collect(SECOND);
    Profile later = program.snapshot();
    assertEquals(later, Profile.merge(List.of(later, earlier, later)));
    assertEquals(
        later, Profile.merge(List.of(ChangingProgram.of(4, later), later.inRegion("third"))));
    program.keep(5, 1, 0);
    program.collect(SECOND);
    assertEquals(111, allocated(Profile.merge(List.of(later, program.snapshot().since(later)))));
    assertThrows(IllegalArgumentException.class, () -> Profile.merge(List.of()));
  }
}
