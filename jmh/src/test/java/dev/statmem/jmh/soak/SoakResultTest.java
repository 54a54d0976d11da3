package dev.statmem.jmh.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SoakResultTest {
  @Test
  void warmUpAndOneSpikeAreNotGrowth() {
    assertEquals(
        List.of(), faults(at -> balanced(at, Math.min(at, 4) * 10e6, at == 10 ? 500e6 : 50e6)));
  }

  @Test
  void steadyGrowthFails() {
    assertEquals(List.of("the heap grows"), faults(at -> balanced(at, at * 1e6, 50e6)));
    assertEquals(List.of("native memory grows"), faults(at -> balanced(at, 10e6, at * 3e6)));
  }

  @Test
  void oneUnbalancedReadingFails() {
    assertEquals(
        List.of("followed is not live + dead + abandoned"),
        faults(at -> at == 1 ? new Reading(0, 0, 9, 5, 1, 2, 0) : balanced(at, 0, 0)));
  }

  @Test
  void aSamplerThatStoppedFails() {
    assertEquals(List.of("sampling has stopped"), faults(at -> balanced(Math.min(at, 3), 0, 0)));
  }

  private static Reading balanced(int dead, double heapBytes, double nativeBytes) {
    return new Reading(heapBytes, nativeBytes, dead + 7, 5, dead, 2, 0);
  }

  private static List<String> faults(IntFunction<Reading> readings) {
    return SoakResult.of(IntStream.range(0, 12).mapToObj(readings).toList()).faults();
  }
}
