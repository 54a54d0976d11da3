package dev.statmem.tests.holders;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.statmem.Engine;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.ScenarioRun;
import dev.statmem.tests.harness.Tools;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class HolderSearchTest {
  /** Whether to check each path in a copy of the process too. */
  private static final boolean COPIES =
      Boolean.getBoolean("statmem.matrix") && System.getProperty("os.name").equals("Linux");

  /** The fixed heap is roomy, so that no soft reference is cleared. */
  private static ChildJvm child(Jdk jdk) {
    Tools.requireShim();
    return ChildJvm.on(jdk)
        .flags("-Xms512m", "-Xmx512m", "-XX:TieredStopAtLevel=1")
        .flags("--enable-native-access=ALL-UNNAMED");
  }

  @TestFactory
  Stream<DynamicNode> findsExactPathsAndPassesTheJniChecks() {
    return Jdk.selected().map(jdk -> paths(jdk, "G1").tests());
  }

  @MatrixOnly
  @TestFactory
  Stream<DynamicNode> findsThemUnderOtherCollectors() {
    return Jdk.selected()
        .flatMap(
            jdk ->
                Stream.of("Serial", "Parallel", "Z", "Shenandoah")
                    .map(collector -> paths(jdk, collector).tests()));
  }

  private static ScenarioRun paths(Jdk jdk, String collector) {
    return child(jdk)
        .flags("-XX:+Use" + collector + "GC", "-Xcheck:jni")
        .flags("-Dcopies=" + (COPIES && !collector.equals("Z")))
        .allScenarios(PathScenarios.class, OwnerScenarios.class)
        .and(
            "no warning from JNI",
            child -> assertFalse(child.out().contains("WARNING"), child.out()))
        .and("nothing on standard error", child -> assertEquals("", child.err()));
  }

  @TestFactory
  Stream<DynamicNode> findsTruePathsThroughCrowds() {
    return Jdk.selected()
        .map(
            jdk ->
                child(jdk)
                    .flags("-XX:+UseG1GC", "-Dcopies=" + COPIES)
                    .scenarios(CrowdScenarios.class)
                    .tests());
  }

  @TestFactory
  Stream<DynamicNode> snapshotsGiveBytesPerHolder() {
    return Jdk.selected()
        .map(
            jdk ->
                child(jdk)
                    .engine(Engine.JVMTI)
                    .flags("-XX:+UseG1GC")
                    .scenarios(SnapshotScenarios.class)
                    .tests());
  }

  @TestFactory
  Stream<DynamicNode> cutsAndTheOlderHeapAreWeighed() {
    return Jdk.selected()
        .map(jdk -> child(jdk).flags("-XX:+UseG1GC").scenarios(RetainedScenarios.class).tests());
  }

  @MatrixOnly
  @TestFactory
  DynamicNode soTheyAreInTheProcessItself() {
    return child(Jdk.JDK21)
        .flags("-XX:+UseG1GC", "-Dstatmem.fork=false")
        .scenarios(RetainedScenarios.class)
        .tests();
  }

  @MatrixOnly
  @TestFactory
  DynamicNode snapshotsGiveThemUnderGenerationalZgc() {
    return child(Jdk.JDK25).flags("-XX:+UseZGC").scenarios(SnapshotScenarios.class).tests();
  }

  @MatrixOnly
  @Test
  void seesVirtualThreads() {
    child(Jdk.JDK25).passes(PathScenarios.class, "aParkedVirtualThreadHoldsItsLocals");
  }
}
