package dev.statmem.jmh.compare;

import dev.statmem.SamplerOptions;
import dev.statmem.jmh.common.Commands;
import dev.statmem.jmh.common.Results;
import dev.statmem.jmh.compare.Contest.Accuracy;
import dev.statmem.jmh.compare.Contest.Result;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command that prints each profiler's cost and error on each workload. */
@Command(name = "compare", description = "Measures cost and error beside other profilers.")
public final class Compare implements Callable<Integer> {
  private static final int FIRST_JDK_WITH_VIRTUAL_THREADS = 21;

  @Option(
      names = {"-w", "--workloads"},
      split = ",",
      description = "Any of " + Workload.NAMES + ". By default ${DEFAULT-VALUE}.",
      defaultValue =
          "depth-10,depth-60,depth-200,large-arrays,threads-64,virtual-threads,jackson,h2,javac,json-pool,json-threads")
  private List<String> workloads = List.of();

  @Option(
      names = {"-p", "--profilers"},
      split = ",",
      description =
          "Any of ${COMPLETION-CANDIDATES}; by default all. Without 'paused', the cost of 'jvmti'"
              + " leaves out what a paused engine costs.")
  private Set<Profiler> profilers = EnumSet.allOf(Profiler.class);

  @Mixin private ContestSettings settings = new ContestSettings();

  private Compare() {}

  public static void main(String[] args) {
    Commands.execute(new Compare(), args);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    checkOptions();
    Results.table(
        "Cost and error at " + settings.intervalBytes + " bytes a sample, with 95% intervals",
        "workload",
        "profiler",
        "CPU without, ms/GB",
        "CPU added, ms/GB",
        "over async-profiler's",
        "throughput lost",
        "scaled to the default interval",
        "worst site's error",
        "samples/GB",
        "pairs");
    for (String workload : workloads) {
      if (workload.equals("virtual-threads")
          && Runtime.version().feature() < FIRST_JDK_WITH_VIRTUAL_THREADS) {
        System.err.println("Skipping virtual-threads, which this JDK lacks.");
      } else {
        print(workload, Contest.run(settings, workload, profilers));
      }
    }
    return 0;
  }

  private void checkOptions() {
    for (String workload : workloads) {
      Commands.require(Workload.exists(workload), this, "There is no workload '" + workload + "'.");
    }
    Commands.require(settings.seconds > 0, this, "--seconds must be above 0.");
    Commands.require(settings.intervalBytes > 0, this, "--interval must be above 0.");
    Commands.require(
        settings.trimmedShare >= 0 && settings.trimmedShare < 0.5,
        this,
        "--trim must be at least 0 and under 0.5.");
  }

  private void print(String workload, Map<Profiler, Result> results) {
    Result peer = results.get(Profiler.ASYNC_PROFILER);
    results.forEach(
        (profiler, result) -> {
          Cost cost = result.cost();
          boolean partial = profiler.isSetAgainstPaused() && !profilers.contains(Profiler.PAUSED);
          Results.row(
              workload,
              profiler + (partial ? " (over paused)" : ""),
              Results.number(cost.baseMillisPerGb(), 0),
              cost.addedMillisPerGb().format(),
              peer == null || profiler == Profiler.ASYNC_PROFILER || !profiler.isJudged()
                  ? ""
                  : cost.addedMillisPerGb().formatRatioTo(peer.cost().addedMillisPerGb()),
              cost.throughputLost().formatPercent(),
              scaled(cost, partial),
              result.accuracy().map(Compare::formatError).orElse(""),
              result.accuracy().map(found -> Results.number(found.samplesPerGb(), 0)).orElse(""),
              Integer.toString(result.pairs()));
        });
  }

  /**
   * Returns the throughput that the default interval would lose, if cost goes by samples. A paused
   * engine has the default interval's events, and so at most that interval's cost.
   */
  private String scaled(Cost cost, boolean overPaused) {
    double times = (double) SamplerOptions.defaults().intervalBytes() / settings.intervalBytes;
    return times < 2
        ? ""
        : cost.scaledBy(1 / (overPaused ? times - 1 : times)).throughputLost().formatPercent();
  }

  private static String formatError(Accuracy accuracy) {
    return accuracy.error().formatPercent() + (accuracy.perSite() ? "" : " (total)");
  }
}
