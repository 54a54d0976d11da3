package dev.statmem.tests.watch;

import static dev.statmem.tests.agent.Agents.flag;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.tests.agent.Agents;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Command.Result;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.OnEachJdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Leaks and their cures under the agent, with no option but out=. They mostly sleep, side by side.
 */
class NoOptionsTest {
  private static final String SAID = "Memory is GROWING";

  @TempDir Path folder;
  private final Map<String, Command> children = new LinkedHashMap<>();

  @AfterEach
  void endChildren() {
    children.values().forEach(Command::close);
  }

  /** Takes the program's arguments, and names its file after them. */
  private Command start(Jdk jdk, String flags, String arguments, String moreOptions) {
    Object[] jackson =
        Stream.of("jackson-core", "jackson-databind", "jackson-annotations")
            .map(ChildJvm::classPathEntry)
            .toArray();
    Command child =
        Agents.jvm(jdk, folder, jackson)
            .flags("-Xmx1g")
            .flags(flags.split(" ", -1))
            .flags(flag("out=" + arguments + ".txt" + moreOptions))
            .start((Object[]) (Leaky.class.getName() + "-" + arguments).split("-", -1));
    children.put(arguments, child);
    return child;
  }

  private Result end(String arguments) throws IOException {
    children.get(arguments).process().getOutputStream().write(0);
    children.get(arguments).process().getOutputStream().close();
    return children.get(arguments).await().ok();
  }

  /** Matches the report's answer, as one line. */
  private String assertReport(String name, String answerPattern) throws IOException {
    String report = Files.readString(folder.resolve(name + ".txt"));
    String answer = report.substring(0, report.indexOf("\nWh")).replaceAll("\\s+", " ");
    assertTrue(answer.matches(answerPattern), report);
    return report;
  }

  private void leaksAreNamed(Jdk jdk, String flags, String... kinds) throws Exception {
    for (String kind : kinds) {
      start(jdk, flags, kind, "");
    }
    for (String kind : kinds) {
      if (!kind.endsWith("cured") && !kind.equals("soft")) {
        children.get(kind).awaitOutput(SAID);
      }
    }
    for (String kind : kinds) {
      int said = end(kind).err().split(SAID, -1).length - 1;
      if (kind.endsWith("cured") || kind.equals("soft")) {
        assertReport(kind, kind.equals("soft") ? "STEADY: .* softly held.*" : "STEADY: .*");
        assertEquals(0, said, kind);
      } else {
        assertReport(
            kind,
            "GROWING: .* a minute.* Allocated at \\S*Leaky."
                + kind.replace("crowded", "tree")
                + ".*");
        assertEquals(1, said, kind);
      }
    }
  }

  @OnEachJdk
  void eachKindIsNamedWithItsHolder(Jdk jdk) throws Exception {
    leaksAreNamed(jdk, "-XX:+UseG1GC", "tree-cured", "soft", "tree", "local", "buffer", "crowded");
    assertReport("tree", ".*Held by static Leaky.AUDIT.*");
    assertReport("buffer", ".*Held by static Leaky.EXPORT.*");
    // The leak has ended with the main thread.
    assertTrue(assertReport("local", ".*until it was let go.*").contains("static Leaky.BUILDERS"));
  }

  @MatrixOnly
  @ParameterizedTest
  @CsvSource({
    "JDK17, -XX:+UseZGC, tree, buffer-cured",
    "JDK25, -XX:+UseZGC, local, tree-cured",
    "JDK21, -XX:+UseParallelGC, buffer, local-cured",
    "JDK25, -XX:+UseSerialGC, tree, tree-cured",
    "JDK21, -XX:+UseG1GC -XX:+DisableExplicitGC, local, buffer-cured",
  })
  void soItIsUnderOtherCollectors(Jdk jdk, String flags, String leak, String cure)
      throws Exception {
    leaksAreNamed(jdk, flags, cure, leak);
  }

  @MatrixOnly
  @Test
  void aDeathLeavesTheLineAndTheNextRunKeepsThat() throws Exception {
    String small = "-XX:+UseG1GC -Xmx64m -XX:+ExitOnOutOfMemoryError";
    // In 64 MB it would live for five seconds, and the first file would race the machine's load.
    start(Jdk.JDK17, small + " -Xmx160m", "buffer", "");
    start(Jdk.JDK25, small, "local", "");
    Command killed = start(Jdk.JDK21, "-XX:+UseG1GC", "tree", ",holders=false");
    killed.awaitOutput(SAID);
    killed.process().destroyForcibly().waitFor();
    assertEquals(3, children.get("buffer").await().exitCode());
    assertEquals(3, children.get("local").await().exitCode());
    assertFalse(assertReport("tree", "GROWING: .*").contains("eld by"));

    for (String kind : new String[] {"tree", "buffer", "local"}) {
      String dead = assertReport(kind, ".*Leaky." + kind + ".*");
      children.get(kind).close();
      start(Jdk.AT_HAND, "-XX:+UseG1GC", kind, "");
      assertTrue(end(kind).err().contains(kind + ".1.txt"));
      assertEquals(dead, assertReport(kind + ".1", ".*"));
      assertReport(kind, "INCONCLUSIVE: .*");
      assertFalse(Files.exists(folder.resolve(kind + ".heap-full.txt")));
    }
    assertTrue(Files.exists(folder.resolve("local.1.heap-full.txt")));
    try (Stream<Path> files = Files.list(folder)) {
      assertFalse(files.anyMatch(file -> file.toString().endsWith(".unfinished")));
    }
  }

  @MatrixOnly
  @Test
  void aPipeThatNobodyReadsCostsOneWarning() throws Exception {
    Command.run("mkfifo", folder.resolve("tree-cured.txt")).ok();
    start(Jdk.AT_HAND, "-XX:+UseG1GC", "tree-cured", ",out=other.txt");
    String warnings = end("tree-cured").err();
    assertTrue(warnings.matches("statmem: out=tree-cured.txt has not got on .*\n"), warnings);
    assertReport("other", "INCONCLUSIVE: .*");
  }
}
