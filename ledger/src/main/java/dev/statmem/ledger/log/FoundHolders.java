package dev.statmem.ledger.log;

import dev.statmem.Health;
import dev.statmem.Holder;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.Units;
import dev.statmem.ledger.compare.HealthBuilder;
import dev.statmem.ledger.naming.HolderGroup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one holder search found. A log keeps the latest, since a replay has no heap to search.
 *
 * @param bySite by the site's id
 * @param priorTypes by the id of a row for what was allocated before sampling
 * @param notes what the search added to its profile's health
 */
public record FoundHolders(
    long timeNanos,
    Map<Long, List<Holder>> bySite,
    Map<Long, String> priorTypes,
    List<String> notes) {
  /** No site of a ledger comes near it. */
  public static final long FIRST_PRIOR_ID = LogFormat.MAX_SITE_ID / 2;

  /** Returns the holders of a profile's samples, without its notes. */
  public static FoundHolders of(Profile profile) {
    Map<Long, List<Holder>> bySite = new HashMap<>();
    profile.rows().stream()
        .filter(site -> !site.holders().isEmpty() && !site.allocatedBeforeSampling())
        .forEach(site -> bySite.put(site.id(), site.holders()));
    return new FoundHolders(profile.run().timeNanos(), bySite, Map.of(), List.of());
  }

  /** Returns a profile of the same run with these holders and rows, and with the search's notes. */
  public Profile addTo(Profile profile) {
    List<Site> rows = new ArrayList<>();
    profile.rows().forEach(site -> rows.add(site.withHolders(holdersOf(site.id()))));
    new TreeMap<>(priorTypes)
        .forEach(
            (id, type) -> {
              Tally live = holdersOf(id).stream().map(Holder::live).reduce(Tally.ZERO, Tally::plus);
              Usage usage = Usage.ZERO.withLive(Amount.of(live));
              rows.add(new Site(id, SiteKey.prior(type), usage, List.of(), holdersOf(id)));
            });
    Health health = HealthBuilder.from(profile.health()).count(Counter.HOLDERS_SEARCHED, 1).build();
    return profile.withSites(rows).withHealth(health.withNotes(notes));
  }

  private List<Holder> holdersOf(long site) {
    return List.copyOf(bySite.getOrDefault(site, List.of()));
  }

  /** Nothing follows those objects, so only the search's own profile can count them. */
  public FoundHolders withoutPriorHeap() {
    Map<Long, List<Holder>> sampled = new HashMap<>(bySite);
    sampled.keySet().removeAll(priorTypes.keySet());
    return new FoundHolders(timeNanos, sampled, Map.of(), notes);
  }

  /** Returns these, with the earlier holders of each site that has since lost most of its bytes. */
  public FoundHolders orEarlier(FoundHolders earlier) {
    Map<Long, List<Holder>> merged = new HashMap<>(bySite);
    earlier.bySite.forEach(
        (site, then) -> {
          if (2 * bytes(bySite.getOrDefault(site, List.of())) < bytes(then)) {
            merged.put(site, then);
          }
        });
    List<String> all = new ArrayList<>(notes);
    if (!merged.equals(bySite)) {
      all.add("Sites whose objects have since been let go have the holders of an earlier search.");
    }
    return new FoundHolders(timeNanos, merged, priorTypes, all);
  }

  /** Returns those of the sites that are softly held, or null if there is none. */
  public @Nullable FoundHolders onlySoft() {
    Map<Long, List<Holder>> soft = new HashMap<>(bySite);
    soft.keySet().retainAll(HolderGroup.softSites(bySite));
    return soft.isEmpty() ? null : new FoundHolders(timeNanos, soft, Map.of(), List.of());
  }

  private static double bytes(List<Holder> holders) {
    return holders.stream().mapToDouble(holder -> holder.live().bytes()).sum();
  }

  /** As {@link #addTo}, for a profile that may have been taken much later. */
  public Profile addToLater(Profile profile) {
    double seconds = (profile.run().timeNanos() - timeNanos) / 1e9;
    String note =
        "The holders were found about "
            + Units.roughly(seconds)
            + " before this profile, and their bytes are as of then.";
    return addTo(profile.withHealth(profile.health().withNotes(List.of(note))));
  }
}
