package dev.statmem.export.text;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.export.common.LineLifetimes;
import dev.statmem.internal.model.Units;
import dev.statmem.ledger.naming.OwnCode;
import java.io.IOException;
import java.util.List;

/** How long each line's objects live, and which of them reach the old generation only to die. */
public final class LifetimeReport {
  private LifetimeReport() {}

  public static void write(Profile profile, TextOptions options, Sheet out) throws IOException {
    List<LineLifetimes> lines =
        LineLifetimes.ranked(profile, OwnCode.of(profile.withOwnPackages(options.ownPackages())));
    if (lines.isEmpty()) {
      throw new IOException(
          "The profile has no lifetimes: it is a difference or from before 0.3.0, or no object was followed.");
    }
    Estimate diedOld = LineLifetimes.of(profile, "", profile.sitesOf(null)).diedOld();
    out.headline(
        diedOld.sampleCount() == 0
            ? "LIFETIMES: no sample was seen to reach the old generation and die there."
            : "LIFETIMES: "
                + Figures.bytes(diedOld)
                + " reached the old generation and died there, most of all from "
                + lines.get(0).name()
                + ".");
    Table table = new Table("Lines by the bytes that were promoted and then died", "rlrllll");
    table.head(
        "died old", "", "allocated", "median life", "for sure", "collections survived", "line");
    for (LineLifetimes line : lines.subList(0, Math.min(options.top(), lines.size()))) {
      table.row(
          Units.bytes(line.diedOld().value()),
          Figures.bytesMargin(line.diedOld()),
          Units.bytes(line.usage().allocatedBytes().value()),
          line.median(),
          line.medianBounds(),
          line.medianCollections(),
          line.name());
    }
    table.leftOut(lines.size() - options.top(), "");
    table.remark(
        "Only a collection sees a death, and in the old generation only one of the whole heap.");
    table.remark("Promotion is seen under G1, Parallel and Serial.");
    table.writeTo(out);
    HealthTable.write(profile.health(), profile.health().watch(), options.top(), out);
  }
}
