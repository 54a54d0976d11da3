package dev.statmem.tests.harm;

import dev.statmem.Engine;
import dev.statmem.tests.agent.Agents;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.OnEachJdk;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A stack overflow inside the sampler leaves nothing behind. Cleaning up overflows only where it
 * needs more stack than what came before, so each test keeps that call from being compiled.
 */
class OverflowTest {
  private static ChildJvm interpreting(String method, ChildJvm child) {
    return child.flags(
        "-Xbatch",
        "-XX:MaxJavaStackTraceDepth=16",
        "-XX:CompileCommand=exclude,dev.statmem.sampler.*::" + method);
  }

  /** C2 inlines most, and leaves out the stack check of a method that then calls nothing. */
  private static ChildJvm withEagerC2(ChildJvm child, String... classes) {
    for (String name : classes) {
      child.flags("-XX:CompileCommand=compileonly," + name + "::*");
    }
    return child.flags("-XX:-TieredCompilation", "-XX:CompileThreshold=200");
  }

  @MatrixOnly
  @OnEachJdk
  void resourcesLeaveTheThreadSampled(Jdk jdk) {
    interpreting("close", withEagerC2(ChildJvm.on(jdk).engine(Engine.JVMTI), "*.intake.re*"))
        .passes(OverflowScenarios.class, "resourcesLeaveTheThreadSampled");
  }

  @MatrixOnly
  @OnEachJdk
  void callsOfTheSamplerLeaveTheThreadSampled(Jdk jdk) {
    interpreting("close", withEagerC2(ChildJvm.on(jdk).engine(Engine.JVMTI)))
        .passes(OverflowScenarios.class, "callsOfTheSamplerLeaveTheThreadSampled");
  }

  /** This and the next weave in the interpreter for most of a minute, so each takes one JDK. */
  @MatrixOnly
  @Test
  void directBuffersLeaveTheThreadSampled(@TempDir Path folder) {
    interpreting("close", withEagerC2(Agents.jvm(Jdk.JDK17, folder)))
        .flags("-XX:TieredStopAtLevel=4", Agents.flag("engine=bytecode,interval=0"))
        .passes(OverflowScenarios.class, "directBuffersLeaveTheThreadSampled");
  }

  @MatrixOnly
  @Test
  void loadingClassesLeavesTheThreadSampled() {
    ChildJvm child =
        ChildJvm.on(Jdk.JDK21).engine(Engine.BYTECODE).flags("-XX:TieredStopAtLevel=4");
    interpreting("resume", withEagerC2(child, "*Countdown", "*.Transformer"))
        .passes(OverflowScenarios.class, "loadingClassesLeavesTheThreadSampled");
  }

  @OnEachJdk
  void noWeakReferenceIsLeftBehind(Jdk jdk) {
    interpreting("unfollow", ChildJvm.on(jdk).engine(Engine.JVMTI).flags("-XX:TieredStopAtLevel=1"))
        .passes(OverflowScenarios.class, "noWeakReferenceIsLeftBehind");
  }
}
