package dev.statmem.export.json;

import dev.statmem.Estimate;
import dev.statmem.Usage;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Tally;
import java.io.IOException;

/** Figures in JSON: the estimates that outside programs read, and the sums that they come from. */
final class UsageJson {
  private UsageJson() {}

  /** One of the ways to write an estimate. */
  @FunctionalInterface
  interface EstimateWriter {
    void write(String key, Estimate estimate) throws IOException;
  }

  /** Writes six estimates as members of the current object. */
  static void writeEstimates(Usage usage, EstimateWriter out) throws IOException {
    out.write("allocatedBytes", usage.allocatedBytes());
    out.write("allocatedObjects", usage.allocatedObjects());
    out.write("liveBytes", usage.liveBytes());
    out.write("liveObjects", usage.liveObjects());
    out.write("survivedBytes", usage.survivedBytes());
    out.write("shortLivedBytes", usage.shortLivedBytes());
  }

  static void writeSums(Output out, Usage usage) throws IOException {
    out.object(
        "sums",
        () -> {
          writeAmount(out, "allocated", usage.allocated());
          writeAmount(out, "live", usage.live());
          writeAmount(out, "survived", usage.survived());
          writeAmount(out, "shortLived", usage.shortLived());
          if (usage.thinnedBytes() != 0) {
            out.number("thinnedBytes", usage.thinnedBytes());
          }
        });
  }

  static Usage readSums(Node owner) {
    Node sums = owner.get("sums");
    Node thinned = sums.get("thinnedBytes");
    return new Usage(
        readAmount(sums, "allocated"),
        readAmount(sums, "live"),
        readAmount(sums, "survived"),
        readAmount(sums, "shortLived"),
        thinned.isMissing() ? 0 : thinned.amount());
  }

  private static void writeAmount(Output out, String key, Amount amount) throws IOException {
    writeTally(out, key, amount.added());
    writeTally(out, key + "Removed", amount.removed());
  }

  private static Amount readAmount(Node sums, String key) {
    return new Amount(readTally(sums.get(key)), readTally(sums.get(key + "Removed")));
  }

  /** Writes a tally, or leaves the key out if it is empty. */
  static void writeTally(Output out, String key, Tally tally) throws IOException {
    if (!tally.equals(Tally.ZERO)) {
      out.tuple(
          key,
          () -> {
            out.integer(tally.samples());
            out.number(tally.bytes());
            out.number(tally.objects());
            out.number(tally.bytesVariance());
            out.number(tally.objectsVariance());
            out.number(tally.intervalMoment());
          });
    }
  }

  static Tally readTally(Node node) {
    if (node.isMissing()) {
      return Tally.ZERO;
    }
    Tally tally =
        new Tally(
            node.get(0).count(),
            node.get(1).quantity(),
            node.get(2).quantity(),
            node.get(3).amount(),
            node.get(4).amount(),
            node.get(5).amount());
    if (tally.bytes() > 0 && (tally.samples() == 0 || tally.objects() == 0)) {
      throw node.invalid("a tally whose bytes come with samples and objects");
    }
    return tally;
  }
}
