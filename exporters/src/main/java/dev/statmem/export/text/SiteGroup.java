package dev.statmem.export.text;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sites that share a name, such as all stacks through one line, with the interval of their sum. */
public record SiteGroup(String name, List<Site> sites, Usage usage) {
  /** Groups the sites of one resource kind, or of the heap if it is null, in no set order. */
  public static List<SiteGroup> of(
      Profile profile, @Nullable String kind, Function<Site, String> naming) {
    Map<String, List<Site>> byName = new LinkedHashMap<>();
    for (Site site : kind == null ? profile.sites() : profile.sites(kind)) {
      byName.computeIfAbsent(naming.apply(site), unused -> new ArrayList<>()).add(site);
    }
    List<SiteGroup> groups = new ArrayList<>();
    byName.forEach(
        (name, sites) ->
            groups.add(
                new SiteGroup(name, sites, Usage.sum(sites).with(profile.doubt(kind, sites)))));
    return groups;
  }

  /** Returns those that have any bytes in a measure, by the size of that. */
  static List<SiteGroup> ranked(List<SiteGroup> groups, Function<Usage, Estimate> measure) {
    return groups.stream()
        .map(group -> Map.entry(group, Math.abs(group.bytes(measure))))
        .filter(sized -> sized.getValue() != 0)
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .map(Map.Entry::getKey)
        .toList();
  }

  double bytes(Function<Usage, Estimate> measure) {
    return measure.apply(usage).value();
  }
}
