package dev.statmem.jmh.profiler;

import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.export.spi.Reports;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Lists the bytes that one operation allocates, by line and type. */
final class SiteList {
  private SiteList() {}

  static String of(Profile profile, long operations, int top) {
    Map<String, Double> bytes = new HashMap<>();
    profile
        .sites()
        .forEach(
            site -> bytes.merge(name(site), site.usage().allocatedBytes().value(), Double::sum));
    StringBuilder text =
        new StringBuilder("Allocated bytes per operation, with their 95% intervals:\n");
    row(text, profile, operations, "(total)");
    bytes.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .limit(top)
        .map(Map.Entry::getKey)
        .forEach(
            name -> row(text, profile.filter(site -> name(site).equals(name)), operations, name));
    return text.toString();
  }

  private static void row(StringBuilder text, Profile part, long operations, String name) {
    Estimate bytes = part.heap().allocatedBytes();
    double margin = Math.max(bytes.high() - bytes.value(), bytes.value() - bytes.low());
    text.append(
        String.format(
            Locale.ROOT,
            "%14.2f +/- %-10.2f %s\n",
            bytes.value() / operations,
            margin / operations,
            Reports.printable(name)));
  }

  /** Names the innermost frame outside the JDK. */
  private static String name(Site site) {
    for (Frame frame : site.stack()) {
      if (!frame.className().matches("(java|javax|jdk|sun)\\..*")) {
        return frame + "  " + site.type();
      }
    }
    return site.type();
  }
}
