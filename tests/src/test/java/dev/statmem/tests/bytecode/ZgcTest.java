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

/** Generational ZGC, where the bytecode engine is the default. */
@MatrixOnly
class ZgcTest {
  /** What {@link ExitUnderLoad} passes to System.exit. */
  private static final int EXIT_CODE = 42;

  private static ChildJvm child(String maxHeap) {
    return ChildJvm.on(Jdk.JDK25).flags("-XX:+UseZGC", "-Xmx" + maxHeap, "-XX:TieredStopAtLevel=1");
  }

  @Test
  void samplesTrulyAndHarmlesslyInATightHeap() {
    child("64m").run(ZgcScenarios.class.getName()).ok();
  }

  @Test
  void keepsTotalsWhenTablesOverflow() {
    child("512m").passes(CapsContract.class, "fullTablesKeepTotalsAndShowTheOverflow");
  }

  @Test
  void exportsUnderConstantCollectionAndExitsUnderLoad() {
    Command.Result result = child("64m").run(ExitUnderLoad.class.getName());
    assertEquals(EXIT_CODE, result.exitCode(), result::toString);
    assertTrue(result.err().contains("Falling back to the bytecode engine"), result.err());
    assertFalse(result.err().contains("Exception"), result.err());
  }
}
