package dev.statmem.jmh.offheap;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.jmh.common.Figure;
import dev.statmem.jmh.common.MeasuredJvm;
import dev.statmem.jmh.common.Results;
import dev.statmem.sampler.spi.AgentSupport;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import one.profiler.AsyncProfiler;

/** Measures what {@code malloc=true} adds to a call, and the other kinds to the shop's start. */
public final class ProcessCost {
  private static final int PAIRS = 2_000_000;
  private static final int LAPS = 30;
  private static final double TRIMMED_SHARE = 0.2;

  private interface Switch {
    void to(boolean on) throws IOException;
  }

  private ProcessCost() {}

  private static native void pairs(int count);

  public static void main(String[] args) throws IOException, InterruptedException {
    if (args.length < 2) {
      throw new IllegalArgumentException("Give the paths of statmem.jar and shop.jar.");
    }
    Path folder = Files.createTempDirectory("process-cost");
    try {
      malloc(folder.resolve("libpairs.so"));
      String agent = "-javaagent:" + args[0] + "=out=" + folder.resolve("a.json");
      start(agent, args[1], args.length > 2 ? Integer.parseInt(args[2]) : 10);
    } finally {
      try (Stream<Path> files = Files.list(folder)) {
        for (Path file : files.toList()) {
          Files.delete(file);
        }
      }
      Files.delete(folder);
    }
  }

  private static void malloc(Path library) throws IOException, InterruptedException {
    Process compiler =
        new ProcessBuilder("cc", "-O2", "-shared", "-fPIC", "-xc", "-", "-o", library.toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (InputStream in = Objects.requireNonNull(ProcessCost.class.getResourceAsStream("pairs.c"));
        OutputStream out = compiler.getOutputStream()) {
      in.transferTo(out);
    }
    compiler.waitFor();
    System.load(library.toString());
    long intervalBytes = SamplerOptions.defaults().intervalBytes();
    Results.table(
        "A malloc of 32 bytes and its free, picks included, ns", "with", "plain", "added");
    try (Sampler unused = Statmem.start(SamplerOptions.defaults().withLeakWatch(false))) {
      race(
          "Statmem",
          on -> {
            if (on) {
              AgentSupport.followMalloc(intervalBytes);
            } else {
              AgentSupport.stopMalloc();
            }
          });
    }
    // It leaves its hooks in place, so the plain time is taken first.
    double plainNanos = Figure.trimmedMean(TRIMMED_SHARE, laps()).value();
    AsyncProfiler.getInstance().execute("start,nativemem=" + intervalBytes);
    Figure hooked = Figure.trimmedMean(TRIMMED_SHARE, laps());
    AsyncProfiler.getInstance().stop();
    Results.row(
        "async-profiler",
        Results.number(plainNanos, 1),
        new Figure(hooked.value() - plainNanos, hooked.margin()).format());
  }

  private static double[] laps() {
    double[] laps = new double[LAPS];
    for (int lap = 0; lap < LAPS; lap++) {
      laps[lap] = lapNanos();
    }
    return laps;
  }

  private static double lapNanos() {
    long startNanos = System.nanoTime();
    pairs(PAIRS);
    return (double) (System.nanoTime() - startNanos) / PAIRS;
  }

  private static void race(String name, Switch hooks) throws IOException {
    double[] plain = new double[LAPS];
    double[] added = new double[LAPS];
    for (int lap = 0; lap < LAPS; lap++) {
      plain[lap] = lapNanos();
      hooks.to(true);
      added[lap] = lapNanos() - plain[lap];
      hooks.to(false);
    }
    Results.row(
        name,
        Results.number(Figure.trimmedMean(TRIMMED_SHARE, plain).value(), 1),
        Figure.trimmedMean(TRIMMED_SHARE, added).format());
  }

  /** Starts both at once, so that they meet the same machine. */
  private static void start(String agent, String shop, int runs) throws IOException {
    double[] added = new double[runs];
    double[] without = new double[runs];
    for (int run = 0; run < runs; run++) {
      List<Process> shops =
          List.of(launch(agent, shop, run % 2 == 0), launch(agent, shop, run % 2 != 0));
      try {
        double[] seconds = {secondsToStart(shops.get(0)), secondsToStart(shops.get(1))};
        without[run] = seconds[1 - run % 2];
        added[run] = seconds[run % 2] / without[run] - 1;
      } finally {
        shops.forEach(shopProcess -> shopProcess.destroyForcibly().onExit().join());
      }
    }
    Results.table(
        "The shop's start under the agent", "seconds with off-heap=false", "added by default");
    Results.row(
        Figure.trimmedMean(TRIMMED_SHARE, without).format(),
        Figure.trimmedMean(TRIMMED_SHARE, added).formatPercent());
  }

  private static Process launch(String agent, String shop, boolean offHeap) throws IOException {
    String java = MeasuredJvm.thisJdk().resolve("bin/java").toString();
    return new ProcessBuilder(java, agent + ",off-heap=" + offHeap, "-jar", shop, "--server.port=0")
        .redirectError(ProcessBuilder.Redirect.DISCARD)
        .start();
  }

  private static double secondsToStart(Process shop) throws IOException {
    String line =
        shop.inputReader(UTF_8)
            .lines()
            .filter(text -> text.contains("process running for "))
            .findFirst()
            .orElseThrow(() -> new IOException("The shop ended before it had started."));
    return Double.parseDouble(line.replaceAll(".*process running for ([\\d.]+).*", "$1"));
  }
}
