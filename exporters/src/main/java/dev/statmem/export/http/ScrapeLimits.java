package dev.statmem.export.http;

import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Tally;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps successive scrapes within what Pyroscope takes, by folding the smallest sites into one row.
 *
 * <p>A scraper subtracts each row from its next value, so bytes must never move between rows. A
 * site that has had a row therefore keeps it, and one that gets a row later counts there from then
 * on.
 */
final class ScrapeLimits {
  private static final int MAX_ROWS = 15_000;
  private static final long MAX_BYTES = 3_900_000;

  /** Pyroscope cuts the leaf end beyond 1,000 frames, of which the type and the cut take two. */
  private static final int MAX_FRAMES = 998;

  // The last of the room is kept for sites that matter and come late.
  private static final double FREELY_GIVEN = 0.8;
  private static final double LARGE_SHARE = 0.001;

  private static final SiteKey FOLDED =
      new SiteKey(List.of(), false, "(smaller sites)", List.of(), null);

  private Set<SiteKey> shown = Set.of();

  /** What each site has put into the folded row. */
  private Map<SiteKey, Tally> folded = Map.of();

  private Tally foldedTotal = Tally.ZERO;

  private record Weighed(SiteKey key, double bytes) {}

  /** Adds up no less than what some rows take in pprof. */
  private static final class Room {
    private final Set<Frame> frames = new HashSet<>();
    private final Set<String> texts = new HashSet<>();
    private int rows;
    private long bytes;

    /** Returns whether the row fits within a share of the limits, and then counts it. */
    boolean take(SiteKey site, double share) {
      if (rows >= share * MAX_ROWS || bytes >= share * MAX_BYTES) {
        return false;
      }
      List<Frame> stack = cut(site).stack();
      Set<Frame> newFrames = new HashSet<>();
      Set<String> newTexts = new HashSet<>(site.regions());
      newTexts.add(String.join(" > ", site.regions()));
      newTexts.add(site.type());
      for (Frame frame : stack) {
        if (!frames.contains(frame) && newFrames.add(frame)) {
          newTexts.add(frame.className() + '.' + frame.methodName());
          newTexts.add(frame.className() + '/' + frame.fileName());
        }
      }
      newTexts.removeIf(texts::contains);
      long added = 60 + 3L * stack.size() + 12L * site.regions().size() + 32L * newFrames.size();
      for (String text : newTexts) {
        added += 50 + text.getBytes(StandardCharsets.UTF_8).length;
      }
      if (bytes + added > share * MAX_BYTES) {
        return false;
      }
      rows++;
      bytes += added;
      frames.addAll(newFrames);
      texts.addAll(newTexts);
      return true;
    }
  }

  /** Takes a profile of the heap alone. */
  Profile next(Profile profile) {
    Set<SiteKey> chosen = choose(profile.rows());
    Map<SiteKey, Tally> nowFolded = new HashMap<>();
    List<Site> rows = new ArrayList<>();
    Amount foldedLive = Amount.ZERO;
    for (Site site : profile.rows()) {
      Tally before = folded.getOrDefault(site.key(), Tally.ZERO);
      Tally allocated = site.usage().allocated().added();
      if (chosen.contains(site.key())) {
        nowFolded.put(site.key(), before);
        rows.add(
            Scrapes.row(site.id(), cut(site.key()), allocated.minus(before), site.usage().live()));
      } else {
        nowFolded.put(site.key(), allocated);
        foldedTotal = foldedTotal.plus(allocated.minus(before));
        foldedLive = foldedLive.plus(site.usage().live());
      }
    }
    if (foldedTotal.samples() > 0 || chosen.size() < profile.rows().size()) {
      rows.add(Scrapes.row(Long.MAX_VALUE - 1, FOLDED, foldedTotal, foldedLive));
    }
    shown = chosen;
    folded = nowFolded;
    return profile.withSites(rows);
  }

  private Set<SiteKey> choose(List<Site> sites) {
    Room room = new Room();
    Set<SiteKey> chosen = new HashSet<>();
    List<Site> others = new ArrayList<>();
    for (Site site : sites) {
      if (shown.contains(site.key())) {
        room.take(site.key(), Double.POSITIVE_INFINITY);
        chosen.add(site.key());
      } else {
        others.add(site);
      }
    }
    List<Weighed> ranked =
        others.stream()
            .map(site -> new Weighed(site.key(), newAndLiveBytes(site)))
            .sorted(Comparator.comparingDouble(site -> -site.bytes))
            .toList();
    double allBytes = ranked.stream().mapToDouble(Weighed::bytes).sum();
    for (Weighed site : ranked) {
      boolean large = site.bytes > LARGE_SHARE * allBytes;
      if (room.take(site.key(), large ? 1 : FREELY_GIVEN)) {
        chosen.add(site.key());
      }
    }
    return chosen;
  }

  private double newAndLiveBytes(Site site) {
    return site.usage().allocated().bytes()
        - folded.getOrDefault(site.key(), Tally.ZERO).bytes()
        + Math.abs(site.usage().live().bytes());
  }

  private static SiteKey cut(SiteKey site) {
    return site.stack().size() <= MAX_FRAMES
        ? site
        : new SiteKey(site.stack().subList(0, MAX_FRAMES), true, site.type(), site.regions(), null);
  }
}
