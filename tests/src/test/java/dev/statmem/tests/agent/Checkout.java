package dev.statmem.tests.agent;

import java.io.IOException;
import java.util.function.Supplier;

/** Methods of many shapes, to be woven as landmarks. Each notes a region by taking a resource. */
final class Checkout extends Thread implements Supplier<String> {
  interface Till {
    default void open() {
      WeavingScenarios.touch("default method");
    }
  }

  Checkout(boolean named, boolean fail) {
    super(named ? new Object().toString() : before());
    WeavingScenarios.touch("constructor");
    if (fail) {
      throw new IllegalStateException("closed");
    }
  }

  private static String before() {
    return "unnamed";
  }

  static long total(long from, double step, int count) {
    long total = from;
    for (int i = 0; i < count; i++) {
      if (i == 5) {
        WeavingScenarios.touch("early return");
        return total;
      }
      double scaled = step * i;
      total += (long) scaled;
    }
    return -1;
  }

  static void decline() throws IOException {
    WeavingScenarios.touch("throwing");
    throw new IOException("declined");
  }

  String retry(int depth) {
    synchronized (this) {
      try {
        decline();
        return "paid";
      } catch (IOException e) {
        WeavingScenarios.touch("caught");
        return depth == 0 ? e.getMessage() : retry(depth - 1);
      } finally {
        WeavingScenarios.touch("finally");
      }
    }
  }

  static Runnable later() {
    return () -> WeavingScenarios.touch("lambda");
  }

  static int overflow(int depth) {
    return depth < 0 ? 0 : overflow(depth + 1) + 1;
  }

  @Override
  public String get() {
    WeavingScenarios.touch("bridged");
    return "got";
  }
}
