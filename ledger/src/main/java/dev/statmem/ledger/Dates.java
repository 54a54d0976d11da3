package dev.statmem.ledger;

/**
 * What is known of when a ledger's next events happened. No sample carries a time, and nothing sees
 * a death but a collection, so each is only a bound.
 *
 * @param bornAfter for the next births, as is {@code bornBy}
 * @param diedBy for the next deaths
 * @param young when all survivors were live that are not known to be old
 * @param whole when all survivors were live
 */
public record Dates(Stamp bornAfter, Stamp bornBy, Stamp diedBy, Stamp young, Stamp whole) {
  /** A moment of the run, with the number of collections up to it. */
  public record Stamp(long nanos, long collections) {
    public static final Stamp START = new Stamp(0, 0);

    public Stamp later(Stamp other) {
      return other.nanos > nanos ? other : this;
    }
  }
}
