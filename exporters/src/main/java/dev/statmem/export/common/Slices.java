package dev.statmem.export.common;

import dev.statmem.Profile;
import dev.statmem.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Splits a profile in one pass, where a filter for each of thousands of names would take many. */
public final class Slices {
  private Slices() {}

  /** Returns what {@link Profile#inRegion} gives for each region, sorted by name. */
  public static Map<String, Profile> byRegion(Profile profile) {
    Map<String, List<Site>> sites = new TreeMap<>();
    for (Site site : profile.rows()) {
      for (String region : Set.copyOf(site.key().regions())) {
        sites.computeIfAbsent(region, unused -> new ArrayList<>()).add(site);
      }
    }
    Map<String, Profile> slices = new TreeMap<>();
    sites.forEach((region, rows) -> slices.put(region, profile.withSites(rows).inRegion(region)));
    return slices;
  }

  /** Returns a profile of each resource kind's sites, sorted by kind. */
  public static Map<String, Profile> byKind(Profile profile) {
    Map<String, List<Site>> sites = new TreeMap<>();
    for (Site site : profile.rows()) {
      String kind = site.key().resourceKind();
      if (kind != null) {
        sites.computeIfAbsent(kind, unused -> new ArrayList<>()).add(site);
      }
    }
    Map<String, Profile> slices = new TreeMap<>();
    sites.forEach((kind, rows) -> slices.put(kind, profile.withSites(rows)));
    return slices;
  }
}
