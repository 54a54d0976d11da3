package dev.statmem.jmh.targets;

import dev.statmem.Engine;
import dev.statmem.jmh.common.Commands;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command that prints one table for each target. Each measures in fresh JVMs. */
@Command(name = "targets", description = "Measures start-up, memory, regions, the budget.")
public final class Targets implements Callable<Integer> {
  private enum Target {
    REMOVED_OBJECTS,
    THREADS,
    START,
    MEMORY,
    EXACT_REGION,
    THREAD_START,
    BUDGET;

    @Override
    public String toString() {
      return Commands.nameOf(this);
    }
  }

  @Parameters(
      paramLabel = "TARGET",
      description = "Any of ${COMPLETION-CANDIDATES}; by default all.")
  private Set<Target> targets = EnumSet.allOf(Target.class);

  @Option(
      names = {"-e", "--engine"},
      description = "jvmti (the default) or bytecode.")
  private Engine engine = Engine.JVMTI;

  private Targets() {}

  public static void main(String[] args) {
    Commands.execute(new Targets(), args);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Commands.require(engine != Engine.AUTO, this, "--engine must be jvmti or bytecode.");
    for (Target target : targets) {
      switch (target) {
        case REMOVED_OBJECTS -> RemovedObjects.report(engine);
        case THREADS -> ThreadScaling.report(engine);
        case START -> ColdStart.report(engine);
        case MEMORY -> Memory.report(engine);
        case EXACT_REGION -> ExactRegion.report(engine);
        case THREAD_START -> ThreadStart.report(engine);
        case BUDGET -> Budget.report(engine);
      }
    }
    return 0;
  }
}
