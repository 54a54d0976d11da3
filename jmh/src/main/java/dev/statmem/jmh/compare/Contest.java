package dev.statmem.jmh.compare;

import dev.statmem.jmh.common.Figure;
import dev.statmem.jmh.common.MeasuredJvm;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Measures profilers on one workload.
 *
 * <p>The effects are smaller than the difference between two JVMs that run the same code, or
 * between two seconds on a shared machine. So each JVM is its own baseline: it runs short slices
 * with its profiler off, on, on, off, and so on, and neighbouring slices are compared. The JVMs
 * take turns, so all meet the same conditions. Slices give the CPU time of the GC and other
 * background threads. The workload's own comes from still shorter laps, except under the bytecode
 * engine, which can't be switched that fast.
 */
public final class Contest {
  private static final double RACING_SHARE = 0.5;
  private static final double JUDGING_SHARE = 0.1;

  /** The error of the worst site, or else of the total. */
  public record Accuracy(Figure error, boolean perSite, double samplesPerGb) {}

  /** One profiler's result, from that many pairs of slices. */
  public record Result(Cost cost, int pairs, Optional<Accuracy> accuracy) {}

  private final ContestSettings settings;
  private final String workload;
  private final List<MeasuredJvm> jvms = new ArrayList<>();
  private final Map<Profiler, Contestant> contestants = new EnumMap<>(Profiler.class);
  private final Map<Profiler, Figure> slowdowns = new EnumMap<>(Profiler.class);

  private Contest(ContestSettings settings, String workload) {
    this.settings = settings;
    this.workload = workload;
  }

  /** Runs the profilers, and NONE too if BYTECODE needs it as a baseline. */
  public static Map<Profiler, Result> run(
      ContestSettings settings, String workload, Set<Profiler> profilers)
      throws IOException, InterruptedException {
    Contest comparison = new Contest(settings, workload);
    try {
      for (Profiler profiler : profilers) {
        comparison.enter(profiler);
      }
      if (profilers.contains(Profiler.BYTECODE) && !profilers.contains(Profiler.NONE)) {
        comparison.enter(Profiler.NONE);
      }
      comparison.warmUp();
      comparison.alternate();
      comparison.race();
      return comparison.results();
    } finally {
      for (MeasuredJvm jvm : comparison.jvms) {
        jvm.close();
      }
    }
  }

  private void enter(Profiler profiler) throws IOException {
    List<String> flags = new ArrayList<>(MeasuredJvm.STEADY);
    flags.add("-Dstatmem.walk=" + (profiler != Profiler.JVM_WALK));
    flags.addAll(settings.jvmFlags);
    MeasuredJvm jvm =
        MeasuredJvm.start(
            flags,
            Worker.class,
            profiler.name(),
            settings.intervalBytes,
            settings.jfrThrottle,
            workload);
    jvms.add(jvm);
    contestants.put(profiler, new Contestant(jvm));
  }

  private void warmUp() throws IOException, InterruptedException {
    double cpuSeconds = settings.warmUpFactor * Workload.warmUpSeconds(workload);
    for (boolean on : List.of(true, false, true)) {
      for (Contestant contestant : contestants.values()) {
        contestant.startWarmUp(on, cpuSeconds / 3);
      }
      for (Contestant contestant : contestants.values()) {
        contestant.awaitWarmUp();
      }
    }
    for (Contestant contestant : contestants.values()) {
      contestant.align();
    }
  }

  private void alternate() throws IOException, InterruptedException {
    double seconds = settings.seconds * (1 - RACING_SHARE - JUDGING_SHARE);
    long endNanos = System.nanoTime() + (long) (seconds * 1e9);
    do {
      for (boolean on : List.of(true, false, false, true)) {
        for (Map.Entry<Profiler, Contestant> entry : contestants.entrySet()) {
          if (on || entry.getKey() != Profiler.BYTECODE) {
            entry.getValue().runSlice(on);
          }
        }
      }
    } while (System.nanoTime() < endNanos);
  }

  private void race() throws IOException, InterruptedException {
    List<Profiler> racers = new ArrayList<>(contestants.keySet());
    racers.remove(Profiler.BYTECODE);
    for (Profiler profiler : racers) {
      double seconds = settings.seconds * RACING_SHARE / racers.size();
      slowdowns.put(profiler, contestant(profiler).race(seconds));
    }
  }

  private Map<Profiler, Result> results() throws IOException, InterruptedException {
    long judged = contestants.keySet().stream().filter(Profiler::isJudged).count();
    Map<Profiler, Result> results = new EnumMap<>(Profiler.class);
    for (Profiler profiler : contestants.keySet()) {
      Contestant contestant = contestant(profiler);
      Optional<Accuracy> accuracy =
          profiler.isJudged()
              ? Optional.of(contestant.judge(settings.seconds * JUDGING_SHARE / (double) judged))
              : Optional.empty();
      results.put(profiler, new Result(cost(profiler), contestant.slices(true).size(), accuracy));
    }
    return results;
  }

  private Cost cost(Profiler profiler) {
    List<Slice> baseline =
        profiler == Profiler.BYTECODE
            ? contestant(Profiler.NONE).slices(true)
            : contestant(profiler).slices(false);
    List<Slice> profiled = contestant(profiler).slices(true);
    Figure slowdown = slowdowns.get(profiler);
    Cost cost =
        slowdown == null
            ? Cost.of(profiled, baseline, settings.trimmedShare)
            : Cost.of(profiled, baseline, settings.trimmedShare, slowdown);
    return profiler.isSetAgainstPaused() && contestants.containsKey(Profiler.PAUSED)
        ? cost.onTopOf(cost(Profiler.PAUSED))
        : cost;
  }

  private Contestant contestant(Profiler profiler) {
    return Objects.requireNonNull(contestants.get(profiler), profiler + " did not run");
  }
}
