package dev.statmem.ledger.log;

import dev.statmem.internal.model.HolderData;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.Units;
import java.util.List;
import java.util.Map;

/**
 * What one holder search found. A log keeps the latest, since a replay has no heap to search.
 *
 * @param bySite by the site's id
 * @param notes what the search added to its profile's health
 */
public record FoundHolders(long timeNanos, Map<Long, List<HolderData>> bySite, List<String> notes) {
  /** Returns a profile of the same run with these holders, and with the search's notes. */
  public ProfileData addTo(ProfileData profile) {
    return profile
        .withSites(
            profile.sites().stream()
                .map(
                    site ->
                        site.withHolders(List.copyOf(bySite.getOrDefault(site.id(), List.of()))))
                .toList())
        .withHealth(profile.health().withNotes(notes));
  }

  /** As {@link #addTo}, for a profile that may have been taken much later. */
  ProfileData addToLater(ProfileData profile) {
    double seconds = (profile.run().timeNanos() - timeNanos) / 1e9;
    String note =
        "The holders were found about " + Units.roughly(seconds) + " before the log's end.";
    return addTo(profile.withHealth(profile.health().withNote(note)));
  }
}
