package dev.statmem.tests.aiming;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.tests.contract.RegionContract;
import dev.statmem.tests.contract.SamplingContract;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.OnEachJdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@MatrixOnly
class AimingTest {
  private static ChildJvm child(Jdk jdk) {
    return ChildJvm.on(jdk).engine(Engine.JVMTI).flags("-Xms512m", "-Xmx512m");
  }

  @TestFactory
  Stream<DynamicNode> aims() {
    return Jdk.selected().map(jdk -> child(jdk).scenarios(AimingScenarios.class).tests());
  }

  /** Without C2, since the thread that asks for a compilation makes the class's strings. */
  @OnEachJdk
  void aThreadsStartAllocatesNothing(Jdk jdk) {
    child(jdk)
        .flags("-XX:TieredStopAtLevel=1")
        .passes(AimingScenarios.class, "aThreadsStartAllocatesNothing");
  }

  @OnEachJdk
  void leavesTheNextProfilerAnOrdinarySampler(Jdk jdk) {
    child(jdk).passes(AimingScenarios.class, "asyncProfilerSamplesAsUsualAfterClose");
  }

  @ParameterizedTest
  @CsvSource({
    "JDK17, -XX:TLABSize=2k -XX:-ResizeTLAB",
    "JDK21, -XX:TLABSize=2k -XX:-ResizeTLAB",
    "JDK25, -XX:TLABSize=2k -XX:-ResizeTLAB",
    "JDK21, -XX:-UseTLAB",
    "JDK17, -XX:+UseShenandoahGC",
    "JDK21, -XX:+UseZGC",
    "JDK25, -XX:+UseZGC",
    "JDK21, -XX:+UseParallelGC",
    "JDK25, -XX:+UseShenandoahGC"
  })
  void aimsUnderOtherFlags(Jdk jdk, String flags) {
    child(jdk)
        .flags(flags.split(" "))
        .passes(AimingScenarios.class, "largeArraysSmallTlabsAndShortThreadsAreTrue");
  }

  /** One word lower lies the thread's count of bytes, and one higher the next field. */
  @OnEachJdk
  void wrongOffsetFailsTheProofBeforeAnyWrite(Jdk jdk) {
    for (int skewBytes : new int[] {-8, 8}) {
      String notes =
          child(jdk)
              .flags("-Dstatmem.test.countdownSkewBytes=" + skewBytes)
              .passes(PlainScenarios.class, "samplesPlainlyAndSaysHowBiased")
              .out();
      assertTrue(notes.contains("did not predict its events"), notes);
    }
  }

  @TestFactory
  Stream<DynamicNode> switchedOffItSamplesPlainly() {
    return Jdk.selected()
        .map(
            jdk ->
                child(jdk)
                    .flags("-Dstatmem.aim=false")
                    .scenarios(
                        PlainScenarios.class,
                        "samplesPlainlyAndSaysHowBiased",
                        "aMistypedSwitchIsRefused")
                    .and(
                        "the notes name the switch",
                        plain -> assertTrue(plain.out().contains("aim=false is set"), plain.out()))
                    .and(
                        "the notes size the bias",
                        plain -> assertTrue(plain.out().contains("several times"), plain.out()))
                    .tests());
  }

  @TestFactory
  Stream<DynamicNode> switchedOffItIsStillExactAtZero() {
    return Jdk.selected()
        .map(
            jdk ->
                child(jdk)
                    .flags("-Dstatmem.aim=false")
                    .scenarios(
                        SamplingContract.class,
                        "countsExactlyAtIntervalZero",
                        "measuresWhatATaskAllocatedAndKept")
                    .tests());
  }

  @OnEachJdk
  void switchedOffAnExactRegionBiasesNoOtherThread(Jdk jdk) {
    child(jdk)
        .flags("-Dstatmem.aim=false")
        .passes(RegionContract.class, "countOneRequestExactlyWhileTheRestStaysSampled");
  }

  @Test
  void generationalShenandoahGetsTheFallback() {
    Command.Result result =
        ChildJvm.on(Jdk.JDK25)
            .flags(
                "-XX:+UseShenandoahGC",
                "-XX:ShenandoahGCMode=generational",
                "-XX:TieredStopAtLevel=1")
            .passes(PlainScenarios.class, "fallsBackAndCounts");
    assertTrue(result.err().contains("generational Shenandoah"), result.err());
  }

  /** Replaces the JDK's provider of HotSpot's beans by one that has none, as on some other JVMs. */
  @OnEachJdk
  void jvmWithoutHotSpotsBeansGetsTheFallback(Jdk jdk, @TempDir Path folder) throws IOException {
    Path source = Files.createDirectory(folder.resolve("source"));
    Path provider =
        Files.writeString(
            Files.createDirectories(source.resolve("com/sun/management/internal"))
                .resolve("PlatformMBeanProviderImpl.java"),
            """
            package com.sun.management.internal;
            public final class PlatformMBeanProviderImpl
                extends sun.management.spi.PlatformMBeanProvider {
              public java.util.List<PlatformComponent<?>> getPlatformComponentList() {
                return java.util.List.of();
              }
            }
            """);
    Path classes = folder.resolve("classes");
    Command.run(
            jdk.tool("javac"),
            "--patch-module",
            "jdk.management=" + source,
            "-d",
            classes,
            provider)
        .ok();
    Command.Result result =
        ChildJvm.on(jdk)
            .flags("--patch-module", "jdk.management=" + classes, "-XX:TieredStopAtLevel=1")
            .passes(PlainScenarios.class, "fallsBackAndCounts");
    assertTrue(result.err().contains("no HotSpotDiagnosticMXBean"), result.err());
  }
}
