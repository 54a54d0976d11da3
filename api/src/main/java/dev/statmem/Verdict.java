package dev.statmem;

import dev.statmem.internal.model.Internal;
import dev.statmem.internal.spi.Checks;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * Whether live memory grows, and where. It judges the recent run, by the timeline's points that
 * show liveness. A rise that has ended and a single step are no growth, and what is known to be
 * softly held is left out. Each part's pace is taken since its own rise began, so the growth of the
 * parts need not add up to that of the whole. A resource that only a release can end is found to
 * grow without any collection.
 *
 * <p>Growth is in bytes per {@link #unit()}, and is empty if the verdict is inconclusive.
 *
 * @param kind the verdict in a word
 * @param unit what growth is measured against
 * @param evidenceAge how long before the profile a collection last showed what is live. It is empty
 *     if none has.
 * @param timeUntilHeapIsFull about how long after that collection the heap will be full at this
 *     pace, or zero if it ran out. It is empty unless the heap or a part of it grows, and its limit
 *     is known.
 * @param unexplainedBytesPerMinute about how fast the process's resident size grows beyond what the
 *     heap and the resource kinds explain. It is empty if no such rise was seen, and off Linux. It
 *     has no part in {@link #kind()}.
 * @param growingSites the sites that grow, heap and virtual alike, fastest first, but those that
 *     only take memory for Netty's buffers last. It can be empty in a growing profile, if the
 *     growth is spread thinly over many sites.
 * @param growingLines the lines whose sites grow together, fastest first. A site's line is the
 *     innermost frame in {@linkplain SamplerOptions#withOwnPackages own code}. A line with one site
 *     is left to {@link #growingSites()}.
 * @param growingRegions the regions whose heap grows, fastest first
 * @param growingResourceKinds the resource kinds that grow, fastest first
 * @param reason what follows the name of its kind, on one line
 * @param paces null if it is inconclusive
 */
public record Verdict(
    Kind kind,
    Unit unit,
    String reason,
    Optional<Duration> evidenceAge,
    Optional<Duration> timeUntilHeapIsFull,
    OptionalDouble unexplainedBytesPerMinute,
    List<Site> growingSites,
    List<Frame> growingLines,
    List<String> growingRegions,
    List<String> growingResourceKinds,
    @Nullable Paces paces) {
  /** What the timeline shows. */
  public enum Kind {
    /** A site, a line, a region, a resource kind or the heap keeps growing. */
    GROWING,
    /**
     * Nothing was found to grow. The growth's {@code high()} is the largest pace that the recent
     * run could hide.
     */
    STEADY,
    /** Nothing was found to grow, and the heap or a resource kind keeps shrinking. */
    SHRINKING,
    /** Too little is known. The verdict's text says what to do. */
    INCONCLUSIVE
  }

  /** What growth is measured against. */
  public enum Unit {
    /** One call of {@link Statmem#mark}, whatever its label. */
    MARK,
    /** A minute, unless the program makes enough marks of its own. */
    MINUTE
  }

  /** Works out the growth of any part on request. */
  @Internal
  public interface Paces {
    /** Takes a resource kind, or null for the heap. */
    Estimate ofTotal(@Nullable String kind);

    Estimate ofRegion(String name);

    Estimate ofSite(Site site);
  }

  /** Returns the growth of the heap. */
  public Optional<Estimate> growth() {
    return Optional.ofNullable(paces).map(known -> known.ofTotal(null));
  }

  /**
   * Returns the growth of one of this profile's sites.
   *
   * @throws NullPointerException if the site is null
   */
  public Optional<Estimate> growth(Site site) {
    Objects.requireNonNull(site, "site is null; pass one of the profile's sites");
    return Optional.ofNullable(paces).map(known -> known.ofSite(site));
  }

  /**
   * Returns the growth of the heap allocated in a region, regions nested in it included.
   *
   * @throws NullPointerException if the name is null
   * @throws IllegalArgumentException if it is empty
   */
  public Optional<Estimate> regionGrowth(String region) {
    String name = Checks.shortName(region, "region name");
    return Optional.ofNullable(paces).map(known -> known.ofRegion(name));
  }

  /**
   * Returns the growth of one resource kind.
   *
   * @throws NullPointerException if the kind is null
   * @throws IllegalArgumentException if it is empty
   */
  public Optional<Estimate> resourceGrowth(String kind) {
    String name = Checks.shortName(kind, "resource kind");
    return Optional.ofNullable(paces).map(known -> known.ofTotal(name));
  }

  /** Verdicts are equal if they say the same. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Verdict verdict
        && toString().equals(verdict.toString())
        && evidenceAge.equals(verdict.evidenceAge)
        && growingSites.equals(verdict.growingSites);
  }

  @Override
  public int hashCode() {
    return reason.hashCode();
  }

  /** Returns one line that starts with the kind's name, and names what grows most. */
  @Override
  public String toString() {
    return kind + ": " + reason;
  }
}
