package dev.statmem.tests.bytecode;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The engine alone, with sinks of the tests' own. */
class BytecodeEngineTest {
  /** The child needs no attach, and no C2 unless it asks. */
  private static ChildJvm child(Jdk jdk) {
    return ChildJvm.on(jdk)
        .flags("-javaagent:" + ChildJvm.classPathEntry("byte-buddy-agent"))
        .flags("-XX:TieredStopAtLevel=1");
  }

  @TestFactory
  Stream<DynamicNode> countsEveryKindOfAllocationOnceWithItsTrueSize() {
    // The scenarios wait for the compiler, so that the intrinsics of C2 surely run.
    String scenarios = CountingScenarios.class.getName() + "*::*";
    return Jdk.selected()
        .map(
            jdk ->
                child(jdk)
                    .flags(
                        jdk.feature() < 25
                            ? "-XX:-UseCompressedOops"
                            : "-XX:+UseCompactObjectHeaders")
                    .flags("-XX:TieredStopAtLevel=4", "-XX:CompileCommand=quiet")
                    .flags("-XX:CompileCommand=BackgroundCompilation," + scenarios + ",false")
                    .scenarios(CountingScenarios.class)
                    .tests());
  }

  @TestFactory
  Stream<DynamicNode> samplesWithoutBiasOnAnyThread() {
    return Jdk.selected().map(jdk -> child(jdk).scenarios(CountdownScenarios.class).tests());
  }

  @TestFactory
  Stream<DynamicNode> weavesCodeOfAnyShapeOrLeavesItAlone() {
    return Jdk.selected()
        .map(jdk -> child(jdk).flags("-Xverify:all").scenarios(ShapeScenarios.class).tests());
  }

  @TestFactory
  Stream<DynamicNode> attachesToItselfAndClosesCleanly() {
    return Jdk.selected()
        .map(
            jdk ->
                ChildJvm.on(jdk)
                    .flags("-XX:TieredStopAtLevel=1")
                    .scenarios(LifecycleScenarios.class)
                    .tests());
  }

  @MatrixOnly
  @ParameterizedTest
  @CsvSource({
    "-XX:+DisableAttachMechanism, Drop that flag",
    "-XX:-EnableDynamicAgentLoading, Add -XX:+EnableDynamicAgentLoading"
  })
  void saysWhichFlagDeniesAttaching(String flag, String cure) {
    assertRefusal(cure, ChildJvm.on(Jdk.JDK25).flags(flag).run(LifecycleScenarios.class.getName()));
  }

  @MatrixOnly
  @Test
  void saysThatTheRuntimeLacksTheAttachModule(@TempDir Path folder) {
    if (!Files.isDirectory(Jdk.JDK17.tool("jlink").resolveSibling("../jmods"))) {
      Tools.missing("the jmods of JDK 17");
    }
    Path runtime = folder.resolve("runtime");
    String modules = "--add-modules=java.instrument,jdk.management";
    Command.run(Jdk.JDK17.tool("jlink"), "-J-XX:TieredStopAtLevel=1", modules, "--output", runtime)
        .ok();
    String classPath = System.getProperty("java.class.path");
    assertRefusal(
        "--add-modules jdk.attach",
        Command.run(
            runtime.resolve("bin/java"), "-cp", classPath, LifecycleScenarios.class.getName()));
  }

  private static void assertRefusal(String cure, Command.Result child) {
    String refusal = child.ok().out();
    assertTrue(refusal.contains(cure) && refusal.contains("-javaagent"), refusal);
  }
}
