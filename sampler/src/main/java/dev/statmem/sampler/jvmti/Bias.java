package dev.statmem.sampler.jvmti;

import java.util.ArrayList;
import java.util.List;

/**
 * Says how far the JVM's sampler may have departed from the Poisson model. The figures are measured
 * in docs/estimates.md.
 *
 * @param allowance the share by which intervals are widened
 */
record Bias(double allowance, List<String> notes) {
  private static final Bias NONE = new Bias(0, List.of());

  private static final double MAX_LATE_SHARE = 0.02;

  /** Fewer may be the JVM's own work at a thread's or a class's start, and move no figure. */
  private static final long FEWEST_LATE_SAMPLES = 20;

  private static final long HARMLESS_THREAD_STARTS = 8;
  private static final double PLAIN_ALLOWANCE = 0.5;

  /** Aiming has no bias unless events come late, and then at most their share has moved. */
  static Bias ofAimed(long samples, long lateSamples) {
    if (lateSamples < FEWEST_LATE_SAMPLES || lateSamples <= MAX_LATE_SHARE * samples) {
      return NONE;
    }
    double share = (double) lateSamples / samples;
    return new Bias(
        share,
        List.of(
            "The JVM reported "
                + Math.round(100 * share)
                + "% of the samples late, where under 2% is normal, so that share of the bytes may"
                + " stand at the wrong site. Intervals are widened by it. Check the coverage, or use"
                + " the bytecode engine."));
  }

  /**
   * @param obstacle why the JVM's sampler is not aimed
   * @param countsExactly whether this JVM counts objects outside a TLAB correctly
   */
  static Bias ofPlain(String obstacle, boolean countsExactly, long threadStarts) {
    List<String> notes = new ArrayList<>();
    notes.add("The JVM's sampler runs plainly and is not aimed, because " + obstacle + ".");
    if (!countsExactly) {
      notes.add(
          "Before JDK 25 it is biased by objects that land outside a TLAB: where arrays of some KiB"
              + " or more are common, a site can read from a third to three times its true bytes.");
    }
    boolean reseeded = threadStarts > HARMLESS_THREAD_STARTS;
    notes.add(
        "It is biased on threads that end within a few intervals, which all get the same gaps: their"
            + " sites can read from nothing to several times their true bytes. "
            + (reseeded ? threadStarts + " threads have started." : "Few threads have started."));
    if (countsExactly && !reseeded) {
      return new Bias(0, notes);
    }
    notes.add(
        "Intervals are widened by "
            + Math.round(100 * PLAIN_ALLOWANCE)
            + "% for that bias, which does not cover the worst cases. Counts at interval 0 are exact.");
    return new Bias(PLAIN_ALLOWANCE, notes);
  }
}
