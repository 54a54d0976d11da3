package dev.statmem.internal.model;

/**
 * Sums over a set of samples. Every field adds, so tallies can be summed and subtracted.
 *
 * @param intervalMoment the sum of estimated bytes times the interval that each was picked at
 */
public record Tally(
    long samples,
    double bytes,
    double objects,
    double bytesVariance,
    double objectsVariance,
    double intervalMoment) {
  public static final Tally ZERO = new Tally(0, 0, 0, 0, 0, 0);

  public Tally plus(Tally other) {
    if (other.samples == 0 || samples == 0) {
      return other.samples == 0 ? this : other;
    }
    TallyBuilder sum = new TallyBuilder();
    sum.add(this);
    sum.add(other);
    return sum.build();
  }

  /** Returns what was added since an earlier state of the same tally. */
  public Tally minus(Tally earlier) {
    if (samples <= earlier.samples) {
      return ZERO;
    }
    return new Tally(
        samples - earlier.samples,
        Math.max(0, bytes - earlier.bytes),
        Math.max(0, objects - earlier.objects),
        Math.max(0, bytesVariance - earlier.bytesVariance),
        Math.max(0, objectsVariance - earlier.objectsVariance),
        Math.max(0, intervalMoment - earlier.intervalMoment));
  }

  /** Returns the tally as if each sample stood for this share of its objects. */
  public Tally times(double share) {
    double square = share * share;
    return new Tally(
        samples,
        share * bytes,
        share * objects,
        square * bytesVariance,
        square * objectsVariance,
        share * intervalMoment);
  }

  /** Returns the interval that these bytes were sampled at, on average. */
  public double meanIntervalBytes() {
    return bytes > 0 ? intervalMoment / bytes : 0;
  }
}
