package dev.statmem.jmh.compare;

import dev.statmem.jmh.common.Figure;
import dev.statmem.jmh.common.MeasuredJvm;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The parent's end of a {@link Worker}, with the slices that it has run. */
final class Contestant {
  /** Longer than a round of Statmem's aggregator, so that a slice pays for the work it left. */
  private static final long SETTLE_NANOS = 120_000_000;

  private final MeasuredJvm jvm;
  private final ProcessClock clock;
  private final List<Slice> onSlices = new ArrayList<>();
  private final List<Slice> offSlices = new ArrayList<>();

  private boolean on;

  Contestant(MeasuredJvm jvm) throws IOException {
    this.jvm = jvm;
    this.clock = new ProcessClock(jvm.process().pid());
  }

  /** Starts a warm-up, which runs beside the others' until {@link #awaitWarmUp}. */
  void startWarmUp(boolean profiled, double cpuSeconds) throws IOException, InterruptedException {
    switchTo(profiled);
    jvm.send("warm " + (long) (cpuSeconds * 1e9));
  }

  void awaitWarmUp() throws IOException {
    jvm.receive();
  }

  /** Runs to a collection, where every slice is to begin. */
  void align() throws IOException {
    jvm.ask("slice");
  }

  void runSlice(boolean profiled) throws IOException, InterruptedException {
    switchTo(profiled);
    ProcessClock.Reading start = clock.read();
    double[] reply = jvm.ask("slice");
    TimeUnit.NANOSECONDS.sleep(SETTLE_NANOS);
    ProcessClock.Reading end = clock.read();
    double cpuNanos = (double) (end.allNanos() - start.allNanos()) + reply[3];
    double backgroundNanos = (double) (end.backgroundNanos() - start.backgroundNanos());
    slices(on).add(new Slice(reply[0], reply[1], reply[2], cpuNanos, backgroundNanos));
  }

  List<Slice> slices(boolean profiled) {
    return profiled ? onSlices : offSlices;
  }

  /** Returns the share of time that the profiler adds, from short laps with it on and off. */
  Figure race(double seconds) throws IOException, InterruptedException {
    switchTo(false);
    double[] result = jvm.ask("race " + (long) (seconds * 1e9));
    return new Figure(result[0], result[1]);
  }

  /** Profiles one unbroken run, and compares the profile with the truth. */
  Contest.Accuracy judge(double seconds) throws IOException, InterruptedException {
    switchTo(false);
    double[] result = jvm.ask("judge " + (long) (seconds * 1e9));
    return new Contest.Accuracy(new Figure(result[0], result[1]), result[2] > 0, result[3]);
  }

  private void switchTo(boolean profiled) throws IOException {
    if (on != profiled) {
      on = profiled;
      jvm.ask("switch " + on);
    }
  }
}
