package dev.statmem.tests.agent;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A program that knows nothing of Statmem. With an argument it runs until it is ended. */
public final class Shop {
  static final int ORDER_BYTES = 16 << 20;

  private static final List<byte[]> ORDERS = new ArrayList<>();

  private Shop() {}

  public static void main(String[] args) throws IOException {
    order();
    order();
    ORDERS.remove(0);
    System.out.println("open");
    if (args.length > 0) {
      System.in.read();
    }
  }

  /** So large that every interval in the tests picks it. */
  private static void order() {
    ORDERS.add(new byte[ORDER_BYTES]);
  }
}
