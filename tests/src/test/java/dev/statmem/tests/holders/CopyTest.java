package dev.statmem.tests.holders;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.statmem.tests.contract.Kit;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Command;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.MatrixOnly;
import dev.statmem.tests.harness.OnEachJdk;
import dev.statmem.tests.harness.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@MatrixOnly
class CopyTest {
  @BeforeAll
  static void requireLinux() {
    Tools.requireShim();
    assumeTrue(System.getProperty("os.name").equals("Linux"));
  }

  private static ChildJvm child(Jdk jdk, Path folder) {
    return ChildJvm.on(jdk)
        .in(folder)
        .flags("-Xms256m", "-Xmx256m", "-Dstatmem.test.root=" + folder)
        .flags("--enable-native-access=ALL-UNNAMED");
  }

  @TestFactory
  Stream<DynamicNode> theHostIsSpared(@TempDir Path folder) {
    return Jdk.selected()
        .map(
            jdk -> {
              Path own = folder.resolve(jdk.name());
              own.toFile().mkdirs();
              return child(jdk, own).flags("-XX:+UseG1GC").scenarios(CopyScenarios.class).tests();
            });
  }

  @ParameterizedTest
  @CsvSource({
    "JDK17, -Dstatmem.fork=false -Dwhy=statmem.fork=false, theProcessItselfIsSearched",
    "JDK25, -XX:+UseZGC -Dwhy=ZGC, theProcessItselfIsSearched",
    "JDK21, -XX:AllocateHeapAt=. -Dwhy=file, theProcessItselfIsSearched",
    "JDK21, -Dstatmem.test.addressWord=1, withoutAddressesTagsServe",
    "JDK25, -Dstatmem.test.copyMillis=10000, aCopyThatHangsIsEnded",
    "JDK17, -XX:+UsePerfData -XX:NativeMemoryTracking=summary -XX:+UseG1GC, theWalkAloneTellsWhatIsLive",
    "JDK25, -XX:+UseCompactObjectHeaders -XX:+UseG1GC, theWalkAloneTellsWhatIsLive",
  })
  void eachWayGivesTheHolders(Jdk jdk, String flags, String scenario, @TempDir Path folder) {
    child(jdk, folder).flags(flags.split(" ", -1)).passes(CopyScenarios.class, scenario);
  }

  @OnEachJdk
  void manyFrames(Jdk jdk, @TempDir Path folder) {
    child(jdk, folder).passes(SnapshotScenarios.class, "manyFramesHideNoLocalFromACopy");
    child(jdk, folder)
        .flags("-Dstatmem.fork=false")
        .passes(SnapshotScenarios.class, "bytesWithoutAPathAreStatedWithTheReason");
  }

  @Test
  void aCopyDiesWithItsHost(@TempDir Path folder) throws InterruptedException {
    try (Command host =
        child(Jdk.JDK21, folder).startScenario(CopyScenarios.class, "leavesACopyBehind")) {
      String id = host.awaitOutput(" stands").replaceAll("(?s).*copy (\\d+) stands.*", "$1");
      host.process().destroyForcibly();
      Kit.await("the copy's end", () -> hasEnded(id));
    }
  }

  /** A container's first process may never reap it. */
  private static boolean hasEnded(String id) {
    try {
      return Files.readString(Path.of("/proc", id, "status")).contains("State:\tZ");
    } catch (IOException gone) {
      return true;
    }
  }

  @OnEachJdk
  void manySearchesLeaveNothing(Jdk jdk, @TempDir Path folder) throws IOException {
    child(jdk, folder)
        .variable("MALLOC_ARENA_MAX", "1")
        .flags("-XX:+UseG1GC", "-Dsearches=" + Integer.getInteger("searches", 20))
        .flags("-Dscenario.library=" + Tools.library(CopyTest.class, "forks.c", folder))
        .passes(CopyScenarios.class, "manySearchesUnderLoad");
  }
}
