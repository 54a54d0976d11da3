package dev.statmem.jmh.soak;

import dev.statmem.jmh.common.Figure;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * What the readings of a run show. Growth is the median of their last third less that of the middle
 * one. The first third is left for the JIT, and for tables to reach their caps.
 */
record SoakResult(double heapGrowthBytes, double nativeGrowthBytes, List<String> faults) {
  private static final double MAX_HEAP_GROWTH_BYTES = 2e6;
  private static final double MAX_NATIVE_GROWTH_BYTES = 10e6;

  /** Takes three readings or more. */
  static SoakResult of(List<Reading> readings) {
    double heapGrowthBytes = growth(readings, Reading::heapBytes);
    double nativeGrowthBytes = growth(readings, Reading::nativeBytes);
    List<String> faults = new ArrayList<>();
    if (heapGrowthBytes > MAX_HEAP_GROWTH_BYTES) {
      faults.add("the heap grows");
    }
    if (nativeGrowthBytes > MAX_NATIVE_GROWTH_BYTES) {
      faults.add("native memory grows");
    }
    if (readings.stream().anyMatch(at -> at.followed() != at.live() + at.dead() + at.abandoned())) {
      faults.add("followed is not live + dead + abandoned");
    }
    if (growth(readings, Reading::dead) <= 0) {
      faults.add("sampling has stopped");
    }
    return new SoakResult(heapGrowthBytes, nativeGrowthBytes, faults);
  }

  private static double growth(List<Reading> readings, ToDoubleFunction<Reading> measure) {
    int end = readings.size();
    int third = end / 3;
    return median(readings.subList(end - third, end), measure)
        - median(readings.subList(end - 2 * third, end - third), measure);
  }

  private static double median(List<Reading> readings, ToDoubleFunction<Reading> measure) {
    return Figure.median(readings.stream().mapToDouble(measure).toArray());
  }
}
