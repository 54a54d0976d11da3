package dev.statmem.jmh.targets;

import dev.statmem.Engine;
import dev.statmem.jmh.common.Figure;
import dev.statmem.jmh.common.MeasuredJvm;
import dev.statmem.jmh.common.Results;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** How long {@code start()} takes as the first thing that a JVM does. */
final class ColdStart {
  private static final int JVMS = 11;

  private ColdStart() {}

  static void report(Engine engine) throws IOException {
    double[] millis = new double[JVMS];
    for (int jvm = 0; jvm < JVMS; jvm++) {
      millis[jvm] = MeasuredJvm.run(List.of(), ColdStart.class, engine)[0];
    }
    Arrays.sort(millis);
    Results.table(
        "Cold start() in " + JVMS + " JVMs, ms", "engine", "median", "fastest", "slowest");
    Results.row(
        engine.name(),
        Results.number(Figure.median(millis), 0),
        Results.number(millis[0], 0),
        Results.number(millis[JVMS - 1], 0));
  }

  public static void main(String[] args) {
    long startNanos = System.nanoTime();
    EngineArgument.start(args[0]);
    double millis = (System.nanoTime() - startNanos) / 1e6;
    MeasuredJvm.reply(millis);
  }
}
