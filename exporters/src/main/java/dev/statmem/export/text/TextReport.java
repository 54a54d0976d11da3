package dev.statmem.export.text;

import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.export.common.Slices;
import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.ledger.verdict.Judgement;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * The report of one profile: the answer, who allocates, what stays and why, and how far to trust
 * it.
 */
public final class TextReport {
  /** A resource kind has at most this many rows in each list, unless it is the one reported. */
  private static final int TOP_OF_A_KIND = 5;

  private TextReport() {}

  public static Sheet of(Profile given, TextOptions options) {
    Profile profile = given.withOwnPackages(options.ownPackages());
    if (profile.peak().shown()) {
      return PeakReport.of(profile, options);
    }
    String kind = options.kind();
    int top = options.top();
    Judgement judgement = new Judgement(profile);
    SiteNames names = new SiteNames(judgement.ownCode());
    HolderTable holders = new HolderTable(profile, names);
    Answer answer = new Answer(profile, judgement, names, holders, kind);
    Sheet sheet = answer.write(top);
    UsageTables usage = new UsageTables(profile, kind, names, top).after(answer);
    sheet.add(usage.allocated());
    sheet.add(usage.live());
    holders.write(kind, top, sheet);
    if (kind == null) {
      PeakReport.writeBrief(profile, names, top, sheet);
    }
    new RegionTables(profile, names, top).write(kind, sheet);
    sheet.add(usage.types());
    if (kind == null) {
      writeResources(profile, names, answer, holders, top, sheet);
      ProcessTable.write(judgement, sheet);
    }
    sheet.add(HealthTable.of(profile, judgement.ownCode(), top));
    return sheet;
  }

  /** Every program loads its classes, so that alone gets a kind no word. */
  private static void writeResources(
      Profile profile, SiteNames names, Answer answer, HolderTable holders, int top, Sheet sheet) {
    List<String> kinds =
        Slices.byKind(profile).entrySet().stream()
            .filter(
                kind ->
                    !kind.getValue().rows().stream().map(Site::key).allMatch(OffHeap::isLoadedOnce))
            .sorted(
                Comparator.comparingDouble(
                    kind -> -Math.abs(kind.getValue().resource(kind.getKey()).live().bytes())))
            .map(Map.Entry::getKey)
            .toList();
    int rows = Math.min(top, TOP_OF_A_KIND);
    for (String kind : kinds.subList(0, Math.min(top, kinds.size()))) {
      UsageTables usage = new UsageTables(profile, kind, names, rows).after(answer);
      Usage total = profile.resource(kind);
      // Where nothing has been released, the two lists are the same.
      if (Math.abs(total.allocated().bytes() - total.live().bytes()) >= 1) {
        sheet.add(usage.allocated());
      }
      if (usage.anyStays()) {
        sheet.add(usage.live());
      }
      holders.write(kind, rows, sheet);
    }
    Table more = new Table("Other resource kinds, which --kind shows", "l");
    more.leftOut(kinds.size() - top, "");
    sheet.add(more);
  }
}
