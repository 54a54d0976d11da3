package dev.statmem.jmh.targets;

import dev.statmem.Engine;
import dev.statmem.jmh.common.MeasuredJvm;
import dev.statmem.jmh.common.Meters;
import dev.statmem.jmh.common.Results;
import java.io.IOException;
import java.util.List;

/** Whether a loop whose objects the JIT removes still allocates nothing. */
final class RemovedObjects {
  private static final int WARM_UP_CALLS = 20_000;
  private static final int OBJECTS = 100_000_000;

  private record Point(long x, long y) {}

  private RemovedObjects() {}

  static void report(Engine engine) throws IOException {
    Results.table(
        "A loop of " + Results.number(OBJECTS, 0) + " objects that the JIT can remove",
        "engine",
        "bytes allocated",
        "CPU, ns an object");
    for (String name : List.of(EngineArgument.NONE, engine.name())) {
      // Compiling in the foreground makes the warm-up long enough on any machine.
      double[] result = MeasuredJvm.run(List.of("-Xbatch"), RemovedObjects.class, name);
      Results.row(name, Results.number(result[0], 0), Results.number(result[1] / OBJECTS, 2));
    }
  }

  public static void main(String[] args) {
    EngineArgument.start(args[0]);
    long checksum = 0;
    for (int call = 0; call < WARM_UP_CALLS; call++) {
      checksum += loop(100);
    }
    long startNanos = Meters.threadCpuNanos();
    long startBytes = Meters.threadAllocatedBytes();
    checksum += loop(OBJECTS);
    double bytes = (double) (Meters.threadAllocatedBytes() - startBytes);
    MeasuredJvm.reply(bytes, (double) (Meters.threadCpuNanos() - startNanos), (double) checksum);
  }

  private static long loop(int objects) {
    long sum = 0;
    for (int i = 0; i < objects; i++) {
      Point point = new Point(i, sum);
      sum += point.x ^ point.y;
    }
    return sum;
  }
}
