package dev.statmem.jmh;

import dev.statmem.jmh.accuracy.Accuracy;
import dev.statmem.jmh.compare.Compare;
import dev.statmem.jmh.holders.HolderCost;
import dev.statmem.jmh.weaving.WeavingBenchmark;
import java.util.Arrays;
import java.util.List;

/** Lists the commands, or runs the one named by the first argument. */
public final class Benchmarks {
  private interface Main {
    void run(String[] args) throws Exception;
  }

  private record Command(String name, String summary, Main main) {}

  private static final List<Command> COMMANDS =
      List.of(
          new Command("compare", "[--help]  cost and error beside other profilers", Compare::main),
          new Command("accuracy", "[GIB_PER_SITE [MIX...]]  each site's error", Accuracy::main),
          new Command("holders", "SHAPE  the holder search beside a heap dump", HolderCost::main),
          new Command(
              "weaving", "AGENT_JAR [RUNS]  the weaver beside Google's", WeavingBenchmark::main));

  private Benchmarks() {}

  public static void main(String[] args) throws Exception {
    String name = args.length == 0 ? "--help" : args[0];
    for (Command command : COMMANDS) {
      if (command.name.equals(name)) {
        command.main.run(Arrays.copyOfRange(args, 1, args.length));
        return;
      }
    }
    System.out.println("Usage: java -jar benchmarks.jar COMMAND, where COMMAND is one of");
    COMMANDS.forEach(command -> System.out.printf("  %-9s %s%n", command.name, command.summary));
    if (!List.of("--help", "-h").contains(name)) {
      System.err.println("There is no command '" + name + "'.");
      System.exit(2);
    }
  }
}
