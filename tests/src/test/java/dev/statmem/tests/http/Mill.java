package dev.statmem.tests.http;

import java.io.IOException;
import java.util.Arrays;

/** Allocates a known number of bytes and checks them, until its input ends. */
public final class Mill {
  static final int SACK_BYTES = 4096;

  private static final int HEADER_BYTES = 16;
  private static final byte[][] STORE = new byte[1024][];

  private Mill() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    long sacks = 0;
    System.out.println("grinding");
    while (System.in.available() == 0) {
      for (int i = 0; i < 100; i++) {
        grind(sacks++);
      }
      Thread.sleep(2);
    }
    System.out.println("sacks " + sacks);
  }

  private static void grind(long number) {
    int slot = (int) (number % STORE.length);
    byte[] old = STORE[slot];
    if (old != null && old[old.length - 1] != (byte) ((number - STORE.length) / 7)) {
      throw new AssertionError("Sack " + number + " has changed.");
    }
    STORE[slot] = new byte[SACK_BYTES - HEADER_BYTES];
    Arrays.fill(STORE[slot], (byte) (number / 7));
  }
}
