package dev.statmem.jmh.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.statmem.jmh.common.MeasuredJvm;
import dev.statmem.jmh.common.Turns;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Measures the shop's checkouts a second, with the starter at its defaults and switched off. */
public final class ShopCost {
  /** The JIT takes most of a minute over each shop. */
  private static final int WARM_ROUNDS = 500;

  private static final int ROUNDS = 200;
  private static final int USERS = 1_000;
  private static final Pattern STARTED = Pattern.compile("started on port (\\d+)");

  private ShopCost() {}

  public static void main(String[] args) throws IOException {
    if (args.length == 0) {
      throw new IllegalArgumentException("Give the path of shop.jar.");
    }
    double[][] rates = new double[args.length > 1 ? Integer.parseInt(args[1]) : 5][];
    for (int set = 0; set < rates.length; set++) {
      List<Process> shops = new ArrayList<>();
      try {
        for (boolean enabled : List.of(false, false, true)) {
          shops.add(start(args[0], enabled));
        }
        List<Turns.Load> customers = new ArrayList<>();
        for (Process shop : shops) {
          customers.add(new Customer(portOf(shop)));
        }
        Turns.take(customers, WARM_ROUNDS);
        rates[set] = Turns.take(customers, ROUNDS);
      } finally {
        shops.forEach(Process::destroyForcibly);
      }
    }
    String title = "Checkouts, " + rates.length + " JVMs each";
    Turns.print(title, List.of("switched off", "switched off, again", "the starter"), rates);
  }

  private static Process start(String jar, boolean enabled) throws IOException {
    return new ProcessBuilder(
            MeasuredJvm.thisJdk().resolve("bin/java").toString(),
            "-Xms512m",
            "-Xmx512m",
            "-XX:+UseG1GC",
            "--enable-native-access=ALL-UNNAMED",
            "-jar",
            jar,
            "--server.port=0",
            "--statmem.enabled=" + enabled)
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  private static int portOf(Process shop) throws IOException {
    BufferedReader log = shop.inputReader(UTF_8);
    for (String line = log.readLine(); line != null; line = log.readLine()) {
      Matcher started = STARTED.matcher(line);
      if (started.find()) {
        return Integer.parseInt(started.group(1));
      }
    }
    throw new IOException("The shop ended before it had a port.");
  }

  /** Sends a checkout as soon as the last is answered. */
  private static final class Customer implements Turns.Load {
    private final String url;
    private long served;

    Customer(int port) {
      url = "http://127.0.0.1:" + port + "/checkout?user=";
    }

    @Override
    public double run(int millis) throws IOException {
      long startNanos = System.nanoTime();
      long before = served;
      while (System.nanoTime() - startNanos < millis * 1_000_000L) {
        try (InputStream in = URI.create(url + served++ % USERS).toURL().openStream()) {
          in.readAllBytes();
        }
      }
      return 1e9 * (served - before) / (System.nanoTime() - startNanos);
    }
  }
}
