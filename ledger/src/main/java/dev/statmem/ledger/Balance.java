package dev.statmem.ledger;

import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TallyBuilder;

/** The sum of a changing set of samples: all that have come, less all that have gone. */
final class Balance {
  private static final long FEWEST_TO_REBASE = 1 << 20;

  TallyBuilder added = new TallyBuilder();
  TallyBuilder removed = new TallyBuilder();

  Tally now() {
    return added.build().minus(removed.build());
  }

  /** After months the two sums would be so large that their rounding drowned their difference. */
  boolean needsRebase(long members) {
    return removed.samples() > FEWEST_TO_REBASE + members;
  }

  /** Starts again from the sum of the present members. */
  void rebase(TallyBuilder members) {
    removed = new TallyBuilder();
    added = members;
  }
}
