package dev.statmem.export.report;

import dev.statmem.Estimate;
import dev.statmem.Usage;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.SiteKey;
import org.jspecify.annotations.Nullable;

/**
 * One row of a comparison: a site, a function or the total.
 *
 * @param site the site, without line numbers if they moved; null for a function or the total
 * @param difference the samples that only the later side has, and those that only the earlier has
 * @param beforeDoubt what the earlier side may have missed, as {@code afterDoubt} is for the later
 */
public record Change(
    String name,
    @Nullable SiteKey site,
    double beforeBytes,
    double afterBytes,
    Amount difference,
    Doubt beforeDoubt,
    Doubt afterDoubt) {

  Change plus(Change other) {
    return new Change(
        name,
        site,
        beforeBytes + other.beforeBytes,
        afterBytes + other.afterBytes,
        difference.plus(other.difference),
        coarser(beforeDoubt, other.beforeDoubt),
        coarser(afterDoubt, other.afterDoubt));
  }

  Change named(String otherName, @Nullable SiteKey otherSite) {
    return new Change(
        otherName, otherSite, beforeBytes, afterBytes, difference, beforeDoubt, afterDoubt);
  }

  double bytes() {
    return difference.bytes();
  }

  /** Returns the change as a share of the earlier bytes. It is infinite for what is new. */
  public double share() {
    return bytes() == 0 ? 0 : bytes() / Math.abs(beforeBytes);
  }

  /** Returns the change with its own 95% interval, which is not corrected for the other rows. */
  Estimate estimate() {
    Usage usage = new Usage(difference, Amount.ZERO, Amount.ZERO, Amount.ZERO, 0);
    return usage.with(coarser(beforeDoubt, afterDoubt)).allocatedBytes();
  }

  private static Doubt coarser(Doubt one, Doubt other) {
    return one.withResolution(Math.max(one.resolutionBytes(), other.resolutionBytes()));
  }
}
