package dev.statmem.tests.accuracy;

import dev.statmem.Engine;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AccuracyTest {
  @ParameterizedTest
  @EnumSource
  void estimatesMatchKnownBytesAndIntervalsHoldThem(Jdk jdk) {
    ChildJvm.on(jdk)
        .engine(Engine.JVMTI)
        .flags("-Xms1g", "-Xmx1g", "-XX:+UseG1GC")
        .passes(AccuracyScenarios.class);
  }
}
