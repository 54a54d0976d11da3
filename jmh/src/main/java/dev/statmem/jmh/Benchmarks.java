package dev.statmem.jmh;

import dev.statmem.jmh.accuracy.Accuracy;
import dev.statmem.jmh.compare.Compare;
import dev.statmem.jmh.export.ExportCost;
import dev.statmem.jmh.holders.HolderCost;
import dev.statmem.jmh.leaks.ReplayCost;
import dev.statmem.jmh.leaks.WatchCost;
import dev.statmem.jmh.offheap.OffHeapCost;
import dev.statmem.jmh.offheap.ProcessCost;
import dev.statmem.jmh.shop.ShopCost;
import dev.statmem.jmh.soak.Soak;
import dev.statmem.jmh.targets.Targets;
import dev.statmem.jmh.weaving.WeavingBenchmark;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Lists the commands, or runs the one named by the first argument. */
public final class Benchmarks {
  private interface Main {
    void run(String[] args) throws Exception;
  }

  private record Command(String name, String summary, Main main) {}

  private static final List<Command> COMMANDS =
      List.of(
          new Command("compare", "[--help]  cost and error beside other profilers", Compare::main),
          new Command("targets", "[--help]  start-up, memory, regions, the budget", Targets::main),
          new Command("micro", "[-h]  single calls, under JMH", Benchmarks::jmh),
          new Command(
              "soak", "[--help]  minutes of churn; fails on a crash, hang or leak", Soak::main),
          new Command("accuracy", "[--help]  each site's error", Accuracy::main),
          new Command("watch", "[SECONDS]  the leak watch on a level service", WatchCost::main),
          new Command(
              "process",
              "AGENT_JAR SHOP_JAR [RUNS]  malloc, and the shop's start",
              ProcessCost::main),
          new Command("holders", "SHAPE  the holder search beside a heap dump", HolderCost::main),
          new Command(
              "weaving", "AGENT_JAR [RUNS]  the weaver beside Google's", WeavingBenchmark::main),
          new Command(
              "off-heap", "AGENT_JAR [JVMS]  start-up, and a Netty echo server", OffHeapCost::main),
          new Command("shop", "SHOP_JAR [JVMS]  the Spring Boot starter's cost", ShopCost::main),
          new Command("export", "[FOLDER]  large profiles in each format", ExportCost::main),
          new Command("replay", "the event log's size and replay time", ReplayCost::main));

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

  private static void jmh(String[] args) throws IOException {
    org.openjdk.jmh.Main.main(
        Stream.concat(Stream.of("-prof", "gc", "-foe", "true"), Arrays.stream(args))
            .toArray(String[]::new));
  }
}
