package dev.statmem.internal.model.growth;

import dev.statmem.internal.model.OwnCode;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.SiteData;
import dev.statmem.internal.model.TimelineData.Point;
import dev.statmem.internal.model.TimelineData.Span;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * A line or a site whose promoted bytes have risen: those that outlived a young collection. They
 * may be garbage that no collection has come to yet.
 *
 * @param sites those that rose, most first
 */
public record Suspect(List<SiteData> sites, double bytes, double bytesVariance) {
  /** Stands for the time before the first point. */
  static final int START = -1;

  private static final double SIGMAS = 3;

  /** Returns what clearly rose from one point to the newest, most first. */
  static List<Suspect> since(ProfileData profile, OwnCode own, int fromPoint) {
    List<Point> points = profile.timeline().points();
    int from = withSites(points, fromPoint);
    int to = withSites(points, points.size() - 1);
    List<List<SiteData>> groups = new ArrayList<>();
    Line.of(profile.sites(), own).forEach(line -> groups.add(line.sites()));
    profile.sites().stream()
        .filter(site -> site.key().stack().isEmpty())
        .forEach(site -> groups.add(List.of(site)));
    return mostFirst(
        groups.stream()
            .map(sites -> sum(sites.stream().map(site -> rise(profile, site, from, to)).toList()))
            .filter(suspect -> suspect.bytes > Growth.ALWAYS_ENOUGH_BYTES)
            .filter(suspect -> suspect.bytes > SIGMAS * Math.sqrt(suspect.bytesVariance))
            .toList());
  }

  private static int withSites(List<Point> points, int latest) {
    int point = latest;
    while (point > START && !points.get(point).bySite()) {
      point--;
    }
    return point;
  }

  private static Suspect rise(ProfileData profile, SiteData site, int from, int to) {
    double bytes = 0;
    double variance = 0;
    for (Span span : profile.timeline().spansOf(site.id())) {
      if (span.covers(from) != span.covers(to)) {
        bytes += span.covers(to) ? span.bytes() : -span.bytes();
        variance += span.bytesVariance();
      }
    }
    return new Suspect(List.of(site), bytes, variance);
  }

  private static Suspect sum(List<Suspect> parts) {
    return new Suspect(
        mostFirst(parts).stream()
            .filter(part -> part.bytes > 0)
            .map(part -> part.sites.get(0))
            .toList(),
        parts.stream().mapToDouble(Suspect::bytes).sum(),
        parts.stream().mapToDouble(Suspect::bytesVariance).sum());
  }

  private static List<Suspect> mostFirst(List<Suspect> suspects) {
    return suspects.stream().sorted(Comparator.comparingDouble(suspect -> -suspect.bytes)).toList();
  }
}
