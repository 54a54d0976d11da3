package dev.statmem.sampler.engine.jvmti;

import java.util.ArrayList;
import java.util.List;

/**
 * Says how far the JVM's sampler may have departed from the Poisson model: as the share by which
 * intervals are widened, and in words. The figures are measured in docs/internals/estimates.md.
 */
final class Bias {
  private static final double MAX_LATE_SHARE = 0.02;

  /** Fewer may be the JVM's own work at a thread's or a class's start, and move no figure. */
  private static final long FEWEST_LATE_SAMPLES = 20;

  private static final long HARMLESS_THREAD_STARTS = 8;
  private static final double PLAIN_ALLOWANCE = 0.5;

  private Bias() {}

  /** Aiming has no bias unless events come late, and then at most their share has moved. */
  static double allowanceWhenAimed(long samples, long lateSamples) {
    boolean harmless = lateSamples < FEWEST_LATE_SAMPLES || lateSamples <= MAX_LATE_SHARE * samples;
    return harmless ? 0 : Math.min(1, (double) lateSamples / samples);
  }

  static List<String> notesWhenAimed(double allowance) {
    return allowance == 0
        ? List.of()
        : List.of(
            "The JVM reported "
                + Math.round(100 * allowance)
                + "% of the samples late, where under 2% is normal, so that share of the bytes may"
                + " stand at the wrong site. Intervals are widened by it. Check the coverage, or use"
                + " the bytecode engine.");
  }

  /**
   * @param countsExactly whether this JVM counts objects outside a TLAB correctly
   */
  static double allowanceWhenPlain(boolean countsExactly, long threadStarts) {
    return countsExactly && threadStarts <= HARMLESS_THREAD_STARTS ? 0 : PLAIN_ALLOWANCE;
  }

  static List<String> notesWhenPlain(String obstacle, boolean countsExactly, double allowance) {
    List<String> notes = new ArrayList<>();
    notes.add("The JVM's sampler runs plainly and is not aimed, because " + obstacle + ".");
    if (!countsExactly) {
      notes.add(
          "Before JDK 25 it is biased by objects that land outside a TLAB: where arrays of some KiB"
              + " or more are common, a site can read from a third to three times its true bytes.");
    }
    notes.add(
        "It is biased on short-lived threads, which all get the same gaps: their sites can read"
            + " from nothing to several times their true bytes.");
    notes.add(
        allowance == 0
            ? "Few threads have started, so intervals are not widened for that bias."
            : "Intervals are widened by "
                + Math.round(100 * allowance)
                + "% for that bias, which does not cover the worst cases.");
    return notes;
  }
}
