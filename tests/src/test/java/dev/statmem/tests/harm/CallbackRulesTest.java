package dev.statmem.tests.harm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The rules for code that runs inside the program's {@code new}; see docs/architecture.md. */
class CallbackRulesTest {
  @ParameterizedTest
  @CsvSource({"JDK17,JVMTI", "JDK21,JVMTI", "JDK25,JVMTI", "JDK17,BYTECODE", "JDK25,BYTECODE"})
  void hostIsUnharmed(Jdk jdk, Engine engine) {
    ChildJvm.on(jdk).engine(engine).flags("-Xmx96m", "-XX:+UseG1GC").passes(HostScenarios.class);
  }

  @ParameterizedTest
  @EnumSource
  void callbackLoadsNoClass(Jdk jdk) {
    String out =
        ChildJvm.on(jdk)
            .engine(Engine.JVMTI)
            .flags("-Xlog:class+load,class+init:stdout:tid")
            .passes(StackScenarios.class, "allocateBetweenMarkers")
            .out();
    List<String> lines = out.lines().toList();
    String marker =
        lines.stream().filter(line -> line.contains("$Begin ")).findFirst().orElseThrow();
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

  @ParameterizedTest
  @EnumSource
  void stacksAreWholeOrMarkedAndJfrSeesNoException(Jdk jdk) {
    ChildJvm.on(jdk)
        .engine(Engine.JVMTI)
        .flags("-XX:TieredStopAtLevel=1")
        .passes(
            StackScenarios.class,
            "cutStacksAreMarked",
            "jfrLogsNoException",
            "throwawayLoadersAreCollected",
            "fullQueueKeepsTheTotal");
    ChildJvm.on(jdk)
        .engine(Engine.JVMTI)
        .flags("-XX:-StackTraceInThrowable")
        .passes(StackScenarios.class, "cutStacksAreMarked");
  }

  @ParameterizedTest
  @EnumSource
  void largeArraysAreStillReclaimedEarlyAndMeasured(Jdk jdk) {
    ChildJvm.on(jdk)
        .engine(Engine.JVMTI)
        .flags("-Xms256m", "-Xmx256m", "-XX:+UseG1GC")
        .passes(LargeArrayScenarios.class);
  }

  @Test
  void generationalZgcGetsNoJvmtiUnlessCalledUnsafe() {
    var refused =
        ChildJvm.on(Jdk.JDK25)
            .engine(Engine.JVMTI)
            .flags("-XX:+UseZGC")
            .passes(StartScenarios.class, "printRefusal");
    assertTrue(refused.out().contains("JDK-8383421"), refused.out());
    ChildJvm.on(Jdk.JDK25)
        .engine(Engine.JVMTI)
        .flags("-XX:+UseZGC", "-Xint", "-Dstatmem.unsafeJvmtiOnGenerationalZgc=true")
        .passes(StartScenarios.class, "clonesAreSkippedAndCounted");
  }

  @ParameterizedTest
  @EnumSource
  void threadThatIsStillBeingAttachedIsTolerated(Jdk jdk) {
    var result = ChildJvm.on(jdk).engine(Engine.JVMTI).run(ReturnFromMain.class.getName()).ok();
    assertEquals("0 failures", result.out().strip());
  }

  @ParameterizedTest
  @EnumSource
  void exitUnderLoadNeitherHangsNorCrashes(Jdk jdk) {
    var result =
        ChildJvm.on(jdk).engine(Engine.JVMTI).flags("-Xmx64m").run(ExitUnderLoad.class.getName());
    assertEquals(ExitUnderLoad.EXIT_CODE, result.exitCode(), result::toString);
    assertFalse(result.err().contains("Exception"), result.err());
  }
}
