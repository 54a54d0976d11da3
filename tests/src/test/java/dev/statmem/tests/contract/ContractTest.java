package dev.statmem.tests.contract;

import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.statmem.Engine;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One suite for both engines. Threads race for their seeds, so tolerances are six sigma. */
class ContractTest {
  @ParameterizedTest
  @CsvSource({"JDK17,JVMTI", "JDK21,JVMTI", "JDK25,JVMTI", "JDK17,BYTECODE", "JDK21,BYTECODE", "JDK25,BYTECODE"})
  void holdsUnderG1(Jdk jdk, Engine engine) {
    ChildJvm.on(jdk)
        .engine(engine)
        .flags("-Xms512m", "-Xmx512m", "-XX:+UseG1GC")
        .passesAll(
            SamplingContract.class,
            RegionContract.class,
            ListenerContract.class,
            ResourceContract.class,
            CapsContract.class,
            LifecycleContract.class);
  }

  @ParameterizedTest
  @CsvSource({
    "JDK17,JVMTI,Serial", "JDK17,JVMTI,Parallel", "JDK17,JVMTI,Z",
    "JDK25,JVMTI,Serial", "JDK25,JVMTI,Parallel", "JDK25,AUTO,Z"
  })
  void holdsUnderOtherCollectors(Jdk jdk, Engine engine, String collector) {
    ChildJvm.on(jdk)
        .engine(engine)
        .flags("-Xms512m", "-Xmx512m", "-XX:+Use" + collector + "GC", "-XX:TieredStopAtLevel=1")
        .passesAll(SamplingContract.class, ListenerContract.class);
  }

  @ParameterizedTest
  @CsvSource({"JDK17", "JDK21", "JDK25"})
  void shimPassesTheJniChecks(Jdk jdk) {
    var result =
        ChildJvm.on(jdk)
            .engine(Engine.JVMTI)
            .flags("-Xcheck:jni", "-XX:TieredStopAtLevel=1")
            .passes(
                SamplingContract.class,
                "countsExactlyAtIntervalZero",
                "staysUnbiasedWhileTheIntervalChanges");
    assertFalse(result.out().contains("WARNING"), result.out());
  }
}
