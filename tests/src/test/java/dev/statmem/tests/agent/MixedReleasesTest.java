package dev.statmem.tests.agent;

import static dev.statmem.tests.agent.Agents.jvm;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Statmem;
import dev.statmem.export.Profiles;
import dev.statmem.internal.spi.Release;
import dev.statmem.micrometer.StatmemMetrics;
import dev.statmem.tests.attach.Service;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Command.Result;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** This build's jars beside those of the last release. */
@MatrixOnly
class MixedReleasesTest {
  @TempDir Path folder;

  /** A program that names a region, and does without a sampler. */
  public static final class Tenant {
    private Tenant() {}

    public static void main(String[] args) {
      for (int round = 0; round < 2; round++) {
        Statmem.region("tenant").close();
        System.out.println(Statmem.current().isPresent());
      }
    }
  }

  /** Makes the first call of an artifact, and prints why that is refused. */
  public static final class FirstCall {
    private FirstCall() {}

    public static void main(String[] args) throws IOException {
      try {
        switch (args[0]) {
          case "sampler" -> Statmem.start();
          case "exporters" -> Profiles.read(Path.of("app.json"));
          case "micrometer" -> new StatmemMetrics(null).close();
          default -> throw new AssertionError(args[0]);
        }
      } catch (IllegalStateException e) {
        System.out.println(e.getMessage());
      }
    }
  }

  private static void assertOneMessage(String text) {
    assertEquals(1, text.lines().count(), text);
    assertTrue(text.contains(Release.VERSION) && text.contains(Tools.RELEASED_VERSION), text);
    assertTrue(text.contains("the same version"), text);
  }

  @ParameterizedTest
  @CsvSource({
    "api, class path, false",
    "api, module path, false",
    "api, child loader, true",
    "agent, class path, true",
    "agent, child loader, true"
  })
  void theProgramIsWarnedOnceAndRunsOn(String older, String place, boolean agentRuns) {
    Path api = older.equals("api") ? Tools.released("api") : Agents.api();
    Path agent = older.equals("agent") ? Tools.released("agent") : Tools.agentJar();
    String flag = "-javaagent:" + agent + "=out=app.json";
    String tenant = Tenant.class.getName();
    Result result =
        switch (place) {
          case "class path" -> jvm(Jdk.AT_HAND, folder, api).flags(flag).run(tenant);
          case "module path" ->
              jvm(Jdk.AT_HAND, folder)
                  .flags("--module-path=" + api, "--add-modules=dev.statmem", flag)
                  .run(tenant);
          default ->
              jvm(Jdk.AT_HAND, folder)
                  .flags(flag)
                  .run(Guest.Container.class.getName(), tenant, api, Agents.testClasses());
        };
    assertEquals("false\nfalse\n", result.ok().out());
    assertOneMessage(result.err());
    assertEquals(agentRuns, Files.exists(folder.resolve("app.json")));
  }

  /** The agent of 0.2.0 meets the module from its own class loader too, and then ends the JVM. */
  @Test
  void theOlderAgentNamesBothVersionsAsItStopsAtANewerModule() {
    Result result =
        jvm(Jdk.AT_HAND, folder)
            .flags("--module-path=" + Agents.api(), "--add-modules=dev.statmem")
            .flags("-javaagent:" + Tools.released("agent") + "=out=app.json,off-heap=false")
            .run(Tenant.class.getName());
    assertEquals(1, result.exitCode(), result::toString);
    assertOneMessage(result.err());
  }

  @ParameterizedTest
  @CsvSource({
    "sampler, sampler",
    "exporters, exporters",
    "micrometer, micrometer",
    "api, sampler",
    "api, exporters",
    "api, micrometer"
  })
  void aLibraryRefusesItsFirstCall(String older, String called) {
    String newer = ChildJvm.classPathEntry(Path.of(older, "target").toString()).toString();
    Stream<Object> classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .map(entry -> entry.equals(newer) ? Tools.released(older) : entry);
    Result result =
        ChildJvm.on(Jdk.AT_HAND)
            .in(folder)
            .classPath(classPath.toArray())
            .run(FirstCall.class.getName(), called);
    assertOneMessage(result.ok().out());
    assertTrue(result.out().startsWith("statmem-" + called), result.out());
  }

  @EnabledOnOs(OS.LINUX)
  @ParameterizedTest
  @ValueSource(strings = {"agent", "embedded", "earlier attach"})
  void attachRefusesAndLeavesTheProgramAlone(String sort) throws Exception {
    Path older = Tools.released("agent");
    String service = Service.class.getName();
    try (Command target =
        switch (sort) {
          case "agent" ->
              jvm(Jdk.AT_HAND, folder)
                  .flags("-javaagent:" + older + "=out=own.json")
                  .start(service);
          case "embedded" -> jvm(Jdk.AT_HAND, folder, older).start(service, "start");
          default -> jvm(Jdk.AT_HAND, folder).start(service);
        }) {
      target.awaitOutput("serving");
      long pid = target.process().pid();
      if (sort.equals("earlier attach")) {
        jvm(Jdk.AT_HAND, folder).run("-jar", older, "attach", pid, "--duration=100ms").ok();
      }
      Result refusal = jvm(Jdk.AT_HAND, folder).run("-jar", Tools.agentJar(), "attach", pid);
      assertEquals(1, refusal.exitCode(), refusal::toString);
      assertOneMessage(refusal.err());
      assertTrue(target.process().isAlive());
      target.process().getOutputStream().close();
      Result served = target.await().ok();
      assertFalse(
          served.err().contains("Exception") || served.err().contains("statmem:"), served.err());
    }
  }
}
