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
}
