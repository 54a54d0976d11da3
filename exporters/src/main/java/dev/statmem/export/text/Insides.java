package dev.statmem.export.text;

import dev.statmem.Site;
import dev.statmem.export.common.Names;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** Says what a line does with its bytes: in which library's function, and as which types. */
final class Insides {
  /** Less than this share is not worth a line or a name. */
  private static final double NOTABLE_SHARE = 0.05;

  private Insides() {}

  /** Returns lines such as {@code 82% in TextBuffer.contentsAsString: byte[], String}. */
  static List<String> of(
      List<Site> sites, SiteNames names, ToDoubleFunction<Site> bytes, int most, int columns) {
    Function<Site, String> placeOf = site -> names.inside(site.stack());
    double allBytes = sites.stream().mapToDouble(bytes).sum();
    List<String> lines = new ArrayList<>();
    for (Map.Entry<String, Double> place : largest(sites, placeOf, bytes)) {
      long percent = Math.round(100 * place.getValue() / allBytes);
      String where =
          (percent < 100 ? percent + "% " : "")
              + (place.getKey().isEmpty() ? "" : "in " + place.getKey());
      String start = where + (place.getKey().isEmpty() ? "" : ": ");
      List<Site> own =
          sites.stream().filter(site -> placeOf.apply(site).equals(place.getKey())).toList();
      String types = types(own, bytes, columns - start.length());
      String line = types.isEmpty() || (start + types).length() > columns ? where : start + types;
      if (!line.isEmpty() && lines.size() < most) {
        lines.add(Names.fit(line, columns));
      }
    }
    return lines;
  }

  /** Names as many as fit, and counts the other notable ones. */
  private static String types(List<Site> sites, ToDoubleFunction<Site> bytes, int columns) {
    List<String> all =
        largest(sites, Site::type, bytes).stream()
            .map(Map.Entry::getKey)
            .filter(type -> !type.equals(sites.get(0).resourceKind()))
            .map(Names::brief)
            .toList();
    String text = String.join(", ", all);
    for (int named = all.size() - 1; named > 0 && text.length() > columns; named--) {
      text = String.join(", ", all.subList(0, named)) + " and " + (all.size() - named) + " more";
    }
    return text;
  }

  /** Returns the notable groups' bytes, and always the largest's. */
  static List<Map.Entry<String, Double>> largest(
      List<Site> sites, Function<Site, String> naming, ToDoubleFunction<Site> bytes) {
    Map<String, Double> sums = new LinkedHashMap<>();
    sites.forEach(site -> sums.merge(naming.apply(site), bytes.applyAsDouble(site), Double::sum));
    double leastBytes =
        Math.min(
            NOTABLE_SHARE * sites.stream().mapToDouble(bytes).sum(),
            sums.values().stream().mapToDouble(sum -> sum).max().orElse(0));
    return sums.entrySet().stream()
        .filter(sum -> sum.getValue() > 0 && sum.getValue() >= leastBytes)
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .toList();
  }
}
