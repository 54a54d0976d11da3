package dev.statmem.agent.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.statmem.Engine;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.internal.model.Counter;
import dev.statmem.ledger.Ledger;
import dev.statmem.ledger.compare.HealthBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutFilesTest {
  @Test
  void aFailedSnapshotLeavesTheLastGoodFile(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("a.json"), "the last good one");
    Health health =
        new HealthBuilder(Engine.JVMTI, "fake").count(Counter.FAILED_SNAPSHOTS, 1).build();
    Profile failed = new Ledger("run", 0).snapshot(1, health);
    OutFiles files =
        new OutFiles(AgentOptions.parse("out=" + file).outs, 1, new Notes(Warnings::print));

    assertEquals(List.of(), files.write(failed, OutFile.Occasion.EXIT));
    assertEquals("the last good one", Files.readString(file));
  }

  @Test
  void aProgramThatKeepsCrashingKeepsItsFirstRunsAndItsLast(@TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("a.txt");
    OutFiles files =
        new OutFiles(AgentOptions.parse("out=" + file).outs, 1, new Notes(Warnings::print));
    for (int run = 1; run <= 25; run++) {
      Files.writeString(file, "run " + run);
      Files.createFile(folder.resolve(".a.txt.unfinished"));
      assertEquals(
          List.of(folder.resolve("a." + Math.min(20, run) + ".txt")), files.keepEarlierRun());
    }
    assertEquals(20, folder.toFile().list().length);
    assertEquals("run 19", Files.readString(folder.resolve("a.19.txt")));
    assertEquals("run 25", Files.readString(folder.resolve("a.20.txt")));
  }
}
