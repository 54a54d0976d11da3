package dev.statmem;

import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.HeavyEntry;
import dev.statmem.internal.model.Internal;
import dev.statmem.internal.model.Peak;
import dev.statmem.internal.model.Run;
import dev.statmem.internal.model.SiteFilter;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TimelineData;
import dev.statmem.internal.spi.Checks;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a sampler knew at one moment, or a view of that.
 *
 * @param health how the profile was taken, and what it lost
 * @param measurements the latest 10,000 results of {@link Sampler#measure}, oldest first
 * @param rows the sites, heap and virtual alike, by rising id
 * @param resolutionBytes the interval to assume where this view has no sample
 * @param lost the lost samples of the unfiltered profile, by resource kind or {@link #HEAP}
 * @param history what the timeline and the verdict are made from
 * @param peak what {@link #atPeak} stands on
 * @param heaviest what {@link #heaviestEntries} are made from
 * @param view what has been left out
 */
public record Profile(
    Run run,
    List<Site> rows,
    double resolutionBytes,
    Map<String, Tally> lost,
    Health health,
    TimelineData history,
    Peak peak,
    List<Measurement> measurements,
    List<HeavyEntry> heaviest,
    SiteFilter view,
    Operations operations) {
  /** The arithmetic on profiles, which statmem-ledger provides. */
  @Internal
  public interface Operations {
    Profile sum(List<Profile> profiles);

    Profile difference(Profile earlier, Profile later);

    Verdict verdict(Profile profile);
  }

  /** Stands for the heap where kinds are keys. No kind is empty. */
  @Internal public static final String HEAP = "";

  /** Gives each figure the margins of this profile. */
  @Internal
  public Profile {
    List<Site> doubted = new ArrayList<>(rows.size());
    Doubt shared = Doubt.NONE;
    for (Site site : rows) {
      Doubt own = doubt(site.resourceKind(), site.key().isLost(), resolutionBytes, lost, health);
      shared = own.equals(shared) ? shared : own;
      doubted.add(site.with(shared));
    }
    rows = Collections.unmodifiableList(doubted);
    List<Measurement> tasks = new ArrayList<>();
    for (Measurement task : measurements) {
      Doubt doubt = new Doubt(task.resolutionBytes(), 0, 0, health.biasAllowance());
      tasks.add(
          new Measurement(
              task.name(), task.timeNanos(), task.usage().with(doubt), task.resolutionBytes()));
    }
    measurements = Collections.unmodifiableList(tasks);
  }

  /**
   * Returns the sum of profiles from several JVMs, with their variances. Sites match by stack,
   * type, regions and kind. A sum of several runs has no timeline.
   *
   * <p>No sample counts twice. Of several snapshots of one run only the latest counts, since it
   * includes the others, and views of one snapshot are joined.
   *
   * @throws IllegalArgumentException if the list is empty
   * @throws NullPointerException if it is null or holds a null
   */
  public static Profile merge(List<Profile> profiles) {
    Objects.requireNonNull(profiles, "profiles is null; pass a list of snapshots");
    if (profiles.isEmpty()) {
      throw new IllegalArgumentException("There are no profiles to merge; pass one or more.");
    }
    for (Profile profile : profiles) {
      Objects.requireNonNull(profile, "a profile is null; pass snapshots only");
    }
    return profiles.get(0).operations.sum(profiles);
  }

  /** Returns the sum of the heap sites. */
  public Usage heap() {
    return total(null);
  }

  /**
   * Returns the sum of one resource kind. Virtual sizes are never added to heap bytes.
   *
   * @throws NullPointerException if the kind is null
   * @throws IllegalArgumentException if it is empty
   */
  public Usage resource(String kind) {
    return total(Checks.shortName(kind, "resource kind"));
  }

  /** Returns the heap sites, most allocated bytes first. */
  public List<Site> sites() {
    return largestFirst(null);
  }

  /**
   * Returns the sites of one resource kind, most allocated bytes first.
   *
   * @throws NullPointerException if the kind is null
   * @throws IllegalArgumentException if it is empty
   */
  public List<Site> sites(String kind) {
    return largestFirst(Checks.shortName(kind, "resource kind"));
  }

  /** Returns the resource kinds that have sites, sorted. */
  public List<String> resourceKinds() {
    return rows.stream()
        .map(site -> site.key().resourceKind())
        .filter(Objects::nonNull)
        .distinct()
        .sorted()
        .toList();
  }

  /** Returns the regions that have sites, sorted. */
  public List<String> regions() {
    return rows.stream()
        .flatMap(site -> site.key().regions().stream())
        .distinct()
        .sorted()
        .toList();
  }

  /**
   * Returns how often a region was entered while it was sampled. The bytes of {@link #inRegion}
   * over this are the bytes of one entry. Entering a region that is open already doesn't count, and
   * nor does work that is handed on to another thread.
   *
   * <p>It is 0 where the count is not known: in a file of 0.1.0, in a difference between two runs,
   * and in the view of another region.
   *
   * @throws NullPointerException if the name is null
   * @throws IllegalArgumentException if it is empty
   */
  public long regionEntries(String name) {
    return health.regionEntries().getOrDefault(Checks.shortName(name, "region name"), 0L);
  }

  /**
   * Returns the ten entries into a region that allocated most, heaviest first. An entry without a
   * sample is not among them. A difference has those of the later profile's that began within it.
   *
   * @throws NullPointerException if the name is null
   * @throws IllegalArgumentException if it is empty
   */
  public List<RegionEntry> heaviestEntries(String name) {
    String region = Checks.shortName(name, "region name");
    return heaviest.stream()
        .filter(entry -> entry.region().equals(region))
        .sorted(Comparator.comparingDouble(entry -> -entry.allocated().bytes()))
        .limit(HeavyEntry.KEPT)
        .map(this::shown)
        .toList();
  }

  @Internal
  public RegionEntry shown(HeavyEntry entry) {
    Doubt doubt = new Doubt(0, 0, 0, health.biasAllowance());
    List<Site> sites = new ArrayList<>();
    for (Site site : rows) {
      Tally own = entry.bySite().get(site.id());
      if (own != null) {
        Usage usage = new Usage(Amount.of(own), Amount.ZERO, Amount.ZERO, Amount.ZERO, 0, doubt);
        sites.add(new Site(site.id(), site.key(), usage, List.of(), List.of()));
      }
    }
    sites.sort(Comparator.comparingDouble(site -> -site.usage().allocated().bytes()));
    return new RegionEntry(
        Instant.EPOCH.plus(entry.startEpochMicros(), ChronoUnit.MICROS),
        Duration.ofNanos(entry.durationNanos()),
        entry.label(),
        entry.bytes(doubt),
        List.copyOf(sites));
  }

  /**
   * Returns the part allocated while this region was open, regions nested in it included.
   *
   * @throws NullPointerException if the name is null
   * @throws IllegalArgumentException if it is empty
   */
  public Profile inRegion(String name) {
    String region = Checks.shortName(name, "region name");
    Long own = health.regionIntervalBytes().get(region);
    return new Profile(
        run,
        rows.stream().filter(site -> site.regions().contains(region)).toList(),
        own == null ? resolutionBytes : own.doubleValue(),
        lost,
        health.inRegion(region),
        history,
        peak,
        measurements.stream().filter(task -> task.name().equals(region)).toList(),
        heaviest.stream().filter(entry -> entry.region().equals(region)).toList(),
        view.then(new SiteFilter(List.of(region), false, rows.size())),
        operations);
  }

  /**
   * Returns the sites that pass the test, heap and virtual alike.
   *
   * @throws NullPointerException if the predicate is null
   */
  public Profile filter(Predicate<Site> keep) {
    Objects.requireNonNull(keep, "keep is null; pass a test for sites");
    List<Site> kept = rows.stream().filter(keep).toList();
    return kept.size() == rows.size()
        ? this
        : withSites(kept, view.then(new SiteFilter(List.of(), true, rows.size())));
  }

  /**
   * Returns what was allocated since an earlier profile, and the change in live, which may be
   * negative. Within one run, samples that both hold cancel. Across runs, every figure is a
   * difference and the variances add.
   *
   * <p>If the site table has forgotten a site in between, its overflow row shows only what is new.
   * Filter the result rather than the two profiles, since a site that only one of them lacks looks
   * new or forgotten.
   *
   * @throws IllegalArgumentException if {@code earlier} is a later profile of the same run
   * @throws NullPointerException if the earlier profile is null
   */
  public Profile since(Profile earlier) {
    Objects.requireNonNull(earlier, "earlier is null; pass an earlier snapshot");
    return operations.difference(earlier, this);
  }

  /**
   * Returns this profile with the live figures of the heap's highest point. Only what a collection
   * has shown to be live counts, so garbage makes no peak.
   *
   * <p>The moment is that of the whole heap, also for a view and for resources. A sum adds the
   * peaks of its runs. A difference has no peak, nor has a run without a collection or a JSON file
   * from before 0.3.0; nothing is live in the result then.
   */
  public Profile atPeak() {
    return new Profile(
        new Run(
            run.id(),
            run.startEpochMillis(),
            run.fromNanos(),
            run.timeNanos(),
            /* derived= */ true),
        rows.stream()
            .filter(site -> !site.allocatedBeforeSampling())
            .map(site -> site.withLive(peak.isKnown() ? site.peak() : Tally.ZERO, List.of()))
            .toList(),
        resolutionBytes,
        lost,
        health,
        history,
        new Peak(peak.sight(), peak.timeNanos(), /* shown= */ true),
        measurements,
        heaviest,
        view,
        operations);
  }

  /** Returns when {@link #atPeak} was. It is empty if there is no peak, and for a sum. */
  public Optional<Instant> peakTime() {
    return peak.isKnown() && peak.sight() != Peak.Sight.SUM
        ? Optional.of(Instant.ofEpochMilli(run.startEpochMillis()).plusNanos(peak.timeNanos()))
        : Optional.empty();
  }

  /** Returns live and allocated bytes over time. */
  public Timeline timeline() {
    return new Timeline(this);
  }

  /** Returns whether live memory grows, and where. */
  public Verdict verdict() {
    return operations.verdict(this);
  }

  /** Returns the id that all profiles of one sampler share. */
  public String runId() {
    return run.id();
  }

  /** Returns when the profile was taken. */
  public Instant time() {
    return Instant.ofEpochMilli(run.startEpochMillis()).plusNanos(run.timeNanos());
  }

  /** Returns the time covered: from the start, or from the earlier profile of a {@link #since}. */
  public Duration duration() {
    return Duration.ofNanos(run.timeNanos() - run.fromNanos());
  }

  /** Returns the sites of one kind by rising id; null means the heap. */
  @Internal
  public List<Site> sitesOf(@Nullable String kind) {
    return rows.stream().filter(site -> Objects.equals(site.resourceKind(), kind)).toList();
  }

  /** Returns what widens the intervals of a sum of sites of one kind. */
  @Internal
  public Doubt doubt(@Nullable String kind, List<Site> summed) {
    boolean hasLost = summed.stream().anyMatch(site -> site.key().isLost());
    return doubt(kind, hasLost, resolutionBytes, lost, health);
  }

  private static Doubt doubt(
      @Nullable String kind,
      boolean hasLost,
      double resolutionBytes,
      Map<String, Tally> lost,
      Health health) {
    Tally outside =
        hasLost ? Tally.ZERO : lost.getOrDefault(kind == null ? HEAP : kind, Tally.ZERO);
    Long own = kind == null ? null : health.resourceIntervalBytes().get(kind);
    return new Doubt(
        own == null ? resolutionBytes : own.doubleValue(),
        outside.bytes(),
        outside.objects(),
        kind == null ? health.biasAllowance() : 0);
  }

  @Internal
  public List<TimelineData.Span> spansOf(List<Site> sites) {
    List<TimelineData.Span> all = new ArrayList<>();
    sites.forEach(site -> all.addAll(history.spansOf(site.id())));
    return all;
  }

  @Internal
  public Profile withSites(List<Site> other) {
    return withSites(other, view);
  }

  @Internal
  public Profile withSites(List<Site> other, SiteFilter otherView) {
    return new Profile(
        run,
        other,
        resolutionBytes,
        lost,
        health,
        history,
        peak,
        measurements,
        heaviest,
        otherView,
        operations);
  }

  @Internal
  public Profile withMeasurements(List<Measurement> other) {
    return new Profile(
        run, rows, resolutionBytes, lost, health, history, peak, other, heaviest, view, operations);
  }

  @Internal
  public Profile withHealth(Health other) {
    return new Profile(
        run,
        rows,
        resolutionBytes,
        lost,
        other,
        history,
        peak,
        measurements,
        heaviest,
        view,
        operations);
  }

  @Internal
  public Profile withNotes(List<String> more) {
    return more.isEmpty() ? this : withHealth(health.withNotes(more));
  }

  /** Returns it with other packages as the user's own, unless none is named. */
  @Internal
  public Profile withOwnPackages(List<String> packages) {
    return packages.isEmpty() ? this : withHealth(health.withOwnPackages(packages));
  }

  private Usage total(@Nullable String kind) {
    List<Site> sites = sitesOf(kind);
    return Usage.sum(sites).with(doubt(kind, sites));
  }

  private List<Site> largestFirst(@Nullable String kind) {
    return sitesOf(kind).stream()
        .sorted(Comparator.comparingDouble(site -> -site.usage().allocated().bytes()))
        .toList();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Profile profile && parts().equals(profile.parts());
  }

  private List<Object> parts() {
    List<?> samples = rows.stream().map(site -> List.of(site.id(), site.liveSamples())).toList();
    return List.of(
        run,
        rows,
        samples,
        resolutionBytes,
        lost,
        health,
        history,
        peak,
        measurements,
        heaviest,
        view);
  }

  @Override
  public int hashCode() {
    return run.hashCode();
  }

  @Override
  public String toString() {
    return "Profile of " + rows.size() + " sites: " + heap();
  }
}
