package dev.statmem.tests.agent;

import static dev.statmem.tests.agent.Agents.flag;
import static dev.statmem.tests.agent.Agents.jvm;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.export.Profiles;
import dev.statmem.internal.spi.Release;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command.Result;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.OnEachJdk;
import dev.statmem.tests.harness.Tools;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Programs that bring their own copy of our jars. */
class BundledApiTest {
  private static final String GUEST = Guest.class.getName();
  private static final String AGENT = "out=app.json";
  private static final Result USED_THE_SAMPLER = new Result(0, "used the sampler\n", "");

  @TempDir Path folder;

  private Result inContainer(Jdk jdk, Path ourJar) {
    return jvm(jdk, folder)
        .flags(flag(AGENT))
        .run(
            Guest.Container.class.getName(),
            ourJar,
            Agents.testClasses(),
            ChildJvm.classPathEntry("junit-jupiter-api"),
            ChildJvm.classPathEntry("junit-platform-commons"),
            ChildJvm.classPathEntry("opentest4j"));
  }

  private void assertCallsArrived() throws IOException {
    Profile profile = Profiles.read(folder.resolve("app.json"));
    Profile tenant = profile.inRegion("tenant");
    assertEquals(Guest.SIZE_BYTES, tenant.sites().get(0).usage().liveBytes().value(), 100);
    assertEquals(2.0 * Guest.SIZE_BYTES, tenant.resource("texture").liveBytes().value(), 100);
    assertEquals(Guest.SIZE_BYTES, tenant.resource("lease").allocatedBytes().value(), 100);
    assertEquals(0, tenant.resource("lease").liveBytes().value());
    for (String kind : List.of("texture", "lease")) {
      tenant.sites(kind).forEach(site -> assertEquals("work", site.stack().get(0).methodName()));
    }
    assertTrue(profile.timeline().points().stream().anyMatch(p -> "round".equals(p.label())));
  }

  @OnEachJdk
  void inAChildFirstClassLoader(Jdk jdk) throws IOException {
    assertEquals(USED_THE_SAMPLER, inContainer(jdk, Agents.api()));
    assertCallsArrived();
  }

  @Test
  void withAWholeSecondCopyOfOurJars() throws IOException {
    assertEquals(USED_THE_SAMPLER, inContainer(Jdk.AT_HAND, Tools.agentJar()));
    assertCallsArrived();
  }

  @Test
  void withOurLibrariesOnTheClassPath() throws IOException {
    assertEquals(
        USED_THE_SAMPLER, ChildJvm.on(Jdk.AT_HAND).in(folder).flags(flag(AGENT)).run(GUEST));
    assertCallsArrived();
  }

  @MatrixOnly
  @OnEachJdk
  void ofTheReleaseStillSendsRegionsResourcesAndMarks(Jdk jdk) throws IOException {
    Path api = Tools.released("statmem-api-0.1.0.jar");
    for (boolean onClassPath : new boolean[] {true, false}) {
      Result result =
          onClassPath ? jvm(jdk, folder, api).flags(flag(AGENT)).run(GUEST) : inContainer(jdk, api);
      assertTrue(result.ok().err().contains("the same version"), result.err());
      assertCallsArrived();
      Files.delete(folder.resolve("app.json"));
    }
  }

  @MatrixOnly
  @Test
  void ofThisVersionStillReachesTheReleasedAgent() throws IOException {
    String agent = "-javaagent:" + Tools.released("statmem-agent-0.1.0.jar") + "=" + AGENT;
    jvm(Jdk.AT_HAND, folder, Agents.api()).flags(agent).run(GUEST).ok();
    assertCallsArrived();
  }

  @Test
  void onTheModulePath() throws IOException {
    assertEquals(
        USED_THE_SAMPLER,
        jvm(Jdk.AT_HAND, folder)
            .flags("--module-path=" + Agents.api(), "--add-modules=dev.statmem", flag(AGENT))
            .run(GUEST));
    assertCallsArrived();
  }

  @Test
  void ofAnotherReleaseGetsAllButCurrentAndOneWarning() throws IOException {
    String other = Release.VERSION.replaceAll("\\d", "9");
    String name = "dev/statmem/internal/Version.class";
    Path patched = folder.resolve("patch").resolve(name);
    Files.createDirectories(patched.getParent());
    try (InputStream in = Release.class.getResourceAsStream("/" + name)) {
      String bytes = new String(in.readAllBytes(), ISO_8859_1);
      Files.writeString(patched, bytes.replace(Release.VERSION, other), ISO_8859_1);
    }
    Result result =
        jvm(Jdk.AT_HAND, folder, folder.resolve("patch"), Agents.api())
            .flags(flag(AGENT))
            .run(GUEST);
    assertEquals("", result.ok().out());
    assertEquals(1, result.err().lines().count(), result.err());
    assertTrue(result.err().contains("the same version"), result.err());
    assertCallsArrived();
  }
}
