package dev.statmem.export.http;

import dev.statmem.Profile;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Evictions;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.SiteData;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.UsageData;
import dev.statmem.internal.spi.Model;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps one handler's pprof answers fit for scrapers, which subtract each row from the same row of
 * the next answer. When a site is evicted, the bytes that it has been served with would look new in
 * its overflow row, so they are left out of that. A site that comes back between two answers goes
 * on from where it was. The caller takes its snapshots in turn.
 */
final class Scrapes {
  /** The rows of the last answer, with the profile's own allocated figures. */
  private List<SiteData> served = List.of();

  /** By site id, what its row shows more and less than the profile has. */
  private Map<Long, Amount> corrections = Map.of();

  /** Returns the unfiltered snapshot as it is to be served next. */
  Profile next(Profile snapshot) {
    ProfileData data = Model.get().data(snapshot);
    Evictions evictions = new Evictions(data);
    Map<Long, Amount> changed = new HashMap<>(corrections);
    Map<SiteKey, Tally> carried = new HashMap<>();
    for (SiteData gone : evictions.among(served)) {
      Amount correction = changed.remove(gone.id());
      Tally allocated = gone.usage().allocated().added();
      carried.put(gone.key(), correction == null ? allocated : allocated.plus(correction.added()));
      SiteData row = evictions.rowOf(gone);
      if (row != null) {
        changed.merge(row.id(), Amount.of(allocated).negated(), Amount::plus);
      }
    }
    List<SiteData> remembered = new ArrayList<>();
    List<SiteData> shown = new ArrayList<>();
    for (SiteData site : data.sites()) {
      Tally earlier = carried.isEmpty() ? null : carried.get(site.key());
      if (earlier != null) {
        changed.put(site.id(), Amount.of(earlier));
      }
      UsageData allocated =
          new UsageData(site.usage().allocated(), Amount.ZERO, Amount.ZERO, Amount.ZERO, 0);
      remembered.add(new SiteData(site.id(), site.key(), allocated, List.of(), List.of()));
      Amount correction = changed.get(site.id());
      shown.add(correction == null ? site : corrected(site, correction));
    }
    served = remembered;
    corrections = changed;
    if (changed.isEmpty()) {
      return snapshot;
    }
    return Model.get()
        .withNotes(
            Model.get().profile(data.withSites(shown)),
            List.of(
                "Allocated bytes leave out what earlier answers showed under sites that have since been evicted. /profile.json has the exact total."));
  }

  private static SiteData corrected(SiteData site, Amount correction) {
    UsageData usage = site.usage();
    Tally allocated =
        usage.allocated().added().plus(correction.added()).minus(correction.removed());
    return new SiteData(
        site.id(),
        site.key(),
        new UsageData(
            Amount.of(allocated),
            usage.live(),
            usage.survived(),
            usage.shortLived(),
            usage.thinnedBytes()),
        site.liveSamples(),
        site.holders());
  }
}
