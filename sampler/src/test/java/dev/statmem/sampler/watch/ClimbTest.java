package dev.statmem.sampler.watch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;

class ClimbTest {
  private static final long TICK_NANOS = 100_000_000;
  private static final double MIB = 1 << 20;

  private final Climb climb = new Climb();
  private double peakBytes;
  private int rounds;

  /** Takes MiB by the tick: what is live, and the garbage that passes for live until a round. */
  private void run(int ticks, IntToDoubleFunction live, double garbagePerTick) {
    double garbage = 0;
    for (int tick = 1; tick <= ticks; tick++) {
      garbage += garbagePerTick;
      double liveBytes = MIB * live.applyAsDouble(tick);
      if (climb.isDue(tick * TICK_NANOS, liveBytes + MIB * garbage, peakBytes)) {
        rounds++;
        garbage = 0;
        climb.looked(tick * TICK_NANOS, TICK_NANOS / 4);
        climb.found(peakBytes, Math.max(peakBytes, liveBytes));
        peakBytes = Math.max(peakBytes, liveBytes);
      }
    }
  }

  @Test
  void aHighOfOneSecondIsSeen() {
    run(100, tick -> tick <= 30 ? 12 * Math.min(tick, 20) : 5, 0);
    assertEquals(240 * MIB, peakBytes);
    assertTrue(rounds <= 7, rounds + " rounds");
  }

  @Test
  void garbageThatKeepsComingGetsEverFewerRounds() {
    run(36_000, tick -> 100, 5);
    assertTrue(rounds <= 18, rounds + " rounds in an hour");
  }

  @Test
  void aSmallHeapGetsNone() {
    run(100, tick -> tick / 4.0, 0);
    assertEquals(0, rounds);
  }
}
