package dev.statmem;

import dev.statmem.internal.model.Differences;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.SiteData;
import dev.statmem.internal.model.Sums;
import dev.statmem.internal.model.UsageData;
import dev.statmem.internal.spi.Checks;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a sampler knew at one moment, or a view of that. */
public final class Profile {
  private final ProfileData data;

  Profile(ProfileData data) {
    this.data = data;
  }

  ProfileData data() {
    return data;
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
    List<ProfileData> parts = new ArrayList<>();
    for (Profile profile : profiles) {
      parts.add(Objects.requireNonNull(profile, "a profile is null; pass snapshots only").data);
    }
    return new Profile(Sums.of(Sums.latestOfEachRun(parts)));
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
    return sitesOf(null);
  }

  /**
   * Returns the sites of one resource kind, most allocated bytes first.
   *
   * @throws NullPointerException if the kind is null
   * @throws IllegalArgumentException if it is empty
   */
  public List<Site> sites(String kind) {
    return sitesOf(Checks.shortName(kind, "resource kind"));
  }

  /** Returns the resource kinds that have sites, sorted. */
  public List<String> resourceKinds() {
    return data.sites().stream()
        .map(site -> site.key().resourceKind())
        .filter(Objects::nonNull)
        .distinct()
        .sorted()
        .toList();
  }

  /** Returns the regions that have sites, sorted. */
  public List<String> regions() {
    return data.sites().stream()
        .flatMap(site -> site.key().regions().stream())
        .distinct()
        .sorted()
        .toList();
  }

  /**
   * Returns how often a region was entered while it was sampled. The bytes of {@link #inRegion}
   * over this are the bytes of one entry. Entering a region that is open already doesn't count, and
   * nor does work that is handed on by {@link Statmem#propagate}.
   *
   * <p>It is 0 where the count is not known: in a file of 0.1.0, in a difference between two runs,
   * and in the view of another region.
   *
   * @throws NullPointerException if the name is null
   * @throws IllegalArgumentException if it is empty
   */
  public long regionEntries(String name) {
    return data.health().regionEntries().getOrDefault(Checks.shortName(name, "region name"), 0L);
  }

  /**
   * Returns the part allocated while this region was open, regions nested in it included.
   *
   * @throws NullPointerException if the name is null
   * @throws IllegalArgumentException if it is empty
   */
  public Profile inRegion(String name) {
    return new Profile(data.inRegion(Checks.shortName(name, "region name")));
  }

  /**
   * Returns the sites that pass the test, heap and virtual alike.
   *
   * @throws NullPointerException if the predicate is null
   */
  public Profile filter(Predicate<Site> keep) {
    Objects.requireNonNull(keep, "keep is null; pass a test for sites");
    return new Profile(data.keeping(site -> keep.test(new Site(site, data.doubt(site)))));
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
    return new Profile(Differences.between(earlier.data, data));
  }

  /** Returns how the profile was taken, and what it lost. */
  public Health health() {
    return new Health(data.health());
  }

  /** Returns live and allocated bytes over time. */
  public Timeline timeline() {
    return new Timeline(data);
  }

  /** Returns whether live memory grows, and where. */
  public Verdict verdict() {
    return new Verdict(data);
  }

  /** Returns the latest 10,000 results of {@link Sampler#measure}, oldest first. */
  public List<Measurement> measurements() {
    Doubt doubt = new Doubt(0, 0, 0, data.health().biasAllowance());
    return data.measurements().stream()
        .map(
            task ->
                new Measurement(
                    task.name(),
                    new Usage(task.usage(), doubt.withResolution(task.resolutionBytes()))))
        .toList();
  }

  /** Returns the id that all profiles of one sampler share. */
  public String runId() {
    return data.run().id();
  }

  /** Returns when the profile was taken. */
  public Instant time() {
    return Instant.ofEpochMilli(data.run().startEpochMillis()).plusNanos(data.run().timeNanos());
  }

  /** Returns the time covered: from the start, or from the earlier profile of a {@link #since}. */
  public Duration duration() {
    return Duration.ofNanos(data.run().timeNanos() - data.run().fromNanos());
  }

  private Usage total(@Nullable String kind) {
    List<SiteData> sites = data.sitesOf(kind);
    return new Usage(UsageData.sum(sites), data.doubt(kind, sites));
  }

  private List<Site> sitesOf(@Nullable String kind) {
    List<SiteData> rows = data.sitesOf(kind);
    rows.sort(
        (a, b) -> Double.compare(b.usage().allocated().bytes(), a.usage().allocated().bytes()));
    List<Site> sites = new ArrayList<>(rows.size());
    for (SiteData row : rows) {
      sites.add(new Site(row, data.doubt(row)));
    }
    return Collections.unmodifiableList(sites);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Profile profile && data.equals(profile.data);
  }

  @Override
  public int hashCode() {
    return data.run().hashCode();
  }

  @Override
  public String toString() {
    return "Profile of " + data.sites().size() + " sites: " + heap();
  }
}
