package dev.statmem.tests.harm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Engine;
import dev.statmem.tests.harness.ChildJvm;
import dev.statmem.tests.harness.Jdk;
import dev.statmem.tests.harness.OnEachJdk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

class StartTest {
  @TestFactory
  Stream<DynamicNode> shimLoadsFromARelativeFolderInTwoLoadersAndLeavesNoFile(@TempDir Path folder)
      throws IOException {
    Path relative = Files.createDirectory(folder.resolve("relative"));
    return Jdk.selected()
        .map(
            jdk ->
                ChildJvm.on(jdk)
                    .engine(Engine.JVMTI)
                    .in(folder)
                    .flags("-Djava.io.tmpdir=relative")
                    .scenarios(
                        StartScenarios.class,
                        "twoLoadersTakeTurns",
                        "olderThreadsAddNothingFromBefore",
                        "jmxClientTunesTheRate")
                    .and(
                        "no file is left",
                        child -> assertEquals(List.of(), List.of(relative.toFile().list())))
                    .tests());
  }

  @OnEachJdk
  void unusableFolderIsPassedOverOrNamed(Jdk jdk, @TempDir Path folder) throws IOException {
    Path notAFolder = Files.createFile(folder.resolve("file"));
    ChildJvm.on(jdk)
        .engine(Engine.JVMTI)
        .flags("-Djava.io.tmpdir=" + notAFolder, "-Duser.home=" + folder)
        .passes(StartScenarios.class, "starts");
    String out =
        ChildJvm.on(jdk)
            .engine(Engine.JVMTI)
            .flags("-Dstatmem.tmpdir=" + notAFolder)
            .passes(StartScenarios.class, "printRefusal")
            .out();
    assertTrue(
        out.contains(notAFolder.toString())
            && out.contains("-Dstatmem.tmpdir")
            && out.contains("noexec"),
        out);
  }
}
