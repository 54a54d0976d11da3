package dev.statmem.sampler.watch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.sampler.watch.Schedule.Found;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScheduleTest {
  private static final long SECOND = 1_000_000_000;
  private static final long MIB = 1 << 20;
  private static final int PROCESSORS = 2;

  private final Schedule schedule = new Schedule(PROCESSORS);
  private long nowNanos;
  private double liveBytes;

  /** Runs for some time, and returns how many looks that took. */
  private int run(
      long seconds, long costNanos, double leakedBytesPerSecond, double garbageBytesPerSecond) {
    int looks = 0;
    double garbageBytes = 0;
    for (long second = 0; second < seconds; second++) {
      nowNanos += SECOND;
      liveBytes += leakedBytesPerSecond;
      garbageBytes += garbageBytesPerSecond;
      if (schedule.dueNanos(nowNanos, liveBytes + garbageBytes, 1e12, Found.NO_LEAK) > 0) {
        schedule.looked(nowNanos, costNanos, liveBytes + garbageBytes, liveBytes);
        garbageBytes = 0;
        looks++;
      }
    }
    return looks;
  }

  @ParameterizedTest(name = "a round costs {0} s")
  @ValueSource(doubles = {0.1, 3, 40})
  void aHeapThatAlwaysRisesGetsTheAllowanceAndThenUnderOnePercent(double costSeconds) {
    long day = 86_400;
    int looks = run(day, (long) (costSeconds * SECOND), 10 * MIB, 0);
    assertTrue(looks * costSeconds <= 10 + 0.01 * PROCESSORS * day, looks + " looks");
    assertTrue(looks * costSeconds >= 0.005 * PROCESSORS * day, looks + " looks");
  }

  @Test
  void aLevelHeapIsLookedAtRarelyUntilItRises() {
    run(86_400, SECOND / 10, 0, 0);
    assertEquals(6, run(3_600, SECOND / 10, 0, 0));
    assertEquals(10, run(20, SECOND / 10, 5 * MIB, 0));
  }

  @Test
  void promotedGarbageSoonStopsBringingLooksForward() {
    run(86_400, SECOND / 10, 0, 5 * MIB);
    assertTrue(run(3_600, SECOND / 10, 0, 5 * MIB) <= 7);
  }
}
