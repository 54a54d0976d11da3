package dev.statmem.export.common;

import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Lifetimes;
import dev.statmem.internal.model.Spread;
import dev.statmem.ledger.naming.OwnCode;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * The lifetimes of the heap sites that share a line, as the text and the page both show them.
 *
 * @param diedOld the bytes that reached the old generation and died there
 */
public record LineLifetimes(String name, Usage usage, Lifetimes lifetimes, Estimate diedOld) {
  private static final double MEDIAN = 0.5;

  /**
   * Returns the lines that have lifetimes: first by what dies old, then by what survives at all.
   */
  public static List<LineLifetimes> ranked(Profile profile, OwnCode own) {
    Map<String, List<Site>> byName = new LinkedHashMap<>();
    for (Site site : profile.sitesOf(null)) {
      if (site.lifetimes().samples() > 0) {
        Frame frame = own.namingFrame(site.stack());
        String name = frame == null ? site.type() : frame.toString();
        byName.computeIfAbsent(name, unused -> new ArrayList<>()).add(site);
      }
    }
    return byName.entrySet().stream()
        .map(line -> of(profile, line.getKey(), line.getValue()))
        .sorted(
            Comparator.<LineLifetimes>comparingDouble(line -> -line.diedOld.value())
                .thenComparingDouble(line -> -line.usage.survived().bytes())
                .thenComparingDouble(line -> -line.usage.allocated().bytes()))
        .toList();
  }

  public static LineLifetimes of(Profile profile, String name, List<Site> sites) {
    Lifetimes sum = sites.stream().map(Site::lifetimes).reduce(Lifetimes.NONE, Lifetimes::plus);
    Usage usage = Usage.sum(sites);
    Doubt doubt = profile.doubt(null, sites);
    Estimate diedOld = usage.withLive(Amount.of(sum.diedOld())).with(doubt).liveBytes();
    return new LineLifetimes(name, usage.with(doubt), sum, diedOld);
  }

  /**
   * Returns {@code about 3 s}, {@code still live}, or a span that no collection has looked into.
   */
  public String median() {
    OptionalLong millis = lifetimes.likelyMillis(MEDIAN);
    if (millis.isEmpty()) {
      return "still live";
    }
    // Steps that nothing tells apart keep equal shares.
    double[] shares = lifetimes.millis().shares();
    int from = lifetimes.millis().likelyStep(MEDIAN);
    int to = from;
    while (from > 0 && shares[from - 1] == shares[to]) {
      from--;
    }
    while (to + 1 < Spread.OPEN && shares[to + 1] == shares[from]) {
      to++;
    }
    return from == 0 || to - from > 1
        ? span(from, to)
        : "about " + time((double) millis.getAsLong(), RoundingMode.HALF_UP);
  }

  private static String span(int from, int to) {
    return (from == 0 ? "under " : time((double) Spread.ageOf(from), RoundingMode.DOWN) + " to ")
        + time((double) Spread.ageOf(to + 1), RoundingMode.UP);
  }

  /** Returns what the collections show of that for sure, such as {@code 1 s to 9 s}. */
  public String medianBounds() {
    int least = lifetimes.leastStep(lifetimes.millis(), MEDIAN);
    int most = lifetimes.mostStep(lifetimes.millis(), MEDIAN);
    if (most != Spread.OPEN) {
      return span(least, most);
    }
    return least == 0
        ? "not known"
        : "at least " + time((double) Spread.ageOf(least), RoundingMode.DOWN);
  }

  /** Returns how many collections half of the bytes outlive, such as {@code 4 to 15}. */
  public String medianCollections() {
    long least = Spread.ageOf(lifetimes.leastStep(lifetimes.collections(), MEDIAN));
    int mostStep = lifetimes.mostStep(lifetimes.collections(), MEDIAN);
    long most = Spread.ageOf(mostStep + 1) - 1;
    return least + (mostStep == Spread.OPEN ? " or more" : most == least ? "" : " to " + most);
  }

  /** The steps are a factor of two apart, so one digit is all that they support. */
  private static String time(double millis, RoundingMode mode) {
    String[] units = {"ms", "s", "min", "h", "days"};
    int[] perNext = {1_000, 60, 60, 24};
    int unit = 0;
    double amount = millis;
    for (; unit < perNext.length && amount >= perNext[unit]; unit++) {
      amount /= perNext[unit];
    }
    return new BigDecimal(amount, new MathContext(1, mode)).toPlainString() + " " + units[unit];
  }
}
