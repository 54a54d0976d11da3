package dev.statmem.jmh.targets;

import dev.statmem.Engine;
import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Statmem;
import dev.statmem.jmh.common.Figure;
import dev.statmem.jmh.common.MeasuredJvm;
import dev.statmem.jmh.common.Meters;
import dev.statmem.jmh.common.Results;
import dev.statmem.jmh.common.SmallObjects;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.DoubleSupplier;

/** What a region at interval 0 costs its own thread and the others. */
final class ExactRegion {
  private static final String REGION = "exact";
  private static final int REPEATS = 20;
  private static final int ENTRIES = 200;

  /** Long enough that a thread's gap all but surely ends, and it meets the current interval. */
  private static final int PAST_A_GAP_KIB = 4 << 10;

  private static final List<String> ROWS =
      List.of(
          "an allocation, no region open",
          "an allocation inside the region",
          "another thread's allocation meanwhile, in % of its time with no region open",
          "entering and leaving, after other work",
          "entering and leaving, back to back");

  private ExactRegion() {}

  static void report(Engine engine) throws IOException {
    Results.table("A region at interval 0, " + engine, "what", "the thread's CPU, ns");
    try (MeasuredJvm child = MeasuredJvm.start(MeasuredJvm.STEADY, ExactRegion.class, engine)) {
      for (String row : ROWS) {
        double[] nanos = child.receive();
        Results.row(row, Figure.mean(nanos).format());
      }
    }
  }

  public static void main(String[] args) {
    Statmem.start(EngineArgument.options(args[0])).setRegionIntervalBytes(REGION, 0);
    ExecutorService other = Executors.newSingleThreadExecutor();
    try {
      repeat(() -> nanosPerObject(64 << 10));
      repeat(() -> inRegion(() -> nanosPerObject(256)));
      // Handed on from outside, or the other thread would be in the region too.
      RegionContext outside = Statmem.capture();
      DoubleSupplier elsewhere = () -> nanosPerObjectOn(other, outside);
      repeat(() -> 100 * inRegion(elsewhere) / elsewhere.getAsDouble());
      repeat(ExactRegion::nanosPerEntryAfterWork);
      repeat(() -> nanosPerEntry(ENTRIES));
    } finally {
      other.shutdown();
    }
  }

  /** Sends readings, after as many that warm up. */
  private static void repeat(DoubleSupplier reading) {
    double[] readings = new double[REPEATS];
    for (int i = 0; i < 2 * REPEATS; i++) {
      readings[i % REPEATS] = reading.getAsDouble();
    }
    MeasuredJvm.reply(readings);
  }

  private static double inRegion(DoubleSupplier reading) {
    try (Region unused = Statmem.region(REGION)) {
      return reading.getAsDouble();
    }
  }

  private static double nanosPerObjectOn(ExecutorService thread, RegionContext regions) {
    try (Region unused = regions.enter()) {
      return CompletableFuture.supplyAsync(
              () -> {
                SmallObjects.allocate(PAST_A_GAP_KIB << 10);
                return nanosPerObject(64 << 10);
              },
              thread)
          .join();
    }
  }

  private static double nanosPerObject(int kib) {
    long startNanos = Meters.threadCpuNanos();
    SmallObjects.allocate((long) kib << 10);
    return (double) (Meters.threadCpuNanos() - startNanos) / kib / SmallObjects.OBJECTS_PER_KIB;
  }

  private static double nanosPerEntryAfterWork() {
    double nanos = 0;
    for (int entry = 0; entry < REPEATS; entry++) {
      SmallObjects.allocate(PAST_A_GAP_KIB << 10);
      nanos += nanosPerEntry(1);
    }
    return nanos / REPEATS;
  }

  private static double nanosPerEntry(int entries) {
    long startNanos = Meters.threadCpuNanos();
    for (int entry = 0; entry < entries; entry++) {
      Statmem.region(REGION).close();
    }
    return (double) (Meters.threadCpuNanos() - startNanos) / entries;
  }
}
