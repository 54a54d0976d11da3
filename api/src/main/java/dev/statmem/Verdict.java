package dev.statmem;

import dev.statmem.internal.model.ProfileData;
import dev.statmem.internal.model.growth.Finding;
import dev.statmem.internal.model.growth.Growth;
import dev.statmem.internal.model.growth.Growth.Family;
import dev.statmem.internal.model.growth.Judgement;
import dev.statmem.internal.model.growth.Unexplained;
import dev.statmem.internal.spi.Checks;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Whether live memory grows, and where. It judges the recent run, by the timeline's points that
 * show liveness. A rise that has ended and a single step are no growth, and what is known to be
 * softly held is left out. Each part's pace is taken since its own rise began, so the growth of the
 * parts need not add up to that of the whole. A resource that only a release can end is found to
 * grow without any collection.
 *
 * <p>Growth is in bytes per {@link #unit()}, and is empty if the verdict is inconclusive.
 */
public final class Verdict {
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

  private final ProfileData data;
  private final Judgement judgement;
  private final @Nullable Growth growth;
  private final Kind kind;
  private final String reason;

  Verdict(ProfileData data) {
    this.data = data;
    judgement = new Judgement(data);
    growth = judgement.growth();
    reason = judgement.reason();
    if (growth == null) {
      kind = Kind.INCONCLUSIVE;
    } else if (growth.grows()) {
      kind = Kind.GROWING;
    } else {
      kind = judgement.shrinks() ? Kind.SHRINKING : Kind.STEADY;
    }
  }

  Judgement judgement() {
    return judgement;
  }

  /** Returns the verdict in a word. */
  public Kind kind() {
    return kind;
  }

  /** Returns what growth is measured against. */
  public Unit unit() {
    return growth != null && growth.perMark() ? Unit.MARK : Unit.MINUTE;
  }

  /**
   * Returns how long before the profile a collection last showed what is live. It is empty if none
   * has.
   */
  public Optional<Duration> evidenceAge() {
    return Optional.ofNullable(judgement.latestEvidence())
        .map(point -> Duration.ofNanos(data.run().timeNanos() - point.timeNanos()));
  }

  /**
   * Returns about how long after that collection the heap will be full at this pace, or zero if it
   * ran out. It is empty unless the heap or a part of it grows, and its limit is known.
   */
  public Optional<Duration> timeUntilHeapIsFull() {
    OptionalDouble seconds = judgement.secondsUntilFull();
    return seconds.isPresent()
        ? Optional.of(Duration.ofMillis((long) (1000 * seconds.getAsDouble())))
        : Optional.empty();
  }

  /**
   * Returns about how fast the process's resident size grows beyond what the heap and the resource
   * kinds explain. It is empty if no such rise was seen, and off Linux. It has no part in {@link
   * #kind()}.
   */
  public OptionalDouble unexplainedBytesPerMinute() {
    Unexplained rise = judgement.unexplained();
    return rise == null ? OptionalDouble.empty() : OptionalDouble.of(rise.bytesPerMinute());
  }

  /** Returns the growth of the heap. */
  public Optional<Estimate> growth() {
    return estimate(known -> known.ofTotal(null));
  }

  /**
   * Returns the growth of one of this profile's sites.
   *
   * @throws NullPointerException if the site is null
   */
  public Optional<Estimate> growth(Site site) {
    Objects.requireNonNull(site, "site is null; pass one of the profile's sites");
    return estimate(known -> known.ofSite(site.data()));
  }

  /**
   * Returns the growth of the heap allocated in a region, regions nested in it included.
   *
   * @throws NullPointerException if the name is null
   * @throws IllegalArgumentException if it is empty
   */
  public Optional<Estimate> regionGrowth(String region) {
    String name = Checks.shortName(region, "region name");
    return estimate(known -> known.ofRegion(name));
  }

  /**
   * Returns the growth of one resource kind.
   *
   * @throws NullPointerException if the kind is null
   * @throws IllegalArgumentException if it is empty
   */
  public Optional<Estimate> resourceGrowth(String kind) {
    String name = Checks.shortName(kind, "resource kind");
    return estimate(known -> known.ofTotal(name));
  }

  /**
   * Returns the sites that grow, heap and virtual alike, fastest first, but those that only take
   * memory for Netty's buffers last. It can be empty in a growing profile, if the growth is spread
   * thinly over many sites.
   */
  public List<Site> growingSites() {
    return growth == null
        ? List.of()
        : growth.growing(Family.SITE).stream()
            .map(found -> found.sites().get(0))
            .map(site -> new Site(site, data.doubt(site)))
            .toList();
  }

  /**
   * Returns the lines whose sites grow together, fastest first. A site's line is the innermost
   * frame in {@linkplain SamplerOptions#withOwnPackages own code}. A line with one site is left to
   * {@link #growingSites()}.
   */
  public List<Frame> growingLines() {
    return growth == null
        ? List.of()
        : growth.growing(Family.LINE).stream()
            .map(Finding::line)
            .filter(Objects::nonNull)
            .distinct()
            .toList();
  }

  /** Returns the regions whose heap grows, fastest first. */
  public List<String> growingRegions() {
    return growth == null ? List.of() : growth.growingRegions();
  }

  /** Returns the resource kinds that grow, fastest first. */
  public List<String> growingResourceKinds() {
    return growth == null
        ? List.of()
        : growth.growing(Family.TOTAL).stream()
            .map(Finding::kind)
            .filter(Objects::nonNull)
            .toList();
  }

  private Optional<Estimate> estimate(Function<Growth, Finding> figure) {
    return Optional.ofNullable(growth).map(figure).map(found -> new Estimate(found.pace()));
  }

  /** Verdicts are equal if their profiles are. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Verdict verdict && data.equals(verdict.data);
  }

  @Override
  public int hashCode() {
    return reason.hashCode();
  }

  /** Returns one line that starts with the kind's name: the first line of the text report. */
  @Override
  public String toString() {
    return kind + ": " + reason;
  }
}
