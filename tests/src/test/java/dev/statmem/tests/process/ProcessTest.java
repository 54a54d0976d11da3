package dev.statmem.tests.process;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.export.Profiles;
import dev.statmem.tests.agent.Agents;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Classes, threads, malloc and the errors that they end in. */
@MatrixOnly
@EnabledOnOs(OS.LINUX)
class ProcessTest {
  @TempDir static Path libraries;
  @TempDir Path folder;

  @BeforeAll
  static void buildLibraries() {
    Tools.library(ProcessTest.class, "blocks.cpp", libraries);
    Tools.library(ProcessTest.class, "no_threads.c", libraries);
  }

  private ChildJvm agent(Jdk jdk, String options) {
    return Agents.jvm(jdk, folder)
        .flags(Agents.flag(options), "-Dscenario.library=" + libraries.resolve("libblocks.so"));
  }

  @TestFactory
  Stream<DynamicNode> classesAndThreads() {
    return Jdk.selected()
        .map(jdk -> agent(jdk, "out=" + jdk + ".json").scenarios(KindScenarios.class).tests());
  }

  @Test
  void theirSizesAndVerdicts() {
    agent(Jdk.JDK17, "out=a.json").passes(KindScenarios.class, "sizesComeToMatchMetaspace");
    agent(Jdk.JDK25, "out=a.json")
        .passes(KindScenarios.class, "leakedClassesGrowButTheProgramsOwnDoNot");
    for (String kind : new String[] {"class", "thread"}) {
      ChildJvm.on(Jdk.JDK21)
          .flags("-Dkind=" + kind)
          .passes(KindScenarios.class, "theJvmsCountsServeWithoutTheKinds");
    }
  }

  private static Path jemalloc() {
    Path library =
        Path.of(
            "/usr/lib",
            System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu",
            "libjemalloc.so.2");
    return Files.exists(library) ? library : Tools.missing(library.toString());
  }

  @TestFactory
  Stream<DynamicNode> malloc() {
    return Stream.of(
            agent(Jdk.JDK17, "out=a.json,malloc=true").flags("-Xcheck:jni", "-Dchecked=true"),
            agent(Jdk.JDK21, "out=b.json,malloc=true")
                .variable("LD_PRELOAD", jemalloc().toString()),
            agent(Jdk.JDK25, "out=c.json,malloc=true"))
        .map(
            jvm ->
                jvm.scenarios(MallocScenarios.class)
                    .and(
                        "no warning",
                        child ->
                            assertFalse(
                                child.out().matches("(?is).*warning in native.*"), child.out()))
                    .tests());
  }

  @Test
  void mallocIsUndoneAtDetach() throws Exception {
    ChildJvm jvm =
        ChildJvm.on(Jdk.JDK21).flags("-Dscenario.library=" + libraries.resolve("libblocks.so"));
    try (Command target = jvm.startScenario(MallocScenarios.class, "answers")) {
      target.awaitOutput("0 hooked false");
      String id = String.valueOf(target.process().pid());
      try (Command attach =
          Agents.statmem(folder, "attach", id, "--malloc", "--duration=1h", "--out=a.json")) {
        attach.awaitOutput("Attached");
        ask(target, "1 hooked true");
        Command.run("sh", "-c", "kill -TERM " + attach.process().pid()).ok();
        attach.await();
      }
      ask(target, "2 hooked false");
      Profile profile = Profiles.read(folder.resolve("a.json"));
      assertEquals(48 << 20, profile.sites("malloc").get(0).usage().liveBytes().value(), 1);
    }
  }

  private static void ask(Command target, String answer) throws Exception {
    target.process().getOutputStream().write('\n');
    target.process().getOutputStream().flush();
    target.awaitOutput(answer);
  }

  @Test
  void mallocIsRefusedElsewhere() {
    Command.Result result =
        agent(Jdk.JDK17, "out=a.json,malloc=true").flags("-Dos.name=FreeBSD").run("-version");
    assertTrue(result.err().contains("only on Linux, and this is FreeBSD"), result.err());
  }

  @ParameterizedTest
  @CsvSource({
    "JDK17, metaspace, catches, Metaspace, Generated.define",
    "JDK21, metaspace, dies, Metaspace, Generated.define",
    "JDK25, metaspace, dies, Metaspace, Generated.define",
    "JDK17, threads, dies, unable to create native thread, RunsOut.exhaust",
    "JDK25, threads, catches, unable to create native thread, RunsOut.exhaust",
    "JDK21, direct, catches, Direct buffer memory, 'RunsOut.exhaust.*, for 3.00 MiB'",
    "JDK17, heap, catches, Java heap space, 'RunsOut.exhaust.*, for 900 MiB'",
    "JDK21, heap, dies, Java heap space, 'RunsOut.exhaust.*, for 900 MiB'",
    "JDK17, second, dies, Java heap space, 'RunsOut.exhaust.*, for 900 MiB'",
    "JDK25, heap, catches, Java heap space, 'RunsOut.exhaust.*, for 900 MiB'",
  })
  void anErrorIsNamed(Jdk jdk, String what, String fate, String message, String place)
      throws IOException {
    Command.Result result =
        agent(jdk, "out=a.json,out=a.txt,log=a.smlog")
            .variable("LD_PRELOAD", libraries.resolve("libno_threads.so").toString())
            .flags("-XX:MaxDirectMemorySize=16m", "-XX:+UseG1GC")
            .flags(what.equals("metaspace") ? "-XX:MaxMetaspaceSize=24m" : "-Dunlimited")
            .run(RunsOut.class.getName(), what, fate);
    assertEquals(fate.equals("dies") ? 1 : 0, result.exitCode(), result.err());
    assertFalse(result.err().contains("dev.statmem.agent"), result.err());
    String expected =
        ".*An OutOfMemoryError \\(" + message + "\\) was thrown at \\S+ in \\S*" + place + ".*";
    String report = Files.readString(folder.resolve("a.txt"));
    String line = String.join(" ", report.lines().limit(15).toList()).replaceAll("\\s+", " ");
    assertTrue(line.matches(expected), line);
    assertFalse(line.startsWith("STEADY"), line);
    for (String file :
        fate.equals("dies") ? new String[] {"a.json", "a.smlog"} : new String[] {"a.json"}) {
      String verdict = Profiles.read(folder.resolve(file)).verdict().toString();
      assertTrue(verdict.matches(expected), file + ": " + verdict);
    }
  }
}
