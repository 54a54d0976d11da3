package dev.statmem.internal.model;

/**
 * A figure as two independent tallies, so that a difference gets an honest interval.
 *
 * @param removed is zero except in the result of a {@code since}
 */
public record Amount(Tally added, Tally removed) {
  public static final Amount ZERO = new Amount(Tally.ZERO, Tally.ZERO);

  public static Amount of(Tally added) {
    return added.samples() == 0 ? ZERO : new Amount(added, Tally.ZERO);
  }

  public double bytes() {
    return added.bytes() - removed.bytes();
  }

  public double objects() {
    return added.objects() - removed.objects();
  }

  public long samples() {
    return added.samples() + removed.samples();
  }

  public Amount plus(Amount other) {
    return other.samples() == 0
        ? this
        : new Amount(added.plus(other.added), removed.plus(other.removed));
  }

  public Amount negated() {
    return new Amount(/* added= */ removed, /* removed= */ added);
  }
}
