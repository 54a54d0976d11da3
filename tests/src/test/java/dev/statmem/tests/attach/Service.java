package dev.statmem.tests.attach;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;

/** A program that knows nothing of Statmem. It runs until its input ends. */
public final class Service {
  static final Deque<byte[]> ORDERS = new ArrayDeque<>();
  static final Deque<ByteBuffer> BUFFERS = new ArrayDeque<>();

  /** A NaN constant is multiplied by each retransformation, unless that is seen to. */
  static double average;

  private Service() {}

  private static void order() {
    ORDERS.add(new byte[64 << 10]);
    if (ORDERS.size() > 200) {
      ORDERS.remove();
    }
    new Deflater().end();
    average = ORDERS.isEmpty() ? Double.NaN : 1;
    // A few of these outlive each attach, and must not keep its sampler.
    ByteBuffer buffer = ByteBuffer.allocateDirect(16);
    if (BUFFERS.size() < 100_000) {
      BUFFERS.add(buffer);
    }
  }

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      Class.forName("dev.statmem.Statmem").getMethod("start").invoke(null);
    }
    Thread worker =
        new Thread(
            () -> {
              while (true) {
                order();
                LockSupport.parkNanos(2_000_000);
              }
            });
    worker.setDaemon(true);
    worker.start();
    System.out.println("serving");
    System.in.readAllBytes();
  }
}
