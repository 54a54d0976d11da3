package dev.statmem.tests.harm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.OnEachJdk;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** The rules for code that runs inside the program's {@code new}; see docs/architecture.md. */
class CallbackRulesTest {
  @TestFactory
  Stream<DynamicNode> hostIsUnharmedByJvmti() {
    return Jdk.selected()
        .map(
            jdk ->
                ChildJvm.on(jdk)
                    .engine(Engine.JVMTI)
                    .flags("-Xmx96m", "-XX:+UseG1GC")
                    .scenarios(HostScenarios.class)
                    .tests());
  }

  @MatrixOnly
  @TestFactory
  Stream<DynamicNode> hostIsUnharmedByWeaving() {
    return Jdk.selected()
        .map(
            jdk ->
                ChildJvm.on(jdk)
                    .engine(Engine.BYTECODE)
                    .flags("-Xmx96m", "-XX:+UseG1GC")
                    .scenarios(HostScenarios.class)
                    .tests());
  }

  @OnEachJdk
  void callbackLoadsNoClass(Jdk jdk) {
    String out =
        ChildJvm.on(jdk)
            .engine(Engine.JVMTI)
            .flags("-Xlog:class+load,class+init:stdout:tid")
            .passes(StackScenarios.class, "allocateBetweenMarkers")
            .out();
    List<String> lines = out.lines().toList();
    String marker =
        lines.stream().filter(line -> line.contains("Scenarios$Begin ")).findFirst().orElseThrow();
    String thread = marker.substring(0, marker.indexOf(']') + 1);
    List<String> between =
        lines.stream()
            .dropWhile(
                line -> !line.contains("Initializing 'dev/statmem/tests/harm/StackScenarios$Begin"))
            .skip(1)
            .takeWhile(line -> !line.contains("$End "))
            .filter(line -> line.startsWith(thread))
            .toList();
    assertTrue(out.contains("Initializing 'dev/statmem/tests/harm/StackScenarios$Begin"));
    assertEquals(List.of(), between);
  }

  @TestFactory
  Stream<DynamicNode> stacksAreWholeOrMarkedAndJfrSeesNoException() {
    return Jdk.selected()
        .map(
            jdk ->
                ChildJvm.on(jdk)
                    .engine(Engine.JVMTI)
                    .flags("-XX:TieredStopAtLevel=1")
                    .scenarios(
                        StackScenarios.class,
                        "cutStacksAreMarked",
                        "jfrLogsNoException",
                        "throwawayLoadersAreCollected",
                        "fullQueueKeepsTheTotal")
                    .tests());
  }

  @OnEachJdk
  void stacksAreWalkedWhereExceptionsHaveNone(Jdk jdk) {
    ChildJvm.on(jdk)
        .engine(Engine.JVMTI)
        .flags("-XX:-StackTraceInThrowable")
        .passes(StackScenarios.class, "cutStacksAreMarked");
  }

  @TestFactory
  Stream<DynamicNode> largeArraysAreStillReclaimedEarlyAndMeasured() {
    return Jdk.selected()
        .map(
            jdk ->
                ChildJvm.on(jdk)
                    .engine(Engine.JVMTI)
                    .flags("-Xms256m", "-Xmx256m", "-XX:+UseG1GC")
                    .scenarios(LargeArrayScenarios.class)
                    .tests());
  }

  @MatrixOnly
  @Test
  void generationalZgcGetsNoUnguardedJvmtiUnlessCalledUnsafe() {
    var refused =
        ChildJvm.on(Jdk.JDK25)
            .engine(Engine.JVMTI)
            .flags("-XX:+UseZGC", "-Dstatmem.aim=false")
            .passes(StartScenarios.class, "printRefusal");
    assertTrue(refused.out().contains("JDK-8383421"), refused.out());
    ChildJvm.on(Jdk.JDK21)
        .engine(Engine.JVMTI)
        .flags(
            "-XX:+UseZGC",
            "-XX:+ZGenerational",
            "-Xint",
            "-Dstatmem.unsafeJvmtiOnGenerationalZgc=true")
        .passes(StartScenarios.class, "clonesAreSkippedAndCounted");
  }

  @MatrixOnly
  @OnEachJdk
  void noJavaRunsInsideADeoptimisation(Jdk jdk) {
    ChildJvm.on(jdk)
        .engine(Engine.JVMTI)
        .flags("-Xbatch", "-XX:CompileCommand=dontinline,*::invalidateIf")
        .passes(DeoptimisationScenarios.class, "noJavaRunsWhileTheJvmRebuildsObjects");
  }

  @OnEachJdk
  void threadThatIsStillBeingAttachedIsTolerated(Jdk jdk) {
    var result = ChildJvm.on(jdk).engine(Engine.JVMTI).run(ReturnFromMain.class.getName()).ok();
    assertEquals("0 failures", result.out().strip());
  }

  @OnEachJdk
  void exitUnderLoadNeitherHangsNorCrashes(Jdk jdk) {
    var result =
        ChildJvm.on(jdk).engine(Engine.JVMTI).flags("-Xmx64m").run(ExitUnderLoad.class.getName());
    assertEquals(ExitUnderLoad.EXIT_CODE, result.exitCode(), result::toString);
    assertFalse(result.err().contains("Exception"), result.err());
  }
}
