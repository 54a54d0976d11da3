package dev.statmem.export.report;

import dev.statmem.Frame;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.Site;
import dev.statmem.Usage;
import dev.statmem.export.common.Names;
import dev.statmem.export.common.PeakSight;
import dev.statmem.export.text.SiteNames;
import dev.statmem.export.text.TextOptions;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Counter;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Run;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.ledger.compare.Differences;
import dev.statmem.ledger.compare.Evictions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The changes between two profiles: in total, by function and by site. Functions show a change that
 * is spread over many stacks, and sites one that its function's other bytes would drown.
 */
public final class Comparison {
  private static final Comparator<Change> LARGEST_FIRST =
      Comparator.<Change>comparingDouble(change -> -Math.abs(change.bytes()))
          .thenComparingDouble(change -> -change.bytes());

  final Profile before;
  final Profile after;
  final boolean live;
  public final Change total;
  public final List<Change> functions;
  public final List<Change> sites;

  private final @Nullable String kind;
  private final SiteNames names;
  private final Noise noise;

  public Comparison(Profile before, Profile after, TextOptions options, boolean live) {
    this.before = before;
    this.after = after;
    this.live = live;
    kind = options.kind();
    names = new SiteNames(options.ownPackages());
    Map<SiteKey, Change> exact = bySite();
    Map<String, Change> byFunction = new LinkedHashMap<>();
    Change sum =
        new Change("the total", null, 0, 0, Amount.ZERO, totalDoubt(before), totalDoubt(after));
    for (Map.Entry<SiteKey, Change> site : exact.entrySet()) {
      String function = functionOf(site.getKey());
      byFunction.merge(function, site.getValue().named(function, null), Change::plus);
      sum = sum.plus(site.getValue());
    }
    total = sum;
    noise = new Noise(1 + byFunction.size() + exact.size());
    functions = byFunction.values().stream().sorted(LARGEST_FIRST).toList();
    sites = joinMovedLines(exact).stream().sorted(LARGEST_FIRST).toList();
  }

  /** Compares the two sides that a difference holds. */
  public static Comparison within(Profile difference, TextOptions options, boolean live) {
    return new Comparison(
        side(difference, amount -> Amount.of(amount.removed())),
        side(difference, amount -> Amount.of(amount.added())),
        options,
        live);
  }

  private static Profile side(Profile difference, UnaryOperator<Amount> part) {
    List<Site> sites = new ArrayList<>();
    for (Site site : difference.rows()) {
      Usage both = site.usage();
      Usage usage =
          new Usage(
              part.apply(both.allocated()),
              part.apply(both.live()),
              Amount.ZERO,
              Amount.ZERO,
              both.thinnedBytes());
      sites.add(new Site(site.id(), site.key(), usage, List.of(), List.of()));
    }
    return difference.withSites(sites);
  }

  /** Returns the name of the function that a site is counted under. */
  public String functionOf(SiteKey site) {
    return name(site, Names::function);
  }

  /** Returns which sites exceed the noise, alone or with the others whose lines have moved. */
  public Predicate<SiteKey> markedSites() {
    Set<SiteKey> marked = new HashSet<>();
    sites.stream().filter(this::exceedsNoise).forEach(change -> marked.add(change.site()));
    return site ->
        !marked.isEmpty() && (marked.contains(site) || marked.contains(withoutLines(site)));
  }

  /** Returns whether the two are snapshots of one run, of which the later includes the earlier. */
  public static boolean shareSamples(Run one, Run other) {
    return one.id().equals(other.id()) && !one.derived() && !other.derived();
  }

  /** Returns a clause on why a profile lacks a part of its run, or null if it lacks none. */
  public static @Nullable String gapIn(Profile profile) {
    if (profile.health().failed()) {
      return "is empty, because its snapshot failed";
    }
    return profile.health().counters().containsKey(Counter.TRUNCATED_LOGS.key())
        ? "comes from an event log that is truncated, and so covers only a part of its run"
        : null;
  }

  /** Returns a sentence on each thing that makes the two profiles hard to compare. */
  static List<String> caveats(Profile before, Profile after, boolean live) {
    Health then = before.health();
    Health now = after.health();
    List<String> caveats = new ArrayList<>();
    if (then.engine() != now.engine()) {
      caveats.add(
          "The engines differ, and the bytecode engine also counts objects that the JIT removes.");
    }
    if (after.peak().shown()) {
      caveats.add("The first peak: " + PeakSight.describe(before));
      caveats.add("The second peak: " + PeakSight.describe(after));
    } else if (live && !(then.liveBackedByCollection() && now.liveBackedByCollection())) {
      caveats.add("No full collection stands behind a profile, so its live bytes include garbage.");
    }
    if (gapIn(before) != null) {
      caveats.add("The first file " + gapIn(before) + ".");
    }
    if (gapIn(after) != null) {
      caveats.add("The second file " + gapIn(after) + ".");
    }
    if (then.count(Counter.OVERFLOW_SAMPLES) + now.count(Counter.OVERFLOW_SAMPLES) > 0) {
      caveats.add("A site table was full, so bytes may have moved to or from (other sites).");
    }
    return caveats;
  }

  public boolean exceedsNoise(Change change) {
    return noise.isExceededBy(change);
  }

  /**
   * Returns what grew by more than a share, and beyond the noise. What is new counts only through
   * the total, or every renamed method would fail the gate.
   */
  public List<Change> increasesOver(double limitShare, boolean totalOnly) {
    Stream<Change> parts =
        totalOnly
            ? Stream.empty()
            : Stream.concat(functions.stream(), sites.stream())
                .filter(row -> row.beforeBytes() > 0);
    return Stream.concat(Stream.of(total), parts)
        .filter(change -> change.share() > limitShare && exceedsNoise(change))
        .toList();
  }

  private Map<SiteKey, Change> bySite() {
    boolean shared = shareSamples(before.run(), after.run());
    List<Site> since = shared ? Differences.between(before, after).sitesOf(kind) : List.of();
    Map<Long, Site> heirs = shared ? heirs(since) : Map.of();
    Map<SiteKey, Change> changes = new LinkedHashMap<>();
    for (Site site : before.sitesOf(kind)) {
      Amount difference = shared ? Amount.ZERO : amount(site).negated();
      Site row = heirs.getOrDefault(site.id(), site);
      changes.merge(row.key(), change(row, amount(site).bytes(), 0, difference), Change::plus);
    }
    for (Site site : after.sitesOf(kind)) {
      Amount difference = shared ? Amount.ZERO : amount(site);
      changes.merge(site.key(), change(site, 0, amount(site).bytes(), difference), Change::plus);
    }
    for (Site site : since) {
      changes.merge(site.key(), change(site, 0, 0, amount(site)), Change::plus);
    }
    changes.values().removeIf(row -> row.difference().samples() == 0 && row.afterBytes() == 0);
    return changes;
  }

  /** Returns the overflow row of each evicted site that shows no change of its own, by its id. */
  private Map<Long, Site> heirs(List<Site> since) {
    Evictions evictions = new Evictions(after);
    Map<Long, Site> heirs = new HashMap<>();
    for (Site gone : evictions.among(before.sitesOf(kind))) {
      Site row = evictions.rowOf(gone);
      if (row != null) {
        heirs.put(gone.id(), row);
      }
    }
    since.stream()
        .filter(site -> amount(site).samples() > 0)
        .forEach(site -> heirs.remove(site.id()));
    return heirs;
  }

  private Change change(Site site, double beforeBytes, double afterBytes, Amount difference) {
    return new Change(
        name(site.key(), Frame::toString),
        site.key(),
        beforeBytes,
        afterBytes,
        difference,
        doubt(before, site),
        doubt(after, site));
  }

  /**
   * An edit shifts line numbers, so that one site seems to vanish and another to appear. Where that
   * is so, and would be reported, the sites that differ only in line numbers count as one.
   */
  private List<Change> joinMovedLines(Map<SiteKey, Change> exact) {
    Map<SiteKey, List<Change>> alike = new LinkedHashMap<>();
    exact.forEach(
        (key, change) ->
            alike.computeIfAbsent(withoutLines(key), unused -> new ArrayList<>()).add(change));
    List<Change> joined = new ArrayList<>();
    alike.forEach(
        (key, changes) -> {
          List<Change> gone = changes.stream().filter(row -> row.afterBytes() == 0).toList();
          List<Change> fresh = changes.stream().filter(row -> row.beforeBytes() == 0).toList();
          if (!gone.isEmpty()
              && !fresh.isEmpty()
              && Stream.concat(gone.stream(), fresh.stream()).anyMatch(this::exceedsNoise)) {
            Change sum = changes.stream().reduce(Change::plus).orElseThrow();
            joined.add(sum.named(name(key, Frame::toString), key));
          } else {
            joined.addAll(changes);
          }
        });
    return joined;
  }

  private static SiteKey withoutLines(SiteKey key) {
    List<Frame> stack = new ArrayList<>(key.stack().size());
    for (Frame frame : key.stack()) {
      stack.add(Frame.of(frame.className(), frame.methodName(), frame.fileName(), 0));
    }
    return key.withStack(stack);
  }

  private String name(SiteKey key, Function<Frame, String> naming) {
    Frame frame = names.frame(key.stack());
    return frame == null ? key.type() : naming.apply(frame);
  }

  private Amount amount(Site site) {
    return live ? site.usage().live() : site.usage().allocated();
  }

  /** The total holds the row of lost samples, so unlike a site it has not missed them. */
  private Doubt totalDoubt(Profile profile) {
    return profile.doubt(kind, profile.sitesOf(kind));
  }

  /** Returns what a profile could have missed of a site, which may be another profile's. */
  private Doubt doubt(Profile profile, Site site) {
    Doubt doubt = profile.doubt(kind, List.of(site));
    if (kind == null) {
      for (String region : site.key().regions()) {
        Long own = profile.health().regionIntervalBytes().get(region);
        doubt = own == null ? doubt : doubt.withResolution(own.doubleValue());
      }
    }
    double thinnedBytes = live ? site.usage().thinnedBytes() : 0;
    return doubt.withResolution(Math.max(doubt.resolutionBytes(), thinnedBytes));
  }
}
