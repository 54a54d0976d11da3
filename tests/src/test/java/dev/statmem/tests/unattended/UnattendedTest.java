package dev.statmem.tests.unattended;

import static dev.statmem.Verdict.Kind.GROWING;
import static dev.statmem.tests.agent.Agents.flag;
import static dev.statmem.tests.agent.Agents.jvm;
import static dev.statmem.tests.agent.Agents.statmem;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Verdict;
import dev.statmem.export.Profiles;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Command.Result;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.OnEachJdk;
import dev.statmem.tests.harness.Tools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Small programs under the agent alone, and what they leave behind. */
class UnattendedTest {
  private static final String HOARDER = Hoarder.class.getName();
  private static final String HOLDER = "static Hoarder.HOARD -> ArrayList";

  @TempDir Path folder;

  private Profile read(String file) throws IOException {
    return Profiles.read(folder.resolve(file));
  }

  private static double heldBytes(Profile profile) {
    return profile.sites().stream()
        .flatMap(site -> site.holders().stream())
        .filter(holder -> holder.toString().equals(HOLDER))
        .mapToDouble(holder -> holder.liveBytes().value())
        .sum();
  }

  private static void assertVerdict(String pattern, Profile profile) {
    assertTrue(profile.verdict().toString().matches(pattern), profile.verdict()::toString);
  }

  private void dieAndLeaveTheAnswer(Jdk jdk, String flags, String leak) throws IOException {
    Result result =
        jvm(jdk, folder)
            .flags(flags.split(" ", -1))
            .flags("-Xmx128m", "-XX:+ExitOnOutOfMemoryError")
            .flags(flag("out=a.pb.gz,out=a.json,log=a.smlog"))
            .run(HOARDER, leak);
    assertEquals(3, result.exitCode(), result.out() + result.err());
    assertTrue(result.err().split("nearly full", -1).length <= 2, result.err());
    // Nothing holds the program back, so which of the early writes was the last is not known.
    assertVerdict("(GROWING|INCONCLUSIVE): .*Hoarder.(leakChunks|main).*", read("a.json"));
    assertTrue(folder.resolve("a.pb.gz").toFile().length() > 0);
    assertVerdict("GROWING: .*Hoarder.(leakChunks|main).*", read("a.smlog"));
  }

  @Test
  void aLeakLeavesItsAnswerBeforeTheJvmExits() throws IOException {
    dieAndLeaveTheAnswer(Jdk.AT_HAND, "-XX:+UseSerialGC", "steady");
  }

  @MatrixOnly
  @ParameterizedTest
  @CsvSource({
    "JDK17, -XX:+UseG1GC, steady",
    "JDK21, -XX:+UseG1GC, pure",
    "JDK25, -XX:+UseG1GC, crowd",
    "JDK25, -XX:+UseG1GC, blocks",
    "JDK17, -XX:+UseParallelGC, pure",
    "JDK21, -XX:+UseParallelGC, crowd",
    "JDK21, -XX:+UseSerialGC, steady",
    "JDK25, -XX:+UseSerialGC, pure",
  })
  void soItDoesUnderEachCollector(Jdk jdk, String flags, String leak) throws IOException {
    dieAndLeaveTheAnswer(jdk, flags, leak);
  }

  @MatrixOnly
  @ParameterizedTest
  @CsvSource({"JDK17, Parallel", "JDK21, G1", "JDK25, Serial"})
  void aProgramThatCatchesTheErrorAndLetsGoStillLeavesTheAnswer(Jdk jdk, String collector)
      throws IOException {
    jvm(jdk, folder)
        .flags("-XX:+Use" + collector + "GC", "-Xmx128m", flag("out=a.json,holders=true"))
        .run(HOARDER, "caught")
        .ok();
    assertVerdict(
        "GROWING: .*Hoarder.leakChunks.* (The heap ran out|OutOfMemoryError .* was thrown) at .*",
        read("a.json"));
    assertEquals(0, read("a.json").heap().liveBytes().value(), 4 << 20);
    assertTrue(heldBytes(read("a.json")) > 37e6, "as the leak last stood");
    assertTrue(heldBytes(read("a.heap-full.json")) > 37e6);
  }

  @OnEachJdk
  void theLastProfileComesBeforeTheProgramsHooks(Jdk jdk) throws IOException {
    Result result = jvm(jdk, folder).flags(flag("out=a.json,holders=true")).run(HOARDER, "hook");
    assertEquals(new Result(0, "cleaned up\n", ""), result);
    // 20 MiB are 40 samples, of which none is left if the hook comes first.
    assertEquals(20 << 20, heldBytes(read("a.json")), 6 * Math.sqrt(40) * (512 << 10));
    assertTrue(heldBytes(read("a.json")) > 0);
  }

  @MatrixOnly
  @OnEachJdk
  void collectionsAtTheStartDoNotMakeALaterLeakSteady(Jdk jdk) throws IOException {
    jvm(jdk, folder)
        .flags("-XX:+UseG1GC", "-Xms256m", "-Xmn16m", flag("out=a.json,log=a.smlog"))
        .run(HOARDER, "late")
        .ok();
    // On a slow machine the leak lasts for long enough to get its verdict.
    assertVerdict(
        "(INCONCLUSIVE: .* since .*Surviving bytes rose|GROWING:) .*Hoarder.leakChunks.*",
        read("a.json"));
    try (Command gate = statmem(folder, "report", "--fail-on-growth", "a.smlog")) {
      assertEquals(read("a.json").verdict().kind() == GROWING ? 3 : 1, gate.await().exitCode());
    }
  }

  @OnEachJdk
  void marksOnATimerGiveAVerdictThatTheLogRepeats(Jdk jdk) throws IOException {
    String own = "dev.statmem.tests.unattended";
    jvm(jdk, folder)
        .flags(flag("out=a.json,log=a.smlog,mark-every=150ms,interval=128k,own=" + own))
        .run(HOARDER, "slow")
        .ok();
    Verdict verdict = read("a.json").verdict();
    assertVerdict(
        "GROWING: .* per minute .*Hoarder.leakChunks.* will be full in about [^.]*.",
        read("a.json"));
    assertEquals(verdict.toString(), read("a.smlog").verdict().toString());
    try (Command gate = statmem(folder, "report", "--fail-on-growth", "a.json")) {
      assertEquals(3, gate.await().exitCode());
    }
  }

  @MatrixOnly
  @Test
  void generationalShenandoahGetsAdviceThatWorks() throws IOException {
    String[] flags = {"-XX:+UseShenandoahGC", "-XX:ShenandoahGCMode=generational"};
    jvm(Jdk.JDK25, folder).flags(flags).flags(flag("out=a.json")).run(HOARDER, "slow").ok();
    assertVerdict("INCONCLUSIVE: [^;]*; give the agent mark-every=.*", read("a.json"));
    jvm(Jdk.JDK25, folder)
        .flags(flags)
        .flags(flag("out=b.json,mark-every=150ms,interval=128k"))
        .run(HOARDER, "slow")
        .ok();
    assertEquals(GROWING, read("b.json").verdict().kind(), read("b.json").verdict()::toString);
  }

  @MatrixOnly
  @OnEachJdk
  void aCollectionAtExitOutlastsAThreadInCriticalSections(Jdk jdk) throws IOException {
    jvm(jdk, folder).flags("-XX:+UseG1GC", flag("out=a.json")).run(HOARDER, "deflate").ok();
    assertTrue(read("a.json").health().liveBackedByCollection(), read("a.json").health()::toString);
  }

  @TestFactory
  Stream<DynamicNode> codeThatEmbedsTheSamplerCanAskForTheSame() {
    Tools.requireShim();
    return Jdk.selected()
        .map(
            jdk ->
                ChildJvm.on(jdk)
                    .flags("-XX:+UseG1GC", "-Xmx96m", "-XX:TieredStopAtLevel=1")
                    .scenarios(FullHeapScenarios.class)
                    .tests());
  }
}
