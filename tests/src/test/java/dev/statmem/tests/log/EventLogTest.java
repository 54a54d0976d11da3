package dev.statmem.tests.log;

import static dev.statmem.tests.log.LoggedRun.NO_CAP;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Holder;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Timeline;
import dev.statmem.export.Profiles;
import dev.statmem.internal.model.Tally;
import dev.statmem.ledger.log.FoundHolders;
import dev.statmem.ledger.log.LogFollower;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Tools;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class EventLogTest {
  private static final long CAP_BYTES = 96 << 10;

  @TempDir Path folder;
  private Path file;

  @BeforeEach
  void nameTheLog() {
    file = folder.resolve("run.smlog");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 20, 600})
  void aClosedLogReplaysToTheLastSnapshot(int rounds) throws IOException {
    Profile last = new LoggedRun(file, NO_CAP, rounds).play(rounds, 50).close();
    assertEquals(last, Profiles.read(file));
  }

  @Test
  void pastItsCapTheLogStaysOneSmallFileAndLosesNoFigure() throws Exception {
    LoggedRun run = new LoggedRun(file, CAP_BYTES, 1);
    LogFollower follower = new LogFollower(file);
    int rewrites = 0;
    for (long lastBytes = 0; rewrites < 3; lastBytes = Files.size(file)) {
      catchUp(follower, run.play(1, 1000));
      assertTrue(Files.size(file) <= CAP_BYTES);
      rewrites += Files.size(file) < lastBytes ? 1 : 0;
    }
    Profile last = run.play(1, 100).close();

    assertEquals(last, Profiles.read(file));
    assertTrue(follower.poll() && follower.ended());
    assertEquals(last, follower.profile());
    assertEquals(List.of("run.smlog"), names());
  }

  @ParameterizedTest
  @ValueSource(strings = {"rw-------", "rw-rw-rw-", "r--r-----"})
  @DisabledOnOs(OS.WINDOWS)
  void aRewriteKeepsThePermissions(String permissions) throws IOException {
    LoggedRun run = new LoggedRun(file, CAP_BYTES, 1);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(permissions));
    // The second name keeps the first file, so that no later one can be mistaken for it.
    Path first = Files.createLink(folder.resolve("first"), file);
    Profile last = run.play(60, 1000).close();

    assertFalse(Files.isSameFile(first, file));
    assertEquals(permissions, PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
    assertEquals(last, Profiles.read(file));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theHeapFromBeforeSamplingCountsOnlyUntilTheNextCollection(boolean runsOn) throws Exception {
    LoggedRun run = new LoggedRun(file, NO_CAP, 1).play(3, 100);
    long id = FoundHolders.FIRST_PRIOR_ID;
    Holder holder = new Holder(List.of("static Old.list"), false, new Tally(2, 4096, 2, 9, 1, 0));
    run.log.keep(
        new FoundHolders(
            run.snapshot().run().timeNanos(),
            Map.of(id, List.of(holder)),
            Map.of(id, "int[]"),
            List.of()));
    run.play(runsOn ? 3 : 0, 100).close();

    Profile older = Profiles.read(file).filter(Site::allocatedBeforeSampling);
    assertEquals(runsOn ? 0 : 4096, older.heap().liveBytes().value());
  }

  @Test
  void theLatestHoldersStayThroughEveryRewrite() throws Exception {
    LoggedRun run = new LoggedRun(file, CAP_BYTES, 1).play(3, 100);
    Tally live = new Tally(2, 4096, 2, 9, 1, 0);
    Holder old = new Holder(List.of("static Old.list"), false, live);
    Holder holder = new Holder(List.of("thread", LoggedRun.AWKWARD_TEXT), true, live);
    run.log.keep(
        new FoundHolders(1, Map.of(0L, List.of(old), 3L, List.of(old)), Map.of(), List.of("Old.")));
    run.play(1, 100)
        .log
        .keep(new FoundHolders(2, Map.of(0L, List.of(holder)), Map.of(), List.of("New.")));
    run.play(60, 1000).close();

    Profile replay = Profiles.read(file);
    assertTrue(Files.size(file) <= CAP_BYTES);
    assertEquals(
        List.of(holder),
        replay.rows().stream()
            .flatMap(site -> site.holders().stream())
            .map(read -> new Holder(read.path(), read.softlyHeld(), read.live()))
            .toList());
    assertTrue(replay.health().notes().toString().matches("(?s).*about 16 seconds before.*New.]"));
  }

  @Test
  void aCapThatIsTooSmallIsExceededAndSaysSo() throws IOException {
    LoggedRun run = new LoggedRun(file, 1000, 1);
    while (run.log.notes().isEmpty()) {
      run.play(1, 50);
    }
    Profile last = run.close();
    assertTrue(last.health().notes().get(0).contains("too small"));
    assertEquals(last.sites(), Profiles.read(file).sites());
  }

  @Test
  void aLongHistoryGivesWayOldestFirst() throws IOException {
    Profile last = new LoggedRun(file, CAP_BYTES, 1).play(1000, 100).close();
    Profile replayed = Profiles.read(file);
    assertTrue(Files.size(file) <= CAP_BYTES);
    assertTrue(replayed.health().notes().toString().contains("merged old timeline points"));
    assertEquals(last.heap(), replayed.heap());
    assertEquals(last.sites(), replayed.sites());
    assertEquals(newestPoints(last), newestPoints(replayed));
  }

  @Test
  void earlierLogsAreRenamedAndAFollowerMovesToTheNewRun() throws IOException {
    LogFollower follower = new LogFollower(file);
    assertFalse(follower.poll());
    for (int seed = 1; seed <= 3; seed++) {
      Profile last = new LoggedRun(file, NO_CAP, seed).play(3, 10).close();
      assertTrue(follower.poll());
      assertFalse(follower.poll());
      assertEquals(last, follower.profile());
    }
    assertEquals(List.of("run.1.smlog", "run.2.smlog", "run.smlog"), names());
    assertEquals("run-1", Profiles.read(folder.resolve("run.1.smlog")).runId());
  }

  @Test
  void aRunNeverOverwritesTheLogOfItsSuccessor() throws IOException {
    LoggedRun first = new LoggedRun(file, CAP_BYTES, 1);
    Profile second = new LoggedRun(file, CAP_BYTES, 2).play(3, 10).close();
    first.play(3, 10_000).close();
    assertEquals(second, Profiles.read(file));
    assertTrue(first.log.notes().get(0).contains("another file has taken its name"));
  }

  @Test
  void aPathThatCannotBeALogIsNamed() {
    for (Path bad : List.of(folder, folder.resolve("missing/run.smlog"))) {
      Exception e = assertThrows(UncheckedIOException.class, () -> new LoggedRun(bad, NO_CAP, 1));
      assertTrue(e.getMessage().contains(bad.toString()), e.getMessage());
    }
  }

  @Test
  void aStuckDiskDoesNotHoldUpTheCollector() throws IOException {
    Command.run(Tools.program("mkfifo"), file).ok();
    // Nothing reads the pipe, so not one byte is written while twice the backlog is played.
    LoggedRun run = new LoggedRun(file, NO_CAP, 1).play(20, 50_000);

    Path copy = folder.resolve("copy.smlog");
    Thread closer = new Thread(run::close);
    try (InputStream pipe = Files.newInputStream(file)) {
      closer.start();
      Files.copy(pipe, copy);
    }
    assertTrue(Files.size(copy) < 5 << 20, "the backlog was " + Files.size(copy));
    assertTrue(Profiles.read(copy).health().notes().toString().contains("truncated"));
  }

  /** A checkpoint waits for an idle disk, so the log may need a few more rounds to catch up. */
  private static void catchUp(LogFollower follower, LoggedRun run) throws Exception {
    for (int waits = 1; ; waits++) {
      if (follower.poll() && follower.profile().timeline().equals(run.snapshot().timeline())) {
        return;
      }
      Thread.sleep(10);
      run.play(waits % 50 == 0 ? 1 : 0, 0);
    }
  }

  private static List<Timeline.Point> newestPoints(Profile profile) {
    List<Timeline.Point> points = profile.timeline().points();
    return points.subList(points.size() - 3, points.size());
  }

  private List<String> names() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(path -> path.getFileName().toString()).sorted().toList();
    }
  }
}
