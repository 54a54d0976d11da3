package dev.statmem.tests.released;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Verdict;
import dev.statmem.export.Profiles;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.Tools;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What users keep from a release: its files, and programs compiled against it. Each fixture was
 * written by {@code Till.java} with that release's jar, and must never be written again.
 */
class ReleasedFilesTest {
  private static final Path FIXTURES =
      Tools.root().resolve("tests/src/test/resources/dev/statmem/tests/released");
  private static final int ROUNDS = 8;
  private static final int MIB = 1 << 20;

  private static void assertWhole(Path file) throws IOException {
    Profile profile = Profiles.read(file);
    assertEquals(List.of("checkout", "payment"), profile.regions());
    assertEquals(ROUNDS, profile.regionEntries("payment"));

    Site receipts = profile.inRegion("payment").sites().get(0);
    assertEquals("byte[]", receipts.type());
    assertEquals("com.shop.Till.pay(Till.java:48)", receipts.stack().get(0).toString());
    assertEquals(ROUNDS * 4 * MIB, receipts.usage().liveBytes().value(), 1000);
    assertEquals(List.of("static Till.RECEIPTS", "ArrayList"), receipts.holders().get(0).path());

    assertEquals(List.of("lease"), profile.resourceKinds());
    assertEquals(ROUNDS * 3 * MIB, profile.resource("lease").allocatedBytes().value(), 1);
    assertEquals(ROUNDS * 2 * MIB, profile.resource("lease").liveBytes().value(), 1);

    assertEquals(
        ROUNDS,
        profile.timeline().points().stream().filter(at -> "round".equals(at.label())).count());
    assertEquals(Verdict.Kind.GROWING, profile.verdict().kind());
    assertEquals(Verdict.Unit.MARK, profile.verdict().unit());
    assertTrue(profile.verdict().growingSites().contains(receipts), profile.verdict()::toString);

    assertEquals(16 << 10, profile.health().intervalBytes());
    assertFalse(profile.health().notes().toString().contains("truncated"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"0.2.0.json", "0.2.0.smlog", "0.3.0.json", "0.3.0.smlog"})
  void aFileOpensWhole(String name) throws IOException {
    assertWhole(FIXTURES.resolve(name));
  }

  @MatrixOnly
  @Test
  void aProgramCompiledAgainstTheReleaseRunsWithTheseJars(@TempDir Path folder) throws IOException {
    Tools.requireShim();
    String[] words = {
      "-proc:none",
      "--class-path=" + Tools.released("api") + File.pathSeparator + Tools.released("exporters"),
      "-d",
      folder.toString(),
      FIXTURES.resolve("Till.java").toString()
    };
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, words);
    assertEquals(0, status, errors.toString(UTF_8));

    ChildJvm jvm =
        ChildJvm.on(Jdk.AT_HAND)
            .in(folder)
            .classPath(folder, System.getProperty("java.class.path"));
    assertEquals("GROWING in pay\n", jvm.run("com.shop.Till").ok().out());
    assertWhole(folder.resolve("till.json"));
    assertWhole(folder.resolve("till.smlog"));
  }
}
