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

  /**
   * Returns the report.
   *
   * @throws IOException if the profile has no lifetimes
   */
  public static Sheet of(Profile profile, TextOptions options) throws IOException {
    OwnCode own = OwnCode.of(profile.withOwnPackages(options.ownPackages()));
    List<LineLifetimes> lines = LineLifetimes.ranked(profile, own);
    if (lines.isEmpty()) {
      throw new IOException(
          "The profile has no lifetimes: it is a difference or from before 0.3.0, or no object was followed.");
    }
    Estimate diedOld = LineLifetimes.of(profile, "", profile.sitesOf(null)).diedOld();
    Sheet out =
        new Sheet(
            "LIFETIMES",
            diedOld.sampleCount() == 0
                ? "No sample was seen to reach the old generation and die there."
                : Figures.bytes(diedOld) + " reached the old generation and died there.");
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
    out.add(table);
    out.add(HealthTable.of(profile, own, options.top()));
    return out;
  }
}
