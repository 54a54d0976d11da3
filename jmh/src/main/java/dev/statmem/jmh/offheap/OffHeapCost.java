package dev.statmem.jmh.offheap;

import dev.statmem.examples.workloads.EchoClient;
import dev.statmem.examples.workloads.EchoServer;
import dev.statmem.jmh.common.Figure;
import dev.statmem.jmh.common.MeasuredJvm;
import dev.statmem.jmh.common.Results;
import dev.statmem.jmh.common.Turns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Measures the start-up that the off-heap kinds add, and an echo server's throughput. */
public final class OffHeapCost {
  private static final int START_PAIRS = 15;
  private static final int WARM_ROUNDS = 100;
  private static final int ROUNDS = 60;

  private OffHeapCost() {}

  /** Replies as soon as it runs. */
  public static final class Empty {
    private Empty() {}

    public static void main(String[] args) {
      MeasuredJvm.reply(0);
    }
  }

  /** Replies with its port, and serves until its input ends. */
  public static final class Served {
    private Served() {}

    public static void main(String[] args) throws IOException, InterruptedException {
      MeasuredJvm.reply(EchoServer.start(0));
      System.in.readAllBytes();
      System.exit(0);
    }
  }

  public static void main(String[] args) throws IOException {
    if (args.length == 0) {
      throw new IllegalArgumentException("Give the path of statmem.jar.");
    }
    Path out = Files.createTempFile("off-heap", ".json");
    String agent = "-javaagent:" + args[0] + "=out=" + out;
    int forks = args.length > 1 ? Integer.parseInt(args[1]) : 5;
    try {
      startUp(agent);
      for (int messageBytes : new int[] {1 << 10, 32 << 10}) {
        echo(agent, messageBytes, forks);
      }
    } finally {
      Files.delete(out);
    }
  }

  private static void startUp(String agent) throws IOException {
    double[] added = new double[START_PAIRS];
    double[] without = new double[START_PAIRS];
    for (int pair = 0; pair < START_PAIRS; pair++) {
      without[pair] = millisToMain(agent + ",off-heap=false");
      added[pair] = millisToMain(agent) - without[pair];
    }
    Results.table("From launch to main under the agent, ms", "off-heap=false", "added by default");
    Results.row(Figure.trimmedMean(0.2, without).format(), Figure.trimmedMean(0.2, added).format());
  }

  private static double millisToMain(String flag) throws IOException {
    long startNanos = System.nanoTime();
    try (MeasuredJvm jvm = MeasuredJvm.start(List.of(flag), Empty.class)) {
      jvm.receive();
      return (System.nanoTime() - startNanos) / 1e6;
    }
  }

  private static void echo(String agent, int messageBytes, int forks) throws IOException {
    Map<String, String> flags = new LinkedHashMap<>();
    flags.put("no agent", "-Dplain");
    flags.put("no agent, again", "-Dplain");
    flags.put("Statmem", agent);
    flags.put("leak detector, advanced", "-Dio.netty.leakDetection.level=advanced");
    flags.put("leak detector, paranoid", "-Dio.netty.leakDetection.level=paranoid");
    double[][] rates = new double[forks][];
    for (int fork = 0; fork < forks; fork++) {
      rates[fork] = takeTurns(List.copyOf(flags.values()), messageBytes);
    }
    String title = "Echo of " + messageBytes + " B messages, " + forks + " JVMs each";
    Turns.print(title, List.copyOf(flags.keySet()), rates);
  }

  /** Returns each server's messages a second. */
  private static double[] takeTurns(List<String> flags, int messageBytes) throws IOException {
    List<MeasuredJvm> servers = new ArrayList<>();
    List<EchoClient> clients = new ArrayList<>();
    try {
      for (String flag : flags) {
        MeasuredJvm server = MeasuredJvm.start(List.of("-Xmx256m", flag), Served.class);
        servers.add(server);
        clients.add(new EchoClient((int) server.receive()[0], messageBytes));
      }
      List<Turns.Load> loads = clients.stream().<Turns.Load>map(client -> client::run).toList();
      // In turns too, so that each server's compiler catches up while the others run.
      Turns.take(loads, WARM_ROUNDS);
      return Turns.take(loads, ROUNDS);
    } finally {
      for (EchoClient client : clients) {
        client.close();
      }
      for (MeasuredJvm server : servers) {
        server.close();
      }
    }
  }
}
