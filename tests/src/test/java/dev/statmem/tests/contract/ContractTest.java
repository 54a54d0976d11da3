package dev.statmem.tests.contract;

import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.statmem.Engine;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.ScenarioRun;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;

/** One suite for both engines. Threads race for their seeds, so tolerances are six sigma. */
class ContractTest {
  @TestFactory
  Stream<DynamicNode> holdsWithJvmti() {
    return Jdk.selected().map(jdk -> contract(jdk, Engine.JVMTI).tests());
  }

  @TestFactory
  Stream<DynamicNode> holdsWithBytecode() {
    return Jdk.selected().map(jdk -> contract(jdk, Engine.BYTECODE).tests());
  }

  private static ScenarioRun contract(Jdk jdk, Engine engine) {
    return ChildJvm.on(jdk)
        .engine(engine)
        .flags("-Xms512m", "-Xmx512m", "-XX:+UseG1GC")
        .allScenarios(
            SamplingContract.class,
            RegionContract.class,
            ListenerContract.class,
            ResourceContract.class,
            CapsContract.class,
            LifecycleContract.class);
  }

  @MatrixOnly
  @TestFactory
  Stream<DynamicNode> holdsUnderOtherCollectors() {
    return ChildJvm.each(
            "JDK17 -XX:+UseSerialGC",
            "JDK17 -XX:+UseShenandoahGC",
            "JDK21 -XX:+UseParallelGC",
            "JDK21 -XX:+UseZGC",
            "JDK25 -XX:+UseParallelGC",
            "JDK25 -XX:+UseZGC",
            "JDK25 -XX:+UseShenandoahGC")
        .map(
            child ->
                child
                    .flags("-Xms512m", "-Xmx512m", "-XX:TieredStopAtLevel=1")
                    .allScenarios(SamplingContract.class, ListenerContract.class)
                    .tests());
  }

  @MatrixOnly
  @TestFactory
  Stream<DynamicNode> shimPassesTheJniChecks() {
    return Jdk.selected()
        .map(
            jdk ->
                ChildJvm.on(jdk)
                    .engine(Engine.JVMTI)
                    .flags("-Xcheck:jni", "-XX:TieredStopAtLevel=1")
                    .scenarios(
                        SamplingContract.class,
                        "countsExactlyAtIntervalZero",
                        "staysUnbiasedWhileTheIntervalChanges")
                    .and(
                        "no warning from JNI",
                        child -> assertFalse(child.out().contains("WARNING"), child.out()))
                    .tests());
  }
}
