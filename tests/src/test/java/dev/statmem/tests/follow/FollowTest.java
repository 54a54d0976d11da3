package dev.statmem.tests.follow;

import dev.statmem.Engine;
import dev.statmem.tests.agent.Agents;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Regions follow work to other threads. */
class FollowTest {
  @TempDir Path folder;

  private static ChildJvm embedded(Jdk jdk) {
    return ChildJvm.on(jdk).flags("--enable-preview", "-Xmx256m").engine(Engine.JVMTI);
  }

  private ChildJvm agent(Jdk jdk, String... flags) {
    return Agents.jvm(jdk, folder).flags("--enable-preview").flags(flags);
  }

  @TestFactory
  Stream<DynamicNode> embedded() {
    return Jdk.selected()
        .map(jdk -> embedded(jdk).allScenarios(StyleScenarios.class, RuleScenarios.class).tests());
  }

  @MatrixOnly
  @TestFactory
  Stream<DynamicNode> underTheAgent() {
    return Jdk.selected()
        .map(
            jdk ->
                agent(jdk, Agents.flag("out=" + jdk + ".txt"))
                    .scenarios(StyleScenarios.class)
                    .tests());
  }

  @MatrixOnly
  @TestFactory
  Stream<DynamicNode> withoutTheShim() {
    return Stream.of(
        agent(Jdk.JDK21, "-Dstatmem.tmpdir=" + folder.resolve("missing"), Agents.flag("out=a.txt"))
            .allScenarios(StyleScenarios.class)
            .tests());
  }

  @MatrixOnly
  @TestFactory
  Stream<DynamicNode> besideOpenTelemetry() {
    String theirs =
        "-javaagent:" + Tools.root().resolve("tests/target/opentelemetry-javaagent.jar");
    String ours = Agents.flag("out=a.txt");
    return Stream.of(agent(Jdk.JDK17, ours, theirs), agent(Jdk.JDK25, theirs, ours))
        .map(
            jvm ->
                jvm.flags(
                        "-Dotel.traces.exporter=none",
                        "-Dotel.metrics.exporter=none",
                        "-Dotel.logs.exporter=none")
                    .allScenarios(StyleScenarios.class, RuleScenarios.class)
                    .tests());
  }

  @MatrixOnly
  @TestFactory
  Stream<DynamicNode> withOtherOptions() {
    return Stream.of(
        embedded(Jdk.JDK21)
            .flags("-Dfolder=" + folder, "-Xcheck:jni")
            .scenarios(
                RuleScenarios.class,
                "nothingIsWovenWithoutARegionOrAfterTheClose",
                "filesKeepTheEntries",
                "withoutFollowingARegionSaysWhatItMayLack")
            .tests());
  }

  @MatrixOnly
  @Test
  void kotlinsCoroutines() throws IOException {
    Path compiler = Tools.program("kotlinc").toRealPath();
    Path libraries = compiler.getParent().resolveSibling("lib");
    String classPath =
        String.join(
            File.pathSeparator,
            System.getProperty("java.class.path"),
            libraries.resolve("kotlin-stdlib.jar").toString(),
            libraries.resolve("kotlinx-coroutines-core-jvm.jar").toString());
    Path source =
        Tools.root().resolve("tests/src/test/resources/dev/statmem/tests/follow/Coroutines.kt");
    Command.run(compiler, "-J-XX:TieredStopAtLevel=1", "-cp", classPath, "-d", folder, source).ok();
    for (Jdk jdk : Jdk.selected().toList()) {
      embedded(jdk).classPath(folder, classPath).run("CoroutinesKt").ok();
      agent(jdk, Agents.flag("out=a.txt")).classPath(folder, classPath).run("CoroutinesKt").ok();
    }
  }
}
