package dev.statmem.jmh.compare;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.statmem.jmh.common.Figure;
import java.util.List;
import org.junit.jupiter.api.Test;

class CostTest {
  @Test
  void pairsCancelDriftAndCostGoesByTheBytesWithoutTheProfiler() {
    // A step is 1 GB, or 3 with the profiler, which adds 50 ms. The machine slows down meanwhile.
    List<Slice> off =
        List.of(new Slice(1, 1e9, 100e6, 100e6, 0), new Slice(1, 1e9, 300e6, 300e6, 0));
    List<Slice> on =
        List.of(new Slice(2, 6e9, 300e6, 300e6, 0), new Slice(1, 3e9, 350e6, 350e6, 0));
    Cost cost = Cost.of(on, off, 0);
    assertEquals(200, cost.baseMillisPerGb(), 1e-9);
    assertEquals(50, cost.addedMillisPerGb().value(), 1e-9);
    assertEquals(0, cost.addedMillisPerGb().margin(), 1e-9);
    assertEquals(1 - 200 / 250.0, cost.throughputLost().value(), 1e-9);
  }

  @Test
  void lapsGiveTheWorkloadsPartAndSlicesTheBackgrounds() {
    Slice off = new Slice(1, 1e9, 100e6, 110e6, 10e6);
    Slice on = new Slice(1, 1e9, 900e6, 915e6, 15e6);
    Cost cost = Cost.of(List.of(on, on), List.of(off, off), 0, new Figure(0.2, 0.01));
    assertEquals(110, cost.baseMillisPerGb(), 1e-9);
    assertEquals(0.2 * 100 + 5, cost.addedMillisPerGb().value(), 1e-9);
    assertEquals(1, cost.addedMillisPerGb().margin(), 1e-9);
  }

  @Test
  void theCostOfTheBaselineIsAddedWithItsDoubt() {
    Cost running = new Cost(102, new Figure(8, 3), new Figure(0.5, 0));
    Cost paused = new Cost(100, new Figure(2, 4), new Figure(0.25, 0));
    assertEquals(new Cost(100, new Figure(10, 5), new Figure(0.75, 0)), running.onTopOf(paused));
  }
}
