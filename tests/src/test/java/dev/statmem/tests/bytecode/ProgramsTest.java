package dev.statmem.tests.bytecode;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.Tools;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** H2, Jackson and javac, unchanged, under the agent with every class verified. */
@MatrixOnly
class ProgramsTest {
  private static final Map<Jdk, String> UNPROFILED_OUTPUT = new ConcurrentHashMap<>();

  private static Command.Result run(Jdk jdk, String... flags) {
    return ChildJvm.on(jdk)
        .flags("-XX:TieredStopAtLevel=1", "-Xmx512m")
        .flags(flags)
        .run(Programs.class.getName())
        .ok();
  }

  @ParameterizedTest
  @CsvSource({
    "JDK17, jvmti",
    "JDK17, bytecode",
    "JDK21, jvmti",
    "JDK21, bytecode",
    "JDK25, jvmti",
    "JDK25, bytecode"
  })
  void giveTheSameOutputAndTrueTotals(Jdk jdk, String engine, @TempDir Path folder) {
    if (engine.equals("jvmti")) {
      Tools.requireShim();
    }
    String options = "engine=" + engine + ",interval=16k,out=" + folder.resolve("app.collapsed");
    Command.Result profiled =
        run(jdk, "-Xverify:all", "-javaagent:" + Tools.agentJar() + "=" + options);
    assertEquals(UNPROFILED_OUTPUT.computeIfAbsent(jdk, key -> run(key).out()), profiled.out());
  }
}
