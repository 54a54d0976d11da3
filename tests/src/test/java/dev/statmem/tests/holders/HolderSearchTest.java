package dev.statmem.tests.holders;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.statmem.Engine;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.Tools;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class HolderSearchTest {
  /** The fixed heap is roomy, so that no soft reference is cleared. */
  private static ChildJvm child(Jdk jdk) {
    Tools.requireShim();
    return ChildJvm.on(jdk)
        .flags("-Xms512m", "-Xmx512m", "-XX:TieredStopAtLevel=1")
        .flags("--enable-native-access=ALL-UNNAMED");
  }

  @ParameterizedTest
  @CsvSource({
    "JDK17, G1", "JDK17, Serial", "JDK17, Parallel", "JDK17, Z", "JDK17, Shenandoah",
    "JDK25, G1", "JDK25, Serial", "JDK25, Parallel", "JDK25, Z", "JDK25, Shenandoah"
  })
  void findsExactPathsAndPassesTheJniChecks(Jdk jdk, String collector) {
    Command.Result result =
        child(jdk).flags("-XX:+Use" + collector + "GC", "-Xcheck:jni").passes(PathScenarios.class);
    assertFalse(result.out().contains("WARNING"), result.out());
    assertEquals("", result.err());
  }

  @ParameterizedTest
  @EnumSource
  void findsTruePathsThroughCrowds(Jdk jdk) {
    child(jdk).flags("-XX:+UseG1GC").passes(CrowdScenarios.class);
  }

  @ParameterizedTest
  @CsvSource({"JDK17, JVMTI, G1", "JDK25, JVMTI, G1", "JDK25, BYTECODE, Z"})
  void snapshotsGiveBytesPerHolder(Jdk jdk, Engine engine, String collector) {
    child(jdk).engine(engine).flags("-XX:+Use" + collector + "GC").passes(SnapshotScenarios.class);
  }

  @Test
  void seesVirtualThreads() {
    child(Jdk.JDK25).passes(PathScenarios.class, "aParkedVirtualThreadHoldsItsLocals");
  }
}
