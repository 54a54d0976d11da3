package dev.statmem;

import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Internal;
import dev.statmem.internal.model.Lifetimes;
import dev.statmem.internal.model.LiveSample;
import dev.statmem.internal.model.SiteKey;
import dev.statmem.internal.model.Spread;
import dev.statmem.internal.model.Tally;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One row of a profile: a stack, a type, the open regions and, for a virtual size, its kind.
 *
 * <p>Two rows have no stack. Type {@code (other sites)} holds what did not fit the site table, and
 * {@code (lost samples)} what did not fit the queue. Nor have those that are {@link
 * #allocatedBeforeSampling}.
 *
 * @param usage this site's figures
 * @param holders what holds the live samples, largest first, once there has been a search
 * @param id the same in all profiles of one run. A site that was evicted comes back with a new one.
 * @param liveSamples by rising id; empty in a difference or a sum
 * @param peak what it had live at the profile's peak
 * @param lifetimes what {@link #lifetime} is made from
 */
public record Site(
    long id,
    SiteKey key,
    Usage usage,
    List<LiveSample> liveSamples,
    List<Holder> holders,
    Tally peak,
    Lifetimes lifetimes) {
  @Internal
  public Site(
      long id, SiteKey key, Usage usage, List<LiveSample> liveSamples, List<Holder> holders) {
    this(id, key, usage, liveSamples, holders, Tally.ZERO, Lifetimes.NONE);
  }

  /** Returns the stack, innermost frame first. */
  public List<Frame> stack() {
    return key.stack();
  }

  /** Returns whether the stack's outer frames were cut at the JVM's depth limit. */
  public boolean stackTruncated() {
    return key.truncated();
  }

  /**
   * Returns the allocated type, such as {@code com.shop.Cart$Item} or {@code byte[]}. For a virtual
   * size it is the owner's type, or the kind where there is no owner.
   */
  public String type() {
    return key.type();
  }

  /** Returns the regions that were open, outermost first. */
  public List<String> regions() {
    return key.regions();
  }

  /** Returns the kind of a virtual size, or null for the heap. */
  public @Nullable String resourceKind() {
    return key.resourceKind();
  }

  /**
   * Returns whether this is an {@code (other sites)} row. It holds the sites that a full table has
   * forgotten or had no room for, so it stands for no one place in the code.
   */
  public boolean isOverflow() {
    return key.isOverflow();
  }

  /**
   * Returns whether a holder search found these objects in the heap, and no sample stands for them.
   * Such a row has a type, live figures and holders. It never counts as allocated or as growth.
   */
  public boolean allocatedBeforeSampling() {
    return key.beforeSampling();
  }

  /**
   * Returns the likeliest age by which this share of the site's bytes is dead: 0.5 for the median.
   * It has one digit, and {@link #lifetimeBounds} says how far off it can be.
   *
   * <p>It is empty if less than that share has been seen to die, and where lifetimes are not kept:
   * for resources, in a difference, and in a file from before 0.3.0.
   *
   * @throws IllegalArgumentException unless the quantile is from 0 to 1
   */
  public Optional<Duration> lifetime(double quantile) {
    OptionalLong millis = lifetimes.likelyMillis(checked(quantile));
    return millis.isEmpty() ? Optional.empty() : Optional.of(Duration.ofMillis(millis.getAsLong()));
  }

  /**
   * Returns what the collections show of that age for sure. Each bound is a power of two of
   * milliseconds, or zero.
   *
   * @throws IllegalArgumentException unless the quantile is from 0 to 1
   */
  public LifetimeBounds lifetimeBounds(double quantile) {
    int least = lifetimes.leastStep(lifetimes.millis(), checked(quantile));
    int most = lifetimes.mostStep(lifetimes.millis(), quantile);
    return new LifetimeBounds(
        Duration.ofMillis(Spread.ageOf(least)),
        most == Spread.OPEN
            ? Optional.empty()
            : Optional.of(Duration.ofMillis(Spread.ageOf(most + 1))));
  }

  private static double checked(double quantile) {
    if (!(quantile >= 0 && quantile <= 1)) {
      throw new IllegalArgumentException(
          "quantile is " + quantile + "; pass 0 to 1, such as 0.5 for the median.");
    }
    return quantile;
  }

  @Internal
  public Site withHolders(List<Holder> other) {
    return new Site(id, key, usage, liveSamples, other, peak, lifetimes);
  }

  /** Returns it with other live figures, and so with no holders. */
  @Internal
  public Site withLive(Tally live, List<LiveSample> samples) {
    return new Site(id, key, usage.withLive(Amount.of(live)), samples, List.of(), peak, lifetimes);
  }

  /** Returns it with the margins of the profile that it is in. */
  Site with(Doubt doubt) {
    if (holders.isEmpty() && usage.doubt().equals(doubt)) {
      return this; // A profile is copied for each note, perhaps in a heap that is nearly full.
    }
    List<Holder> held = new ArrayList<>();
    for (Holder holder : holders) {
      held.add(
          new Holder(holder.path(), holder.softlyHeld(), holder.live(), holder.clearing(), doubt));
    }
    return new Site(id, key, usage.with(doubt), liveSamples, List.copyOf(held), peak, lifetimes);
  }

  /** Sites are equal if they are at the same place and have the same figures, in any run. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Site site
        && key.equals(site.key())
        && usage().equals(site.usage())
        && holders.equals(site.holders())
        && peak.equals(site.peak())
        && lifetimes.equals(site.lifetimes());
  }

  @Override
  public int hashCode() {
    return key.hashCode();
  }

  @Override
  public String toString() {
    String place = stack().isEmpty() ? "" : " at " + stack().get(0);
    return type() + place + (regions().isEmpty() ? "" : " in " + regions()) + ": " + usage();
  }
}
