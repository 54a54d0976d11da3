package dev.statmem.tests.leaks;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.examples.FindALeak;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.Tools;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class LeakTest {
  @ParameterizedTest
  @EnumSource
  void theExampleNamesTheUndoListAndIsSteadyOnceItIsCapped(Jdk jdk) {
    Tools.requireShim();
    String report = child(jdk).flags("-Xmx512m").run(FindALeak.class.getName()).ok().out();
    String verdict = report.lines().findFirst().orElseThrow();
    assertTrue(verdict.matches("GROWING: .* per mark .*History.remember[^,]*"), report);
    assertTrue(report.contains("History.undoStack"), report);

    report = child(jdk).flags("-Xmx512m").run(FindALeak.class.getName(), "capped").ok().out();
    assertTrue(report.startsWith("STEADY: "), report);
  }

  @ParameterizedTest
  @CsvSource({
    "JDK17, -XX:+UseG1GC -XX:+DisableExplicitGC",
    "JDK17, -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent",
    "JDK17, -XX:+UseParallelGC",
    "JDK17, -XX:+UseSerialGC",
    "JDK17, -XX:+UseZGC",
    "JDK25, -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent",
    "JDK25, -XX:+UseParallelGC -XX:+DisableExplicitGC",
    "JDK25, -XX:+UseSerialGC",
    "JDK25, -XX:+UseZGC -XX:+EnableDynamicAgentLoading",
  })
  void marksAndUnforcedCollectionsShowLiveness(Jdk jdk, String flags) {
    child(jdk)
        .flags("-Xmx128m")
        .flags(flags.split(" ", -1))
        .passes(LeakScenarios.class, "marksFindALeak", "anUnforcedCollectionShowsLiveness");
  }

  @ParameterizedTest
  @EnumSource
  void concurrentCyclesAloneTellALeakFromASteadyProgram(Jdk jdk) {
    child(jdk)
        .flags("-XX:+UseG1GC", "-Xmx192m", "-Xmn8m")
        .passes(
            LeakScenarios.class,
            "youngCollectionsShowNoLiveness",
            "cyclesFindALeak",
            "cyclesClearASteadyProgram");
  }

  @ParameterizedTest
  @EnumSource
  void memoryThatWasDroppedButNotCollectedIsNoLeak(Jdk jdk) {
    child(jdk)
        .flags("-XX:+UseG1GC", "-Xms1g", "-Xmx1g")
        .passes(
            LeakScenarios.class,
            "droppedMemoryIsInconclusive",
            "lostLeasesAreALeak",
            "labelsAreNoLeak");
    child(jdk)
        .flags("-XX:+UnlockExperimentalVMOptions", "-XX:+UseEpsilonGC", "-Xmx1g")
        .passes(LeakScenarios.class, "droppedMemoryIsInconclusive", "marksUnderEpsilonSaySo");
  }

  private static ChildJvm child(Jdk jdk) {
    return ChildJvm.on(jdk).flags("-XX:TieredStopAtLevel=1");
  }
}
