package dev.statmem.jmh.targets;

import dev.statmem.Engine;
import dev.statmem.jmh.common.Figure;
import dev.statmem.jmh.common.MeasuredJvm;
import dev.statmem.jmh.common.Meters;
import dev.statmem.jmh.common.Results;
import java.io.IOException;

/** What the sampler adds to starting and joining a thread that does nothing. */
final class ThreadStart {
  private static final int THREADS_PER_TURN = 500;
  private static final int PAIRS = 100;

  /** What the latest thread had allocated when it began to run. Read after it has been joined. */
  private static long bytesBeforeRun;

  private ThreadStart() {}

  static void report(Engine engine) throws IOException {
    double[] base = new double[PAIRS];
    double[] added = new double[PAIRS];
    double bytes = 0;
    try (MeasuredJvm sampled = MeasuredJvm.start(MeasuredJvm.STEADY, ThreadStart.class, engine);
        MeasuredJvm control =
            MeasuredJvm.start(MeasuredJvm.STEADY, ThreadStart.class, EngineArgument.NONE)) {
      // The first turns warm up, and are overwritten.
      for (int pair = 0; pair < PAIRS + PAIRS / 5; pair++) {
        base[pair % PAIRS] = control.ask("")[0];
        double[] reply = sampled.ask("");
        added[pair % PAIRS] = reply[0] - base[pair % PAIRS];
        bytes += pair < PAIRS / 5 ? 0 : reply[1] / PAIRS;
      }
    }
    Results.table(
        "Starting and joining a thread",
        "microseconds with no sampler",
        engine + " adds",
        "bytes allocated before run()");
    Results.row(Figure.mean(base).format(), Figure.mean(added).format(), Results.number(bytes, 1));
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    EngineArgument.start(args[0]);
    Runnable work = () -> bytesBeforeRun = Meters.threadAllocatedBytes();
    work.run();
    while (System.in.read() == '\n') {
      double bytes = 0;
      long startNanos = System.nanoTime();
      for (int i = 0; i < THREADS_PER_TURN; i++) {
        Thread thread = new Thread(work);
        thread.start();
        thread.join();
        bytes += bytesBeforeRun;
      }
      MeasuredJvm.reply(
          (System.nanoTime() - startNanos) / 1e3 / THREADS_PER_TURN, bytes / THREADS_PER_TURN);
    }
  }
}
