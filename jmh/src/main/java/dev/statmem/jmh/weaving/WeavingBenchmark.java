package dev.statmem.jmh.weaving;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.monitoring.runtime.instrumentation.AllocationRecorder;
import dev.statmem.jmh.common.Figure;
import dev.statmem.jmh.weaving.WeavingRun.Program;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * Prints the start-up time and slowdown of both weavers on H2, Jackson and javac. Each run is a
 * fresh JVM, which is why this is no JMH benchmark.
 *
 * <p>Arguments: the agent jar, then optionally the number of runs to take the median of.
 */
public final class WeavingBenchmark {
  /** Google's instrumenter 3.3.4 can't read the class files of JDK 25. */
  private static final boolean GOOGLE_WORKS = Runtime.version().feature() <= 21;

  private enum Weaver {
    NONE,
    STATMEM,
    GOOGLE
  }

  /** A child's result. Times are CPU seconds. */
  private record Cost(long checksum, double start, double firstResult, double warm, double all) {}

  private final Path agentJar;
  private final Path profile;

  private WeavingBenchmark(Path agentJar, Path profile) {
    this.agentJar = agentJar;
    this.profile = profile;
  }

  public static void main(String[] args) throws Exception {
    if (args.length == 0 || !Files.isRegularFile(Path.of(args[0]))) {
      System.err.println("Usage: WeavingBenchmark agent/target/statmem.jar [RUNS]");
      System.exit(2);
    }
    int runs = args.length > 1 ? Integer.parseInt(args[1]) : 3;
    Path profile = Files.createTempFile("statmem-weaving", ".pb.gz");
    System.out.println("JDK " + Runtime.version() + ", CPU seconds, median of " + runs);
    System.out.println("| program | weaver | to main | to first result | warm batch | whole run |");
    System.out.println("|---|---|---|---|---|---|");
    try {
      for (Program program : Program.values()) {
        new WeavingBenchmark(Path.of(args[0]), profile).compare(program, runs);
      }
    } finally {
      Files.delete(profile);
    }
  }

  private void compare(Program program, int runs) throws Exception {
    List<Weaver> order = new ArrayList<>(List.of(Weaver.values()));
    if (!GOOGLE_WORKS) {
      order.remove(Weaver.GOOGLE);
    }
    Map<Weaver, List<Cost>> costs = new EnumMap<>(Weaver.class);
    for (int run = 0; run < runs; run++) {
      for (Weaver weaver : order) {
        costs.computeIfAbsent(weaver, key -> new ArrayList<>()).add(run(program, weaver));
      }
      Collections.rotate(order, 1);
    }
    if (costs.values().stream().flatMap(List::stream).map(Cost::checksum).distinct().count() > 1) {
      throw new IllegalStateException("A weaver changed the result of " + program);
    }
    List<Cost> plain = costs.getOrDefault(Weaver.NONE, List.of());
    costs.forEach(
        (weaver, cost) ->
            System.out.printf(
                Locale.ROOT,
                "| %s | %s | %.2f | %.2f | %.3f (%.2fx) | %.1f (%.2fx) |%n",
                program,
                weaver,
                median(cost, Cost::start),
                median(cost, Cost::firstResult),
                median(cost, Cost::warm),
                median(cost, Cost::warm) / median(plain, Cost::warm),
                median(cost, Cost::all),
                median(cost, Cost::all) / median(plain, Cost::all)));
  }

  private Cost run(Program program, Weaver weaver)
      throws IOException, InterruptedException, URISyntaxException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx1g", "-XX:+UseG1GC", "-cp", System.getProperty("java.class.path")));
    command.addAll(flags(weaver));
    command.addAll(List.of(WeavingRun.class.getName(), program.name()));
    Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(child.getInputStream().readAllBytes(), UTF_8);
    String result = output.lines().filter(line -> line.matches("[-\\d.E ]+")).findAny().orElse("");
    if (child.waitFor() != 0 || result.isEmpty()) {
      throw new IllegalStateException(program + " failed under " + weaver + ":\n" + output);
    }
    String[] words = result.split(" ", -1);
    return new Cost(
        Long.parseLong(words[0]),
        Double.parseDouble(words[1]),
        Double.parseDouble(words[2]),
        Double.parseDouble(words[3]),
        Double.parseDouble(words[4]));
  }

  private List<String> flags(Weaver weaver) throws URISyntaxException {
    return switch (weaver) {
      case NONE -> List.of();
      case STATMEM -> List.of("-javaagent:" + agentJar + "=engine=bytecode,out=" + profile);
      case GOOGLE ->
          List.of("-javaagent:" + googleJar(), "-D" + WeavingRun.GOOGLE_PROPERTY + "=true");
    };
  }

  private static Path googleJar() throws URISyntaxException {
    return Path.of(
        AllocationRecorder.class.getProtectionDomain().getCodeSource().getLocation().toURI());
  }

  private static double median(List<Cost> costs, ToDoubleFunction<Cost> figure) {
    return Figure.median(costs.stream().mapToDouble(figure).toArray());
  }
}
