package dev.statmem.tests.log;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.statmem.Profile;
import dev.statmem.Verdict;
import dev.statmem.export.Profiles;
import dev.statmem.ledger.log.LogFormat;
import dev.statmem.ledger.log.LogReader;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Reads the sample of format version 1, which has a checkpoint and every kind of event. */
@Timeout(120)
class DamagedLogTest {
  private static final int TRIES = 400;
  private static final int HEADER_BYTES = 9;
  private static final int RECORD_HEAD_BYTES = 8;

  @TempDir Path folder;
  private final SplittableRandom random = new SplittableRandom(5);
  private final NavigableSet<Integer> recordStarts = new TreeSet<>();
  private byte[] log;

  @BeforeEach
  void findTheRecords() throws IOException {
    try (InputStream in = getClass().getResourceAsStream("version-1.smlog")) {
      log = in.readAllBytes();
    }
    for (int at = HEADER_BYTES; at < log.length; at += RECORD_HEAD_BYTES + length(at)) {
      recordStarts.add(at);
    }
  }

  @Test
  void aLogOfVersionOneStillOpens() throws IOException {
    Profile profile = Profiles.read(write(log));
    assertEquals("run-1", profile.runId());
    assertEquals(List.of(LoggedRun.AWKWARD_TEXT, "request"), profile.regions());
    assertEquals(List.of("gpu"), profile.resourceKinds());
    assertEquals(196_321_045, profile.heap().allocatedBytes().value(), 1);
    assertEquals(14_633_695, profile.heap().liveBytes().value(), 1);
    assertEquals(11, profile.timeline().points().size());
    assertEquals(1, profile.measurements().size());
    assertEquals(Verdict.Unit.MARK, profile.verdict().unit());
  }

  @Test
  void aCutLogGivesItsWholeRecordsAndSaysWhereTheyEnd() throws IOException {
    for (int i = 0; i < TRIES; i++) {
      int cut = i < 40 ? i : random.nextInt(log.length);
      assertStopsAt(cut, Arrays.copyOf(log, cut));
    }
  }

  @Test
  void aFlippedBitCostsItsRecordAndThoseAfterIt() throws IOException {
    for (int i = 0; i < TRIES; i++) {
      int at = i < 40 ? i : random.nextInt(log.length);
      byte[] damaged = log.clone();
      damaged[at] ^= (byte) (1 << random.nextInt(8));
      assertStopsAt(at, damaged);
    }
  }

  @Test
  void aLogOfVersionTwoOpensWithItsEvictions() throws IOException {
    try (InputStream in = getClass().getResourceAsStream("version-2.smlog")) {
      Profile profile = Profiles.read(write(in.readAllBytes()));
      assertEquals(55846659, profile.heap().allocatedBytes().value(), 1);
      assertEquals(1181, profile.health().counters().get("evictedSites"));
      assertFalse(profile.health().notes().toString().contains("truncated"));
    }
  }

  @Test
  void twoLogsInOneFileAreRefusedByName() throws IOException {
    Path file = write(ByteBuffer.allocate(2 * log.length).put(log).put(log).array());
    Exception e = assertThrows(IOException.class, () -> Profiles.read(file));
    assertTrue(e.getMessage().contains("a second begins at byte " + log.length), e.getMessage());
  }

  @Test
  void damageBehindAGoodChecksumStillGivesAResult() throws IOException {
    LogFuzzer fuzzer = new LogFuzzer(folder.resolve("fuzzed.smlog"), 5);
    for (int i = 0; i < TRIES; i++) {
      fuzzer.tryOne();
    }
    assertTrue(fuzzer.profiles > TRIES / 2);
  }

  @Test
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  @EnabledIfSystemProperty(named = "fuzz.minutes", matches = "\\d+")
  void fuzzingUnderASmallHeap() throws InterruptedException {
    ChildJvm small = ChildJvm.on(Jdk.AT_HAND).flags("-Xmx24m", "-XX:+ExitOnOutOfMemoryError");
    try (Command fuzzer = small.start(LogFuzzer.class.getName(), Long.getLong("fuzz.minutes"))) {
      fuzzer.process().waitFor();
      System.out.print(fuzzer.await().ok().out());
    }
  }

  @Test
  void aDamagedLengthSizesNoAllocation() throws IOException {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int second = recordStarts.higher(HEADER_BYTES);
    LogReader.read(write(Arrays.copyOf(log, second)));
    for (int length : new int[] {1 << 20, Integer.MAX_VALUE, -1}) {
      Path file = write(ByteBuffer.wrap(log.clone()).putInt(second, length).array());
      long beforeBytes = threads.getCurrentThreadAllocatedBytes();
      LogReader.read(file);
      assertTrue(threads.getCurrentThreadAllocatedBytes() - beforeBytes < 512 << 10);
    }
  }

  @Test
  void aLaterVersionIsRefusedByName() {
    log[HEADER_BYTES - 1] = LogFormat.VERSION + 1;
    Exception e = assertThrows(IOException.class, () -> Profiles.read(write(log)));
    assertTrue(
        e.getMessage().contains("format version " + (LogFormat.VERSION + 1)), e.getMessage());
  }

  private void assertStopsAt(int offset, byte[] damaged) throws IOException {
    Path file = write(damaged);
    if (offset < recordStarts.higher(HEADER_BYTES)) {
      Exception e = assertThrows(IOException.class, () -> LogReader.read(file));
      assertTrue(e.getMessage().contains(file.toString()), e.getMessage());
    } else {
      String notes = LogReader.read(file).health().notes().toString();
      assertTrue(notes.contains("truncated at byte " + recordStarts.floor(offset) + ":"), notes);
    }
  }

  private int length(int recordStart) {
    return ByteBuffer.wrap(log).getInt(recordStart);
  }

  private Path write(byte[] bytes) throws IOException {
    return Files.write(folder.resolve("damaged.smlog"), bytes);
  }
}
