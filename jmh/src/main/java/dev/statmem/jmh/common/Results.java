package dev.statmem.jmh.common;

import java.util.Locale;

/** Prints tables row by row, so that a long run shows its results as they come. */
public final class Results {
  private Results() {}

  /** Prints a caption that names the JDK and the machine, and the head of a table. */
  public static void table(String caption, String... columns) {
    System.out.printf(
        "%n%s (JDK %s, %s %s, %d cores)%n%n",
        caption,
        Runtime.version(),
        System.getProperty("os.name"),
        System.getProperty("os.arch"),
        Runtime.getRuntime().availableProcessors());
    row(columns);
    System.out.println("|" + "---|".repeat(columns.length));
  }

  public static void row(String... cells) {
    System.out.println("| " + String.join(" | ", cells) + " |");
  }

  public static String number(double value, int decimals) {
    return String.format(Locale.ROOT, "%,." + decimals + "f", value);
  }
}
