package dev.statmem.tests.log;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Verdict;
import dev.statmem.export.Profiles;
import dev.statmem.ledger.log.LogFollower;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.OnEachJdk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(240)
class LogProcessTest {
  @TempDir Path folder;

  @TestFactory
  Stream<DynamicNode> aSamplersLogReplaysAndAFullDiskStopsOnlyTheLog() {
    return Jdk.selected()
        .map(
            jdk ->
                child(jdk)
                    .scenarios(LogScenarios.class, "replaysToTheLastSnapshot", "outlivesAFullDisk")
                    .tests());
  }

  @OnEachJdk
  void aKilledProgramLeavesWholeRecordsWithNames(Jdk jdk) throws Exception {
    LogFollower follower = new LogFollower(log());
    try (Command program = start(child(jdk), "leaksAndWorksOn")) {
      program.awaitOutput("marked");
      while (!follower.poll() || marks(follower.profile()) < LogScenarios.MARKS) {
        Thread.sleep(20);
      }
      program.process().destroyForcibly().waitFor();
    }
    assertShowsTheLeak();
  }

  @OnEachJdk
  void aProgramThatRunsOutOfMemoryLeavesItsVerdict(Jdk jdk) throws IOException {
    // If the error were thrown, the harness would end the log whenever it found the memory.
    ChildJvm child = child(jdk).flags("-Xmx64m", "-XX:+ExitOnOutOfMemoryError");
    try (Command program = start(child, "runsOutOfMemory")) {
      Command.Result result = program.await();
      assertTrue((result.out() + result.err()).contains("OutOfMemoryError"), result.toString());
    }
    assertShowsTheLeak();
  }

  @Test
  void replayKeepsNoEvents() {
    new LoggedRun(log(), LoggedRun.NO_CAP, 1).play(300, 5000).close();
    child(Jdk.AT_HAND).flags("-Xmx16m").passes(LogScenarios.class, "replaysALongLog");
  }

  private void assertShowsTheLeak() throws IOException {
    Profile profile = Profiles.read(log());
    assertTrue(profile.health().notes().toString().contains("truncated at byte"));
    assertEquals(LogScenarios.MARKS, marks(profile));
    assertEquals(Verdict.Kind.GROWING, profile.verdict().kind());
    assertEquals("leak", profile.verdict().growingSites().get(0).stack().get(0).methodName());
  }

  private static long marks(Profile profile) {
    return profile.timeline().points().stream().filter(point -> point.label() != null).count();
  }

  private Path log() {
    return folder.resolve(LogScenarios.LOG);
  }

  private ChildJvm child(Jdk jdk) {
    return ChildJvm.on(jdk).flags("-XX:TieredStopAtLevel=1").in(folder);
  }

  private static Command start(ChildJvm child, String scenario) {
    return child.startScenario(LogScenarios.class, scenario);
  }
}
