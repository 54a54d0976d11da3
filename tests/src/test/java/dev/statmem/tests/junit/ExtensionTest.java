package dev.statmem.tests.junit;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

class ExtensionTest {
  @TempDir Path folder;

  private ChildJvm child(Jdk jdk, Engine engine) {
    return ChildJvm.on(jdk)
        .engine(engine)
        .in(folder)
        .flags("-Xmx256m", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1");
  }

  @TestFactory
  Stream<DynamicNode> countsExactlyAndReports() {
    return Jdk.selected()
        .map(jdk -> child(jdk, Engine.JVMTI).scenarios(ExtensionScenarios.class).tests());
  }

  @MatrixOnly
  @Test
  void countsExactlyWithTheBytecodeEngine() {
    child(Jdk.JDK25, Engine.BYTECODE).passes(ExtensionScenarios.class, "budgetsHoldOnOneSampler");
  }

  /** Before it compiles a method, the optimising JIT makes strings of all its class's literals. */
  @Test
  void theJitChangesNoOutcome() {
    ChildJvm.on(Jdk.AT_HAND).in(folder).passes(ExtensionScenarios.class, "hotCodeAllocatesNothing");
  }

  @MatrixOnly
  @TestFactory
  DynamicNode neverPassesSilentlyAndStaysCheap() {
    return child(Jdk.AT_HAND, Engine.JVMTI)
        .scenarios(
            ExtensionScenarios.class,
            "aBudgetThatCannotBeCheckedFails",
            "aLongRunRenewsItsSamplerAndStaysExact",
            "collectionsRunOnlyForKeptAfter",
            "badSettingsAreNamedAndAMissingPageFailsNoTest")
        .and(
            "the missing page is told",
            child -> assertTrue(child.err().contains("Statmem wrote no page"), child.err()))
        .tests();
  }

  @Test
  void saysSoWhenNoSamplerStarts() {
    String err =
        child(Jdk.AT_HAND, Engine.JVMTI)
            .flags("-Dstatmem.tmpdir=" + folder.resolve("missing"))
            .passes(ExtensionScenarios.class, "withoutASamplerOnlyBudgetsFail")
            .err();
    assertTrue(err.contains("Statmem measures no tests"), err);
  }
}
