package dev.statmem.ledger;

import dev.statmem.ledger.Dates.Stamp;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one followed object's age.
 *
 * @param lastYoung when a young collection last showed it to be live, once it is old; else null
 * @param promoted whether it counts as having reached the old generation
 */
public record Age(Stamp bornAfter, Stamp bornBy, @Nullable Stamp lastYoung, boolean promoted) {
  /** Returns when it was last seen to be live, given that it has survived a collection. */
  Stamp lastSeen(Dates now) {
    return (lastYoung != null ? lastYoung : now.young()).later(now.whole());
  }

  Age old(Dates now, boolean counts) {
    return new Age(
        bornAfter, bornBy, lastYoung != null ? lastYoung : now.young(), promoted || counts);
  }
}
