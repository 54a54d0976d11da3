package dev.statmem.export.json;

import dev.statmem.Profile;
import dev.statmem.Usage;
import dev.statmem.export.common.LineLifetimes;
import dev.statmem.export.common.PeakSight;
import dev.statmem.export.common.Slices;
import dev.statmem.internal.model.Lifetimes;
import dev.statmem.internal.model.Peak;
import dev.statmem.internal.model.Spread;
import dev.statmem.ledger.naming.OwnCode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The {@code peak}, and lifetimes: each site's sums, and the ranking that is derived from them. */
final class AgeJson {
  private static final int MAX_LINES = 100;

  /** There may be thousands of regions. */
  private static final int MAX_REGIONS = 50;

  private static final int MAX_LINES_OF_A_REGION = 10;

  private AgeJson() {}

  static void writePeak(Output out, Profile profile) throws IOException {
    Peak peak = profile.peak();
    if (!peak.equals(Peak.NONE)) {
      out.object(
          "peak",
          () -> {
            out.string("sight", peak.sight().name());
            out.integer("timeNanos", peak.timeNanos());
            out.flag("shown", peak.shown());
            out.estimate("liveBytes", PeakSight.heapBytes(profile));
            out.string("text", PeakSight.describe(profile));
          });
    }
  }

  static Peak readPeak(Node peak) {
    if (peak.isMissing()) {
      return Peak.NONE;
    }
    Node sight = peak.get("sight");
    return new Peak(
        Arrays.stream(Peak.Sight.values())
            .filter(each -> sight.is(each.name()))
            .findFirst()
            .orElseThrow(() -> sight.invalid("one of " + Arrays.toString(Peak.Sight.values()))),
        peak.get("timeNanos").count(),
        peak.get("shown").flag());
  }

  static void writeRankings(Output out, Profile profile, OwnCode own) throws IOException {
    List<Ranking> rankings = new ArrayList<>(List.of(new Ranking(null, profile, MAX_LINES)));
    Slices.byRegion(profile).entrySet().stream()
        .sorted(
            Comparator.comparingDouble(
                region -> -Usage.sum(region.getValue().sitesOf(null)).survived().bytes()))
        .limit(MAX_REGIONS)
        .forEach(
            region ->
                rankings.add(
                    new Ranking(region.getKey(), region.getValue(), MAX_LINES_OF_A_REGION)));
    out.objects(
        "lifetimeRankings",
        rankings,
        ranking -> {
          List<LineLifetimes> lines = LineLifetimes.ranked(ranking.view, own);
          out.string("region", ranking.region);
          out.integer("allLines", lines.size());
          out.objects(
              "lines",
              lines.stream().limit(ranking.maxLines).toList(),
              line -> writeLine(out, line));
        });
  }

  private record Ranking(@Nullable String region, Profile view, int maxLines) {}

  private static void writeLine(Output out, LineLifetimes line) throws IOException {
    out.string("name", line.name());
    out.briefEstimate("diedOldBytes", line.diedOld());
    out.string("median", line.median());
    out.string("medianBounds", line.medianBounds());
    out.string("medianCollections", line.medianCollections());
    double[] shares = line.lifetimes().millis().shares();
    out.array(
        "shares",
        IntStream.range(0, shares.length).filter(step -> shares[step] >= 0.005).boxed().toList(),
        step ->
            out.tuple(
                () -> {
                  out.integer(step);
                  out.number(Math.round(100 * shares[step]) / 100.0);
                }));
  }

  static void writeLifetimes(Output out, Lifetimes lifetimes) throws IOException {
    if (lifetimes.samples() > 0) {
      out.object(
          "lifetimes",
          () -> {
            out.integer("samples", lifetimes.samples());
            writeSpread(out, "millis", lifetimes.millis());
            writeSpread(out, "collections", lifetimes.collections());
            UsageJson.writeTally(out, "diedOld", lifetimes.diedOld());
          });
    }
  }

  static Lifetimes readLifetimes(Node lifetimes) {
    return lifetimes.isMissing()
        ? Lifetimes.NONE
        : new Lifetimes(
            lifetimes.get("samples").count(),
            new Spread(lifetimes.get("millis").list(AgeJson::readCell)),
            new Spread(lifetimes.get("collections").list(AgeJson::readCell)),
            UsageJson.readTally(lifetimes.get("diedOld")));
  }

  private static void writeSpread(Output out, String key, Spread spread) throws IOException {
    out.array(
        key,
        spread.cells(),
        cell ->
            out.tuple(
                () -> {
                  out.integer(cell.first());
                  out.integer(cell.last());
                  out.number(cell.bytes());
                }));
  }

  private static Spread.Cell readCell(Node cell) {
    int first = cell.get(0).smallCount();
    int last = cell.get(1).smallCount();
    if (first > last || first >= Spread.OPEN || last > Spread.OPEN) {
      throw cell.invalid("two rising steps up to " + Spread.OPEN + ", and bytes");
    }
    return new Spread.Cell(first, last, cell.get(2).amount());
  }
}
