package dev.statmem.tests.agent;

import static dev.statmem.tests.agent.Agents.flag;
import static dev.statmem.tests.agent.Agents.jvm;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.export.Profiles;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command.Result;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.OnEachJdk;
import dev.statmem.tests.harness.Tools;
import java.io.IOException;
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
            GUEST,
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

  @Test
  void onTheModulePath() throws IOException {
    assertEquals(
        USED_THE_SAMPLER,
        jvm(Jdk.AT_HAND, folder)
            .flags("--module-path=" + Agents.api(), "--add-modules=dev.statmem", flag(AGENT))
            .run(GUEST));
    assertCallsArrived();
  }
}
