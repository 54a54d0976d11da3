package dev.statmem.internal.model;

import dev.statmem.Estimate;
import java.util.List;

/**
 * The place to fix a holder, and what becomes of the objects behind it when that is cleared.
 *
 * @param link as a path shows it
 * @param shared what stays, since something else holds it too
 * @param sharers the paths that hold most of that, largest first
 * @param loaders the class loaders that it frees
 * @param intervalBytes at which both tallies were sampled
 */
public record Cut(
    String link,
    Tally freed,
    Tally shared,
    List<String> sharers,
    int loaders,
    double intervalBytes) {
  /** Less than this share is the odd string or class that everything uses. */
  private static final double NOTABLE_SHARE = 0.05;

  public Estimate freedBytes() {
    return Intervals.bytes(Amount.of(freed), intervalBytes, Doubt.NONE);
  }

  public Estimate sharedBytes() {
    return Intervals.bytes(Amount.of(shared), intervalBytes, Doubt.NONE);
  }

  public boolean sharesMuch() {
    return shared.bytes() > NOTABLE_SHARE * (freed.bytes() + shared.bytes());
  }
}
