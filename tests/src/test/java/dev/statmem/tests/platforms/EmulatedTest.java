package dev.statmem.tests.platforms;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.Profile;
import dev.statmem.export.Profiles;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Command.Result;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.Scenarios;
import dev.statmem.tests.harness.Tools;
import dev.statmem.tests.stacks.FrameScenarios;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the release jar on other platforms' JDKs. .ci/emulators installs them. */
@MatrixOnly
@Timeout(600)
class EmulatedTest {
  private static final long INTERVAL_BYTES = 16 << 10;

  enum Guest {
    ARM,
    WINDOWS;

    /** Wine shows the whole file system as drive Z. */
    String name(Path path) {
      return this == ARM ? path.toString() : "Z:" + path.toString().replace('/', '\\');
    }
  }

  @TempDir Path folder;

  private Result java(Guest guest, String... words) {
    String variable = "STATMEM_" + guest + "_JAVA";
    String launcher = System.getenv(variable);
    List<String> command = new ArrayList<>();
    command.add(launcher != null ? launcher : Tools.missing(variable + ", which .ci/run sets"));
    command.addAll(List.of("-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of(words));
    try (Command child = Command.start(new ProcessBuilder(command).directory(folder.toFile()))) {
      return child.await().ok();
    }
  }

  private static Profile at(Profile profile, String method) {
    return profile.filter(
        site -> !site.stack().isEmpty() && site.stack().get(0).methodName().equals(method));
  }

  @Test
  void everyRecognisedStackIsTheJvmsOwnOnArm() {
    String scenarios = FrameScenarios.class.getName() + "#";
    java(
        Guest.ARM,
        "-XX:TieredStopAtLevel=4",
        "-Dstatmem.test.comparedOneIn=1",
        "-cp",
        System.getProperty("java.class.path"),
        Scenarios.class.getName(),
        scenarios + "loopsThatAreReplacedOnTheStack",
        scenarios + "methodHandlesReflectionAndProxies");
  }

  @ParameterizedTest
  @EnumSource
  void theAgentTheLogAndTheCommandLineWork(Guest guest) throws Exception {
    Path out = Files.createDirectory(folder.resolve("my profiles"));
    String json = guest.name(out.resolve("a.json"));
    String log = guest.name(out.resolve("a.smlog"));
    String jar = guest.name(Tools.agentJar());
    String temporary =
        "-Dstatmem.tmpdir=" + guest.name(Files.createDirectory(folder.resolve("tmp")));
    // The log's cap is so low that checkpoints replace the file.
    String options = ",interval=16k,holders=true,holders-pause=60s,every=2s,max-log-size=64k";
    String classes = guest.name(ChildJvm.classPathEntry("test-classes"));
    Result run =
        java(
            guest,
            temporary,
            "-javaagent:" + jar + "=out=" + json + ",log=" + log + options,
            "-cp",
            classes,
            KnownSites.class.getName(),
            json);
    assertFalse(run.err().contains("statmem:"), run.err());

    Profile profile = Profiles.read(out.resolve("a.json"));
    assertEquals(Engine.JVMTI, profile.health().engine());
    assertTrue(profile.health().counters().get("aimedSamples") > 1000, profile.health()::toString);
    // The variance is at most the bytes times the interval. Six sigma are 13% here.
    double toleranceBytes = 6 * Math.sqrt((double) KnownSites.SITE_BYTES * INTERVAL_BYTES);
    for (String site : List.of("small", "large", "kept")) {
      assertEquals(
          KnownSites.SITE_BYTES,
          at(profile, site).heap().allocatedBytes().value(),
          toleranceBytes,
          site);
    }
    assertEquals(
        KnownSites.SITE_BYTES, at(profile, "kept").heap().liveBytes().value(), toleranceBytes);
    assertTrue(profile.resource("zlib").liveBytes().value() >= 10 * 262 * 1024);
    assertEquals(profile.heap(), Profiles.read(out.resolve("a.smlog")).heap());
    assertEquals(
        guest == Guest.WINDOWS, profile.verdict().toString().contains("not known on this system"));

    String report = java(guest, "-jar", jar, "report", log).out();
    assertTrue(report.contains("held by static KnownSites.KEPT") && report.contains("±"), report);

    // Windows can't delete a loaded shim, so each start deletes those of earlier ones.
    java(guest, temporary, "-javaagent:" + jar + "=out=b.html", "-version");
    assertTrue(Files.size(folder.resolve("b.html")) > 0);
    try (Stream<Path> left = Files.list(folder.resolve("tmp"))) {
      assertTrue(left.count() <= (guest == Guest.WINDOWS ? 1 : 0));
    }
  }
}
