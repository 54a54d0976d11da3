package dev.statmem.jmh.targets;

import dev.statmem.Engine;
import dev.statmem.jmh.common.ChildJvm;
import dev.statmem.jmh.common.Figure;
import dev.statmem.jmh.common.Markdown;
import dev.statmem.jmh.common.Meters;
import java.io.IOException;

/** What the sampler adds to starting and joining a thread that does nothing. */
final class ThreadStart {
  private static final int THREADS_PER_TURN = 2_000;
  private static final int PAIRS = 16;

  private ThreadStart() {}

  static void report(Engine engine) throws IOException {
    double[] base = new double[PAIRS];
    double[] added = new double[PAIRS];
    try (ChildJvm sampled = ChildJvm.start(ChildJvm.STEADY, ThreadStart.class, engine);
        ChildJvm control =
            ChildJvm.start(ChildJvm.STEADY, ThreadStart.class, EngineArgument.NONE)) {
      // The first half warms up, and is overwritten.
      for (int pair = 0; pair < 2 * PAIRS; pair++) {
        base[pair % PAIRS] = control.ask("")[0];
        added[pair % PAIRS] = sampled.ask("")[0] - base[pair % PAIRS];
      }
    }
    Markdown.table(
        "Process CPU to start and join a thread, microseconds", "no sampler", engine + " adds");
    Markdown.row(Figure.mean(base).format(), Figure.mean(added).format());
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    EngineArgument.start(args[0]);
    while (System.in.read() == '\n') {
      long startNanos = Meters.processCpuNanos();
      for (int i = 0; i < THREADS_PER_TURN; i++) {
        Thread thread = new Thread(() -> {});
        thread.start();
        thread.join();
      }
      ChildJvm.reply((Meters.processCpuNanos() - startNanos) / 1e3 / THREADS_PER_TURN);
    }
  }
}
