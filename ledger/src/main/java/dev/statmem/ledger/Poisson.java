package dev.statmem.ledger;

/** The probability model: points fall on the stream of bytes at random, a mean interval apart. */
public final class Poisson {
  private Poisson() {}

  /** Returns the chance that at least one point falls on an object. Interval 0 picks everything. */
  public static double chance(long sizeBytes, long meanIntervalBytes) {
    // expm1 stays accurate when the object is tiny next to the interval.
    return meanIntervalBytes == 0 ? 1 : -Math.expm1(-(double) sizeBytes / meanIntervalBytes);
  }
}
