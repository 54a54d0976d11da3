package dev.statmem.export.text;

import dev.statmem.Estimate;
import dev.statmem.Holder;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.HolderData;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.Units;
import dev.statmem.internal.model.UsageData;
import dev.statmem.internal.spi.Model;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What holds the live bytes, by site and path. */
final class HolderTable {
  private record Key(String site, String path) {}

  private HolderTable() {}

  static void write(
      Profile profile, @Nullable String kind, SiteNames names, int top, Appendable out)
      throws IOException {
    Map<Key, Tally> held = new LinkedHashMap<>();
    for (Site site : kind == null ? profile.sites() : profile.sites(kind)) {
      List<Holder> holders = site.holders();
      List<HolderData> raw = Model.get().data(site).holders();
      for (int i = 0; i < holders.size(); i++) {
        held.merge(
            new Key(names.name(site), holders.get(i).toString()), raw.get(i).live(), Tally::plus);
      }
    }
    if (held.isEmpty()) {
      return;
    }
    List<Map.Entry<Key, Tally>> rows = new ArrayList<>(held.entrySet());
    rows.sort(Comparator.comparingDouble(row -> -row.getValue().bytes()));
    Doubt doubt = Model.get().data(profile).doubt(kind, List.of()).withResolution(0);
    Table table =
        new Table("Holders of live bytes (one path each; others may hold them too)", "rll");
    int shown = Math.min(top, rows.size());
    for (Map.Entry<Key, Tally> row : rows.subList(0, shown)) {
      UsageData usage =
          new UsageData(Amount.ZERO, Amount.of(row.getValue()), Amount.ZERO, Amount.ZERO, 0);
      Estimate bytes = Model.get().usage(usage, doubt).liveBytes();
      table.row(Units.bytes(bytes.value()), Figures.bytesMargin(bytes), row.getKey().site);
      table.row("", "", "  held by " + row.getKey().path);
    }
    double restBytes = rows.stream().skip(shown).mapToDouble(row -> row.getValue().bytes()).sum();
    table.leftOut(rows.size() - shown, ", with " + Units.bytes(restBytes));
    table.writeTo(out);
  }
}
