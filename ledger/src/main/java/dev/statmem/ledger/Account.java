package dev.statmem.ledger;

import dev.statmem.Usage;
import dev.statmem.internal.model.Amount;
import dev.statmem.internal.model.Tally;
import dev.statmem.internal.model.TallyBuilder;

/** The running sums of one site, or of the whole heap. It belongs to its ledger's thread. */
final class Account {
  final TallyBuilder allocated = new TallyBuilder();
  final TallyBuilder survived = new TallyBuilder();
  final TallyBuilder shortLived = new TallyBuilder();
  private double thinnedBytes;

  void thinnedTo(double bytes) {
    thinnedBytes = Math.max(thinnedBytes, bytes);
  }

  /** Adds all but the live part. */
  void add(Usage usage) {
    allocated.add(usage.allocated().added());
    addFates(usage);
  }

  /** Adds what a usage says of followed samples. */
  void addFates(Usage usage) {
    survived.add(usage.survived().added());
    shortLived.add(usage.shortLived().added());
    thinnedTo(usage.thinnedBytes());
  }

  Usage usage(Tally live) {
    return new Usage(
        Amount.of(allocated.build()),
        Amount.of(live),
        Amount.of(survived.build()),
        Amount.of(shortLived.build()),
        thinnedBytes);
  }
}
