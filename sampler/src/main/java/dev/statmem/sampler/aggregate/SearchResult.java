package dev.statmem.sampler.aggregate;

import dev.statmem.Holder;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.internal.model.Cut;
import dev.statmem.internal.model.LiveSample;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TallyBuilder;
import dev.statmem.internal.model.Units;
import dev.statmem.ledger.compare.HealthBuilder;
import dev.statmem.ledger.log.FoundHolders;
import dev.statmem.ledger.naming.ClassNames;
import dev.statmem.ledger.naming.HolderGroup;
import dev.statmem.ledger.naming.OffHeap;
import dev.statmem.sampler.holders.HolderSearch;
import dev.statmem.sampler.holders.PriorHeap;
import dev.statmem.sampler.holders.RootPath;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Turns a search's paths into each site's holders. One thread owns it. */
public final class SearchResult {
  private static final int MAX_HOLDERS_PER_SITE = 16;
  private static final int MAX_PRIOR_TYPES = 200;
  private static final int HEAP_CUTS = 16;
  private static final int CUTS_PER_KIND = 3;

  private static final RootPath LASTING =
      new RootPath(List.of("(a loader that lasts)"), false, true);

  private final HolderTargets targets;
  private final HolderSearch search;
  private final Map<Long, List<Holder>> bySite = new HashMap<>();
  private final Map<Long, String> priorTypes = new HashMap<>();
  private final Profile profile;
  private double unexplainedBytes;

  /**
   * @param decidesLiveness whether the snapshot still has its garbage, for the search to take out
   */
  public SearchResult(HolderTargets targets, HolderSearch search, boolean decidesLiveness) {
    this.targets = targets;
    this.search = search;
    this.profile = decidesLiveness ? withoutGarbage(targets.bare) : targets.bare;
  }

  /** Returns the snapshot, without holders. */
  public Profile profile() {
    return profile;
  }

  private Profile withoutGarbage(Profile bare) {
    return bare.withSites(bare.rows().stream().map(this::withoutGarbage).toList())
        .withHealth(
            HealthBuilder.from(bare.health())
                .liveBackedByCollection(search.showsReachability())
                .build());
  }

  private Site withoutGarbage(Site site) {
    List<LiveSample> kept = site.liveSamples().stream().filter(this::isLive).toList();
    if (kept.size() == site.liveSamples().size()) {
      return site;
    }
    TallyBuilder live = new TallyBuilder();
    kept.forEach(sample -> sample.addTo(live));
    return site.withLive(live.build(), kept);
  }

  private boolean isLive(LiveSample sample) {
    RootPath path = search.pathOf(sample.id());
    return !targets.mayBeGarbage.contains(sample.id())
        || (path != null && path.rooted())
        || (!search.showsReachability() && targets.metACollection.contains(sample.id()));
  }

  /** It may be called once, while the search is open. */
  public FoundHolders holders(List<String> firstNotes) {
    for (Site site : profile.rows()) {
      if (!site.liveSamples().isEmpty()) {
        bySite.put(site.id(), largest(byPath(site)));
      }
    }
    addPriorHeap();
    addCuts(found(List.of()).addTo(profile));
    List<String> notes = new ArrayList<>(firstNotes);
    notes.addAll(search.notes());
    if (unexplainedBytes > 0) {
      notes.add(
          "No path was found to "
              + Units.bytes(unexplainedBytes)
              + " of the live bytes: "
              + search.whyMissing()
              + ".");
    }
    return found(notes);
  }

  private FoundHolders found(List<String> notes) {
    return new FoundHolders(profile.run().timeNanos(), bySite, priorTypes, notes);
  }

  private Map<RootPath, TallyBuilder> byPath(Site site) {
    Map<RootPath, TallyBuilder> byPath = new LinkedHashMap<>();
    for (LiveSample sample : site.liveSamples()) {
      RootPath path = search.pathOf(sample.id());
      if (path != null
          && path.links().size() == 1
          && path.links().get(0).startsWith("class ")
          && OffHeap.CLASS.equals(site.resourceKind())) {
        path = LASTING;
      }
      if (path != null) {
        sample.addTo(byPath.computeIfAbsent(path, unused -> new TallyBuilder()));
      } else if (!targets.ownerless.contains(sample.id())) {
        unexplainedBytes += sample.sizeBytes() / sample.chance();
      }
    }
    return byPath;
  }

  private void addPriorHeap() {
    Map<String, Double> bytes = new HashMap<>();
    for (PriorHeap.Part part : search.priorHeap()) {
      bytes.merge(ClassNames.stable(part.type()), part.live().bytes(), Double::sum);
    }
    Map<String, Map<RootPath, TallyBuilder>> byType = new LinkedHashMap<>();
    bytes.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .limit(MAX_PRIOR_TYPES)
        .forEach(type -> byType.put(type.getKey(), new LinkedHashMap<>()));
    for (PriorHeap.Part part : search.priorHeap()) {
      String type = ClassNames.stable(part.type());
      byType
          .computeIfAbsent(
              byType.containsKey(type) ? type : "(other types)", unused -> new LinkedHashMap<>())
          .computeIfAbsent(part.path(), unused -> new TallyBuilder())
          .add(part.live());
    }
    byType.forEach(
        (type, byPath) -> {
          long id = FoundHolders.FIRST_PRIOR_ID + priorTypes.size();
          priorTypes.put(id, type);
          bySite.put(id, largest(byPath));
        });
  }

  private static List<Holder> largest(Map<RootPath, TallyBuilder> byPath) {
    List<Holder> holders = new ArrayList<>();
    byPath.forEach(
        (path, live) -> holders.add(new Holder(path.links(), path.soft(), live.build())));
    holders.sort(Comparator.comparingDouble(holder -> -holder.live().bytes()));
    if (holders.size() > MAX_HOLDERS_PER_SITE) {
      List<Holder> rest = holders.subList(MAX_HOLDERS_PER_SITE, holders.size());
      Tally sum = rest.stream().map(Holder::live).reduce(Tally.ZERO, Tally::plus);
      rest.clear();
      holders.add(new Holder(List.of(HolderGroup.OTHERS_LINK), false, sum));
    }
    return holders;
  }

  private void addCuts(Profile held) {
    List<HolderGroup> groups = new ArrayList<>(largestGroups(held.sitesOf(null), HEAP_CUTS));
    for (String kind : held.resourceKinds()) {
      // A thread ends by itself, whoever refers to it.
      groups.addAll(
          largestGroups(held.sitesOf(kind), kind.equals(OffHeap.THREAD) ? 0 : CUTS_PER_KIND));
    }
    Map<HolderGroup, Cut> cuts = search.cuts(groups);
    cuts.forEach(
        (group, cut) -> {
          for (HolderGroup.Part part : group.parts()) {
            int index = part.site().holders().indexOf(part.holder());
            Objects.requireNonNull(bySite.get(part.site().id()))
                .set(index, part.holder().with(cut));
          }
        });
  }

  private static List<HolderGroup> largestGroups(List<Site> sites, int count) {
    return HolderGroup.of(sites).stream().limit(count).toList();
  }
}
