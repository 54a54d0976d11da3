package dev.statmem.internal.model.growth;

/** The tails of the normal and Student distributions, to the few percent that a test needs. */
final class Tails {
  private static final double Z_95 = 1.959964;

  private Tails() {}

  /** Returns the chance that Student's t exceeds {@code t}. The freedom may be infinite. */
  static double above(double t, double freedom) {
    if (!(t > 0)) {
      return 1;
    }
    double z =
        Double.isInfinite(freedom)
            ? t
            : wallace(freedom) * Math.sqrt(freedom * Math.log1p(t * t / freedom));
    // Borjesson and Sundberg's approximation, whose error stays relative far into the tail.
    double density = Math.exp(-z * z / 2) / Math.sqrt(2 * Math.PI);
    return density / (0.661 * z + 0.339 * Math.sqrt(z * z + 5.51));
  }

  /** Returns how many standard errors a 95% interval reaches to each side. */
  static double reach95(double freedom) {
    double z = Z_95 / wallace(freedom);
    return Math.sqrt(freedom * Math.expm1(z * z / freedom));
  }

  /** The factor in Wallace's transformation of t to a normal deviate. */
  private static double wallace(double freedom) {
    return (8 * freedom + 1) / (8 * freedom + 3);
  }
}
