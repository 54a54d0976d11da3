package dev.statmem.tests.accuracy;

import dev.statmem.Engine;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

class AccuracyTest {
  @MatrixOnly
  @TestFactory
  Stream<DynamicNode> estimatesMatchKnownBytesAndIntervalsHoldThem() {
    return Jdk.selected()
        .map(
            jdk ->
                ChildJvm.on(jdk)
                    .engine(Engine.JVMTI)
                    .flags("-Xms1g", "-Xmx1g", "-XX:+UseG1GC")
                    .scenarios(AccuracyScenarios.class)
                    .tests());
  }
}
