package dev.statmem.jmh.common;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FigureTest {
  @Test
  void meanHasStudentsInterval() {
    Figure mean = Figure.mean(1, 2, 3, 4, 5);
    assertEquals(3, mean.value());
    assertEquals(2.7764 * Math.sqrt(2.5 / 5), mean.margin(), 1e-4);
  }

  @Test
  void oneReadingHasNoBound() {
    assertEquals(new Figure(7, Double.POSITIVE_INFINITY), Figure.mean(7));
  }

  @Test
  void trimmingIgnoresHowFarOutAnOutlierIs() {
    assertEquals(Figure.trimmedMean(0.2, 1, 2, 3, 4, 5), Figure.trimmedMean(0.2, 900, 2, 3, 4, 1));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.1})
  void intervalsCoverTheTruthNineteenTimesInTwenty(double trimmedShare) {
    int trials = 2_000;
    Random random = new Random(17);
    int covered = 0;
    for (int trial = 0; trial < trials; trial++) {
      double[] readings = random.doubles(30).map(unused -> random.nextGaussian()).toArray();
      Figure mean = Figure.trimmedMean(trimmedShare, readings);
      covered += Math.abs(mean.value()) <= mean.margin() ? 1 : 0;
    }
    // Five sigma of a binomial rejects fewer than one seed in a million.
    assertEquals(0.95 * trials, covered, 5 * Math.sqrt(trials * 0.95 * 0.05));
  }

  @Test
  void ratioReflectsTheDoubtOnEitherSide() {
    assertEquals("0.50 (0.40 to 0.60)", new Figure(10, 2).formatRatioTo(new Figure(20, 0)));
    assertEquals("0.50 (0.33 to 1.00)", new Figure(10, 0).formatRatioTo(new Figure(20, 10)));
    assertEquals("too noisy", new Figure(10, 0).formatRatioTo(new Figure(20, 20)));
  }
}
