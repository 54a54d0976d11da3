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
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** All at interval 0, so that every figure is exact. */
class EvictionTest {
  private static final long SECOND = 1_000_000_000;

  @TempDir Path folder;

  private static double allocated(Profile profile) {
    return profile.heap().allocatedBytes().value();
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

  @Test
  void aTableOfLiveSitesTurnsANewOneAwayUntilOneHasEmptied() {
    ChangingProgram program = new ChangingProgram(1000);
    List<Entry> kept = IntStream.range(0, 1000).mapToObj(site -> program.keep(site, 1, 0)).toList();
    assertTrue(program.keep(-1, 1, 0).site().key().isOverflow());
    program.free(kept.get(500));
    program.collect(SECOND);
    assertFalse(program.keep(-1, 1, 0).site().key().isOverflow());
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
  @ValueSource(longs = {64 << 10, Long.MAX_VALUE})
  void differencesTheTimelineAndTheLogStayTrue(long maxLogBytes) throws IOException {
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
      if (kept.size() > 4) {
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
    assertEquals(maxLogBytes != Long.MAX_VALUE, file.replacements > 0);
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
