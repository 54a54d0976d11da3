package dev.statmem.tests.leaks;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.examples.FindALeak;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.OnEachJdk;
import dev.statmem.tests.harness.Tools;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class LeakTest {
  @OnEachJdk
  void theExampleNamesTheUndoListAndIsSteadyOnceItIsCapped(Jdk jdk) {
    Tools.requireShim();
    String report = child(jdk).flags("-Xmx512m").run(FindALeak.class.getName()).ok().out();
    assertTrue(
        report.matches("(?s)GROWING: .* a mark .*Allocated at +\\S*History.remember.*"), report);
    assertTrue(report.contains("History.undoStack"), report);

    report = child(jdk).flags("-Xmx512m").run(FindALeak.class.getName(), "capped").ok().out();
    assertTrue(report.startsWith("STEADY: "), report);
  }

  @MatrixOnly
  @TestFactory
  Stream<DynamicNode> marksAndUnforcedCollectionsShowLiveness() {
    return ChildJvm.each(
            "JDK17 -XX:+UseG1GC -XX:+DisableExplicitGC",
            "JDK17 -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent",
            "JDK17 -XX:+UseParallelGC",
            "JDK17 -XX:+UseSerialGC",
            "JDK17 -XX:+UseZGC",
            "JDK21 -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent",
            "JDK21 -XX:+UseZGC",
            "JDK25 -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent",
            "JDK25 -XX:+UseParallelGC -XX:+DisableExplicitGC",
            "JDK25 -XX:+UseSerialGC")
        .map(
            child ->
                child
                    .flags("-XX:TieredStopAtLevel=1", "-Xmx128m")
                    .scenarios(
                        LeakScenarios.class, "marksFindALeak", "anUnforcedCollectionShowsLiveness")
                    .tests());
  }

  /** Its own cycles run behind the heap, and so show no liveness. */
  @MatrixOnly
  @Test
  void underGenerationalZgcMarksShowLiveness() {
    child(Jdk.JDK25)
        .flags("-XX:+UseZGC", "-XX:+EnableDynamicAgentLoading", "-Xmx128m")
        .passes(LeakScenarios.class, "marksFindALeak");
  }

  /** The heap is fixed, since G1 starts a cycle at a share of what it has committed so far. */
  @TestFactory
  Stream<DynamicNode> concurrentCyclesAloneTellALeakFromASteadyProgram() {
    return Jdk.selected()
        .map(
            jdk ->
                child(jdk)
                    .flags("-XX:+UseG1GC", "-Xms192m", "-Xmx192m", "-Xmn8m")
                    .scenarios(
                        LeakScenarios.class,
                        "youngCollectionsShowNoLiveness",
                        "cyclesFindALeak",
                        "cyclesClearASteadyProgram")
                    .tests());
  }

  @TestFactory
  Stream<DynamicNode> memoryThatWasDroppedButNotCollectedIsNoLeak() {
    return Jdk.selected()
        .map(
            jdk ->
                child(jdk)
                    .flags("-XX:+UseG1GC", "-Xms1g", "-Xmx1g")
                    .scenarios(
                        LeakScenarios.class,
                        "droppedMemoryIsInconclusive",
                        "lostLeasesAreALeak",
                        "labelsAreNoLeak")
                    .tests());
  }

  @MatrixOnly
  @TestFactory
  Stream<DynamicNode> epsilonGivesNoVerdict() {
    return Jdk.selected()
        .map(
            jdk ->
                child(jdk)
                    .flags("-XX:+UnlockExperimentalVMOptions", "-XX:+UseEpsilonGC", "-Xmx1g")
                    .scenarios(
                        LeakScenarios.class,
                        "droppedMemoryIsInconclusive",
                        "marksUnderEpsilonSaySo")
                    .tests());
  }

  private static ChildJvm child(Jdk jdk) {
    return ChildJvm.on(jdk).flags("-XX:TieredStopAtLevel=1");
  }
}
