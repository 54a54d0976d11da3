package dev.statmem.export.text;

import dev.statmem.internal.model.Units;
import dev.statmem.ledger.verdict.Judgement;
import dev.statmem.ledger.verdict.ProcessParts;

/** Where the process's resident bytes are. */
final class ProcessTable {
  private ProcessTable() {}

  static void write(Judgement judgement, Sheet out) {
    ProcessParts process = ProcessParts.of(judgement);
    if (process == null) {
      return;
    }
    String limit = ", of the container's " + Units.bytes((double) process.limitBytes());
    Table table =
        new Table(
            "The process has "
                + Units.bytes((double) process.totalBytes())
                + " resident"
                + (process.limitBytes() > 0 ? limit : ""),
            "lrll");
    for (ProcessParts.Part part : process.parts()) {
      table.row(part.name(), Units.bytes(part.bytes()), part.grows() ? "grows" : "", part.detail());
    }
    out.add(table.shownBy("view=timeline"));
  }
}
