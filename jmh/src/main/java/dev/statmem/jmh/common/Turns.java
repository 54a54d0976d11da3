package dev.statmem.jmh.common;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** Loads servers in turn, in short slices, so that each meets the machine in the same state. */
public final class Turns {
  private static final int SLICE_MILLIS = 50;

  /** The client of one server. */
  public interface Load {
    /** Loads the server for a while, and returns its answers a second. */
    double run(int millis) throws IOException;
  }

  private Turns() {}

  /** Returns each server's answers a second. Each round starts one server further on. */
  public static double[] take(List<? extends Load> loads, int rounds) throws IOException {
    double[] rates = new double[loads.size()];
    for (int slice = 0; slice < rounds * rates.length; slice++) {
      int server = (slice + slice / rates.length) % rates.length;
      rates[server] += loads.get(server).run(SLICE_MILLIS) / rounds;
    }
    return rates;
  }

  /**
   * Prints each server beside the mean of the first two, which are alike and show the noise.
   *
   * @param rates for each set of JVMs, the rate of each server
   */
  public static void print(String title, List<String> names, double[][] rates) {
    Results.table(title, "server", "answers a second", "beside the first two");
    for (int i = 0; i < names.size(); i++) {
      int server = i;
      double mean = Arrays.stream(rates).mapToDouble(set -> set[server]).average().orElseThrow();
      double[] shares =
          Arrays.stream(rates)
              .mapToDouble(set -> 2 * set[server] / (set[0] + set[1]) - 1)
              .toArray();
      Results.row(names.get(server), Results.number(mean, 0), Figure.mean(shares).formatPercent());
    }
  }
}
