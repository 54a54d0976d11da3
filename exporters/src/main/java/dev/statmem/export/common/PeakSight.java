package dev.statmem.export.common;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TimelineData;
import dev.statmem.internal.model.Units;
import java.util.List;
import java.util.Locale;

/** Says when a profile's peak was and how it was seen, for the text and the page. */
public final class PeakSight {
  /** More than this above the peak is worth a word. */
  private static final double NOTABLE = 1.2;

  private PeakSight() {}

  /** Returns what {@link Profile#atPeak} has live on the heap, without a copy of each site. */
  public static Estimate heapBytes(Profile profile) {
    List<Site> sites = profile.sitesOf(null);
    Tally peak = sites.stream().map(Site::peak).reduce(Tally.ZERO, Tally::plus);
    return Usage.sum(sites).withLive(Amount.of(peak)).with(profile.doubt(null, sites)).liveBytes();
  }

  public static String describe(Profile profile) {
    String when =
        String.format(Locale.ROOT, "It came %.1f s into the run", profile.peak().timeNanos() / 1e9);
    return switch (profile.peak().sight()) {
      case NONE ->
          profile.run().derived()
                  || profile.history().points().stream().anyMatch(TimelineData.Point::showsLiveness)
              ? "A difference has none, nor has a JSON file from before 0.3.0."
              : "No collection has covered the whole heap." + uncollected(profile);
      case SUM -> "That is the sum of the runs' peaks, each at its own time.";
      case WHOLE_COLLECTION ->
          when + ", and a collection of the whole heap saw it." + uncollected(profile);
    };
  }

  private static String uncollected(Profile profile) {
    List<TimelineData.Point> points = profile.history().points();
    double bytes = points.isEmpty() ? 0 : points.get(points.size() - 1).highWaterBytes();
    return profile.view().leavesOut() || bytes <= NOTABLE * heapBytes(profile).value()
        ? ""
        : " With what may have been garbage, the heap held up to " + Units.bytes(bytes) + ".";
  }
}
