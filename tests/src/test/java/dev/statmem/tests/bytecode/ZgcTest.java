package dev.statmem.tests.bytecode;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.tests.contract.CapsContract;
import dev.statmem.tests.harm.ExitUnderLoad;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Generational ZGC, where JVMTI needs its guard and JDK 21 gets the bytecode engine. */
@MatrixOnly
class ZgcTest {
  /** What {@link ExitUnderLoad} passes to System.exit. */
  private static final int EXIT_CODE = 42;

  private static ChildJvm child(Jdk jdk, String maxHeap) {
    return ChildJvm.on(jdk)
        .flags(jdk == Jdk.JDK21 ? "-XX:+ZGenerational" : "-XX:+UseZGC", "-XX:+UseZGC")
        .flags("-Xmx" + maxHeap, "-XX:TieredStopAtLevel=1");
  }

  @ParameterizedTest
  @EnumSource(names = {"JDK21", "JDK25"})
  void samplesTrulyAndHarmlesslyInATightHeap(Jdk jdk) {
    child(jdk, "64m").run(ZgcScenarios.class.getName()).ok();
  }

  @Test
  void noCopyGrowsOldBeforeItIsFilledIn() {
    Command.Result result =
        child(Jdk.JDK25, "256m")
            .flags("-XX:+UnlockDiagnosticVMOptions", "-XX:ZTenuringThreshold=0")
            .passes(CloneScenarios.class, "copiesKeepWhatTheyReferTo");
    assertFalse(result.out().contains("warning"), result.out());
  }

  @Test
  void objectsThatTheJitRemovesStayRemoved() {
    ChildJvm.on(Jdk.JDK25)
        .flags("-XX:+UseZGC", "-Xbatch")
        .passes(CloneScenarios.class, "removedObjectsAreNeitherMadeNorCounted");
  }

  @Test
  void keepsTotalsWhenTablesOverflow() {
    child(Jdk.JDK25, "512m").passes(CapsContract.class, "fullTablesKeepTotalsAndShowTheOverflow");
  }

  @Test
  void exportsUnderConstantCollectionAndExitsUnderLoad() {
    Command.Result result = child(Jdk.JDK21, "64m").run(ExitUnderLoad.class.getName());
    assertEquals(EXIT_CODE, result.exitCode(), result::toString);
    assertTrue(result.err().contains("Falling back to the bytecode engine"), result.err());
    assertFalse(result.err().contains("Exception"), result.err());
  }
}
