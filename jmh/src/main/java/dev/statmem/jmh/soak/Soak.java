package dev.statmem.jmh.soak;

import dev.statmem.Engine;
import dev.statmem.jmh.common.Commands;
import dev.statmem.jmh.common.MeasuredJvm;
import dev.statmem.jmh.common.Results;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command that soaks each engine on each JDK. Its status is 1 if any run fails. */
@Command(name = "soak", description = "Runs under churn, and fails on a crash, a hang or growth.")
public final class Soak implements Callable<Integer> {
  @Option(
      names = {"-m", "--minutes"},
      description = "The length of each run (${DEFAULT-VALUE}).")
  private double minutes = 10;

  @Option(
      names = {"-e", "--engines"},
      split = ",",
      description = "jvmti, bytecode, or by default both.")
  private List<Engine> engines = List.of(Engine.JVMTI, Engine.BYTECODE);

  @Option(names = "--jdks", split = ",", description = "JDK homes; by default the running one.")
  private List<Path> jdks = List.of(MeasuredJvm.thisJdk());

  @Option(names = "--parallel", description = "Runs at once (${DEFAULT-VALUE}).")
  private int parallel = 1;

  @Option(names = "--jvm-flag", description = "A further flag for the soaked JVMs.")
  private List<String> jvmFlags = new ArrayList<>();

  @Option(
      names = "--unattended",
      description = "Soak a service whose stacks keep changing, and force no collection.")
  private boolean unattended;

  private Soak() {}

  public static void main(String[] args) {
    Commands.execute(new Soak(), args);
  }

  @Override
  public Integer call() throws InterruptedException, ExecutionException {
    Commands.require(minutes > 0, this, "--minutes must be above 0.");
    Commands.require(parallel > 0, this, "--parallel must be at least 1.");
    for (Path jdk : jdks) {
      Commands.require(Files.exists(jdk.resolve("bin/java")), this, jdk + " has no bin/java.");
    }
    ExecutorService pool = Executors.newFixedThreadPool(parallel);
    try {
      List<Future<SoakRun>> runs = new ArrayList<>();
      for (Path jdk : jdks) {
        for (Engine engine : engines) {
          runs.add(pool.submit(() -> SoakRun.soak(jdk, engine, unattended, jvmFlags, minutes)));
        }
      }
      Results.table("Soak of " + minutes + " minutes", SoakRun.COLUMNS.toArray(String[]::new));
      boolean passed = true;
      for (Future<SoakRun> run : runs) {
        Results.row(run.get().cells().toArray(String[]::new));
        passed &= run.get().passed();
      }
      return passed ? 0 : 1;
    } finally {
      pool.shutdownNow();
    }
  }
}
