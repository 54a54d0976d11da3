package dev.statmem.tests.stacks;

import dev.statmem.Engine;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.Tools;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Knowing a stack by its return addresses. */
@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class StacksTest {
  /** Runs each mode on every JDK, where otherwise the JDKs take turns. */
  private static final boolean ALL = Boolean.getBoolean("stacks.all");

  /** Each is a way to run code and a collector. */
  private static final List<String> MODES =
      List.of(
          "-XX:+UseG1GC",
          "-XX:+UseG1GC -XX:-TieredCompilation -XX:CompileThreshold=500 -Xcheck:jni",
          "-XX:+UseShenandoahGC -XX:+PreserveFramePointer",
          "-XX:+UseZGC -Xint",
          "-XX:+UseSerialGC -Xcomp -XX:TieredStopAtLevel=1",
          "-XX:+UseParallelGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=5m");

  @TempDir static Path folder;

  @BeforeAll
  static void buildLibrary() {
    Tools.requireShim();
    Tools.library(StacksTest.class, "calls.c", folder);
  }

  private static ChildJvm comparing(Jdk jdk, String flags) {
    return ChildJvm.on(jdk)
        .flags(flags.split(" ", -1))
        .flags("-Xmx256m", "-Dstatmem.test.comparedOneIn=1", "-Djdk.attach.allowAttachSelf=true")
        .flags("-D" + NativeCalls.LIBRARY_PROPERTY + "=" + folder.resolve("libcalls.so"));
  }

  @MatrixOnly
  @TestFactory
  Stream<DynamicNode> everyStackIsTheJvmsOwn() {
    List<Jdk> jdks = Jdk.selected().toList();
    List<ChildJvm> children = new ArrayList<>();
    for (int mode = 0; mode < MODES.size(); mode++) {
      for (int turn = 0; turn < (ALL || mode == 0 ? jdks.size() : 1); turn++) {
        children.add(comparing(jdks.get((mode + turn) % jdks.size()), MODES.get(mode)));
      }
    }
    return children.stream().map(child -> child.scenarios(FrameScenarios.class).tests());
  }

  @MatrixOnly
  @TestFactory
  Stream<DynamicNode> soItIsInRealProgramsAndAtAnOverflow() {
    return Jdk.selected()
        .map(jdk -> comparing(jdk, "-XX:+UseG1GC"))
        .map(
            child ->
                child
                    .scenarios(FrameScenarios.class, "realPrograms", "deepRecursionAndOverflow")
                    .tests());
  }

  @TestFactory
  Stream<DynamicNode> recognisedSamplesAreCheapAndTrue() {
    return Jdk.selected()
        .map(jdk -> ChildJvm.on(jdk).scenarios(RecognitionScenarios.class).tests());
  }

  @MatrixOnly
  @Test
  void typesWithOneIdentityHashAreToldApart() {
    for (String walk : List.of("true", "false")) {
      ChildJvm.on(Jdk.JDK17)
          .flags("-XX:+UseG1GC", "-Dstatmem.walk=" + walk)
          .passes(RecognitionScenarios.class, "typesWithOneIdentityHashAreToldApart");
    }
  }

  @MatrixOnly
  @TestFactory
  DynamicNode soTheyAreUnderTheBytecodeEngine() {
    return ChildJvm.on(Jdk.JDK25)
        .engine(Engine.BYTECODE)
        .scenarios(RecognitionScenarios.class)
        .tests();
  }

  @MatrixOnly
  @Test
  void aWrongStackOrTheSwitchTurnsItOff() {
    ChildJvm.on(Jdk.JDK21)
        .flags("-Dstatmem.test.blindWalk=true", "-Dstatmem.test.comparedOneIn=1")
        .passes(RecognitionScenarios.class, "oneWrongStackTurnsItOff");
    ChildJvm.on(Jdk.JDK21).passes(RecognitionScenarios.class, "theSwitchTurnsItOff");
  }
}
