package dev.statmem.tests.junit;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ExtensionTest {
  @TempDir Path folder;

  private ChildJvm child(Jdk jdk, Engine engine) {
    return ChildJvm.on(jdk)
        .engine(engine)
        .in(folder)
        .flags("-Xmx256m", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1");
  }

  @ParameterizedTest
  @EnumSource
  void countsExactlyAndReports(Jdk jdk) {
    child(jdk, Engine.JVMTI).passes(ExtensionScenarios.class);
  }

  @Test
  void countsExactlyWithTheBytecodeEngine() {
    child(Jdk.JDK25, Engine.BYTECODE).passes(ExtensionScenarios.class, "budgetsHoldOnOneSampler");
  }

  /** Before it compiles a method, the optimising JIT makes strings of all its class's literals. */
  @Test
  void theJitChangesNoOutcome() {
    ChildJvm.on(Jdk.JDK17).in(folder).passes(ExtensionScenarios.class, "hotCodeAllocatesNothing");
  }

  @Test
  void neverPassesSilentlyAndStaysCheap() {
    String err =
        child(Jdk.JDK17, Engine.JVMTI)
            .passes(
                ExtensionScenarios.class,
                "aBudgetThatCannotBeCheckedFails",
                "aLongRunRenewsItsSamplerAndStaysExact",
                "collectionsRunOnlyForKeptAfter",
                "badSettingsAreNamedAndAMissingPageFailsNoTest")
            .err();
    assertTrue(err.contains("Statmem wrote no page"), err);
  }

  @Test
  void saysSoWhenNoSamplerStarts() {
    String err =
        child(Jdk.JDK17, Engine.JVMTI)
            .flags("-Dstatmem.tmpdir=" + folder.resolve("missing"))
            .passes(ExtensionScenarios.class, "withoutASamplerOnlyBudgetsFail")
            .err();
    assertTrue(err.contains("Statmem measures no tests"), err);
  }
}
