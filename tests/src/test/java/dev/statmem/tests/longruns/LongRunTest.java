package dev.statmem.tests.longruns;

import static dev.statmem.tests.contract.Kit.KIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.Tools;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

@MatrixOnly
class LongRunTest {
  @TempDir Path folder;

  private ChildJvm child(Jdk jdk, String... flags) {
    return ChildJvm.on(jdk)
        .engine(Engine.JVMTI)
        .in(folder)
        .flags("-XX:TieredStopAtLevel=1")
        .flags(flags);
  }

  @TestFactory
  Stream<DynamicNode> liveBytesNeedNoForcedCollection() {
    return Jdk.selected()
        .flatMap(
            jdk ->
                Stream.of("G1", "Parallel", "Serial")
                    .map(
                        collector ->
                            child(jdk, "-XX:+Use" + collector + "GC", "-Xmx128m", "-Xmn12m")
                                .scenarios(LiveScenarios.class, "liveStaysWithinTheHeapInUse")
                                .tests()));
  }

  @TestFactory
  Stream<DynamicNode> concurrentCollectionsTellTheTruth() {
    return Jdk.selected()
        .map(
            jdk ->
                child(
                        jdk,
                        "-XX:+UseG1GC",
                        "-Xms192m",
                        "-Xmx192m",
                        "-XX:+ExplicitGCInvokesConcurrent")
                    .scenarios(
                        LiveScenarios.class,
                        "droppedLargeArraysAreDeadAfterAForcedCollection",
                        "garbageMadeDuringAForcedCollectionIsNotLive",
                        "oneOfTwoLargeArraysStays",
                        "largeBuffersInAHalfFullHeapAreSteady")
                    .tests());
  }

  @TestFactory
  Stream<DynamicNode> withoutTheShimDoubtfulFiguresSaySo() {
    return Jdk.selected()
        .map(
            jdk ->
                ChildJvm.on(jdk)
                    .engine(Engine.BYTECODE)
                    .flags("-Dos.arch=none", "-XX:+UseG1GC", "-Xmx256m")
                    .flags("-XX:+ExplicitGCInvokesConcurrent")
                    .scenarios(
                        LiveScenarios.class,
                        "withoutTheShimAConcurrentCycleProvesNothing",
                        "trackedOwnersCountAgainstThePinnedBytes")
                    .tests());
  }

  @TestFactory
  Stream<DynamicNode> pprofOverHttpIsAsOfTheLastCollection() {
    return Jdk.selected()
        .map(
            jdk ->
                child(jdk, "-XX:+UseSerialGC", "-Xms900m", "-Xmx900m", "-Xmn800m")
                    .scenarios(LiveScenarios.class, "inuseSpaceOverHttpLeavesOutNewGarbage")
                    .and("pprof shows what was kept", child -> assertPprofShowsWhatWasKept())
                    .tests());
  }

  private void assertPprofShowsWhatWasKept() {
    Path file = folder.resolve("heap.pb.gz");
    String top =
        Command.run(
                Tools.program("go"), "tool", "pprof", "-top", "-unit=B", "-nodefraction=0", file)
            .ok()
            .out();
    assertEquals(20e6, bytesUnder("keep", top), 6 * Math.sqrt(20e6 * 16 * KIB), top);
    assertTrue(bytesUnder("churn", top) < 0.05 * 20e6, top);
  }

  private static double bytesUnder(String method, String top) {
    Matcher row = Pattern.compile("(\\d+)B +\\S+% +\\S+Kit\\." + method).matcher(top);
    return row.find() ? Long.parseLong(row.group(1)) : 0;
  }

  @TestFactory
  Stream<DynamicNode> failuresAreContainedAndVisible() {
    return Jdk.selected()
        .map(
            jdk ->
                child(jdk, "-Xmx256m", "-Xmn16m")
                    .scenarios(FailureScenarios.class)
                    .and(
                        "the deleted log gets a warning",
                        child ->
                            assertTrue(child.err().contains("statmem: WARNING: The event log")))
                    .tests());
  }

  @TestFactory
  DynamicNode aRequestHasADeadline() {
    return child(Jdk.AT_HAND)
        .scenarios(FailureScenarios.class, "aSnapshotThatIsNeverAnsweredFailsAndSaysSo")
        .tests();
  }
}
