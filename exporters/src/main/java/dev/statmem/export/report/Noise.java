package dev.statmem.export.report;

import dev.statmem.internal.model.Doubt;
import dev.statmem.internal.model.Tally;
import dev.statmem.ledger.Poisson;

/**
 * Tells changes from sampling noise, among many rows at once.
 *
 * <p>Each side is taken as a binomial count: so many objects of the row's mean size, each picked
 * with the chance that gives the side its variance. The statistic is the deviance D of the two
 * counts from the one true size that fits both best. By Chernoff's bound, noise alone reaches D
 * with a chance of about 2 exp(-D/2) at most. Unlike a normal test, that holds for a handful of
 * samples and for large objects that are nearly always picked. Bonferroni's rule then shares the
 * allowed chance of a false alarm among the rows, which holds although functions and their sites
 * overlap.
 */
final class Noise {
  private static final double FALSE_ALARM_CHANCE = 0.05;
  private static final double LEAST_CHANCE_OF_A_MISS = 1e-15;
  private static final int SEARCH_STEPS = 60;

  private final double threshold;

  Noise(int rows) {
    threshold = 2 * Math.log(2 * rows / FALSE_ALARM_CHANCE);
  }

  boolean isExceededBy(Change change) {
    Tally both = change.difference().removed().plus(change.difference().added());
    if (Math.abs(change.bytes()) < 0.5) {
      return false;
    }
    double sizeBytes = Math.max(1, both.bytes() / both.objects());
    Side before = Side.of(change.difference().removed(), sizeBytes, change.beforeDoubt());
    Side after = Side.of(change.difference().added(), sizeBytes, change.afterDoubt());
    boolean exact = before.exact && after.exact;
    Side higher = change.bytes() > 0 ? after : before;
    Side lower = change.bytes() > 0 ? before : after;
    // The engine's bias, and samples that the lower side lost, are given the benefit of the doubt.
    double bias = exact ? 0 : Math.max(before.doubt.biasAllowance(), after.doubt.biasAllowance());
    double low = lower.objects + bias * higher.objects + lower.doubt.lostBytes() / sizeBytes;
    return low < higher.objects && (exact || isApart(lower.with(low), higher));
  }

  /** Looks for a true count that explains both sides. The deviance is convex in it. */
  private boolean isApart(Side lower, Side higher) {
    double from = Math.max(lower.objects, higher.picked());
    double to = higher.objects;
    for (int step = 0; step < SEARCH_STEPS; step++) {
      double left = from + (to - from) / 3;
      double right = to - (to - from) / 3;
      double atLeft = lower.deviance(left) + higher.deviance(left);
      double atRight = lower.deviance(right) + higher.deviance(right);
      if (Math.min(atLeft, atRight) <= threshold) {
        return false;
      }
      if (atLeft < atRight) {
        to = right;
      } else {
        from = left;
      }
    }
    return true;
  }

  /**
   * One profile's estimate of a row.
   *
   * @param missChance the chance that an object is not picked
   */
  private record Side(double objects, double missChance, boolean exact, Doubt doubt) {
    /** Takes the larger of the measured variance and that expected of objects of this size. */
    static Side of(Tally tally, double sizeBytes, Doubt doubt) {
      boolean seen = tally.bytes() > 0;
      long intervalBytes = Math.round(seen ? tally.meanIntervalBytes() : doubt.resolutionBytes());
      double expected = 1 - Poisson.chance(Math.round(sizeBytes), intervalBytes);
      double variance = tally.bytesVariance();
      double measured = seen ? variance / (variance + sizeBytes * tally.bytes()) : 0;
      return new Side(
          tally.bytes() / sizeBytes,
          Math.max(LEAST_CHANCE_OF_A_MISS, Math.max(expected, measured)),
          intervalBytes == 0 && variance == 0,
          doubt);
    }

    Side with(double otherObjects) {
      return new Side(otherObjects, missChance, exact, doubt);
    }

    double picked() {
      return objects * (1 - missChance);
    }

    double deviance(double trueObjects) {
      return term(picked(), trueObjects * (1 - missChance))
          + term(Math.max(0, trueObjects - picked()), trueObjects * missChance);
    }

    private static double term(double count, double expected) {
      return 2 * ((count == 0 ? 0 : count * Math.log(count / expected)) - (count - expected));
    }
  }
}
