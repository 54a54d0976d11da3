package dev.statmem.sampler.aggregate;

import dev.statmem.Holder;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.internal.model.LiveSample;
import dev.statmem.internal.model.TallyBuilder;
import dev.statmem.internal.model.Units;
import dev.statmem.ledger.Entry;
import dev.statmem.ledger.log.FoundHolders;
import dev.statmem.sampler.holders.HolderSearch;
import dev.statmem.sampler.holders.HolderSearch.RootPath;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A snapshot with the references of its live samples, for a search off the aggregator's thread. */
public final class HolderTargets {
  private static final int MAX_HOLDERS_PER_SITE = 16;

  private final Profile withKept;
  private final Profile profile;
  private final long heapObjects;
  private final List<WeakReference<Object>> referents = new ArrayList<>();
  private final Map<Long, Integer> indexById = new HashMap<>();
  private double unexplainedBytes;

  HolderTargets(Profile withKept, Profile profile, List<Followed> samples, long heapObjects) {
    this.withKept = withKept;
    this.profile = profile;
    this.heapObjects = heapObjects;
    for (Followed sample : samples) {
      Entry entry = sample.entry;
      Object referent = sample.capture.referent();
      // A buffer that was collected while its memory stays has no holder to look for.
      if (referent != null || sample.capture.mayBeGarbage()) {
        indexById.put(entry.id(), referents.size());
        // A copy, since the aggregator may delete its own reference during the search.
        referents.add(new WeakReference<>(referent));
      }
    }
  }

  /** Returns the snapshot with the holders of an earlier search, if any were kept. */
  public Profile profile() {
    return withKept;
  }

  public Profile bareProfile() {
    return profile;
  }

  public long heapObjects() {
    return heapObjects;
  }

  /** Pauses the program, and returns each site's holders. */
  public FoundHolders search(Duration pause, long nativeMemoryBytes) {
    HolderSearch.Result result =
        HolderSearch.find(referents, heapObjects, pause, nativeMemoryBytes);
    Map<Long, List<Holder>> bySite = new HashMap<>();
    for (Site site : profile.rows()) {
      if (!site.liveSamples().isEmpty()) {
        bySite.put(site.id(), holders(site, result));
      }
    }
    List<String> notes = new ArrayList<>(result.notes());
    if (unexplainedBytes > 0) {
      notes.add(
          "No path was found to "
              + Units.bytes(unexplainedBytes)
              + " of the live bytes: "
              + result.whyMissing()
              + ".");
    }
    return new FoundHolders(profile.run().timeNanos(), bySite, notes);
  }

  private List<Holder> holders(Site site, HolderSearch.Result result) {
    Map<RootPath, TallyBuilder> byPath = new LinkedHashMap<>();
    for (LiveSample sample : site.liveSamples()) {
      Integer index = indexById.get(sample.id());
      RootPath path = index == null ? null : result.paths().get(index);
      if (path != null) {
        byPath
            .computeIfAbsent(path, unused -> new TallyBuilder())
            .addSample(sample.sizeBytes(), sample.chance(), sample.intervalBytes());
      } else if (index != null) {
        unexplainedBytes += sample.sizeBytes() / sample.chance();
      }
    }
    List<Holder> holders =
        byPath.entrySet().stream()
            .map(
                held ->
                    new Holder(
                        held.getKey().links(), held.getKey().soft(), held.getValue().build()))
            .sorted(Comparator.comparingDouble(holder -> -holder.live().bytes()))
            .toList();
    if (holders.size() <= MAX_HOLDERS_PER_SITE) {
      return holders;
    }
    TallyBuilder rest = new TallyBuilder();
    holders
        .subList(MAX_HOLDERS_PER_SITE, holders.size())
        .forEach(holder -> rest.add(holder.live()));
    List<Holder> largest = new ArrayList<>(holders.subList(0, MAX_HOLDERS_PER_SITE));
    largest.add(new Holder(List.of("(other holders)"), false, rest.build()));
    return List.copyOf(largest);
  }
}
