package dev.statmem.tests.unattended;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Checks out at the shop, each time as a new user. */
final class Customers implements AutoCloseable {
  private static final int THREADS = 4;

  private final AtomicLong users = new AtomicLong();
  private final AtomicLong served = new AtomicLong();
  private final AtomicLong failed = new AtomicLong();
  private final List<Thread> threads = new ArrayList<>();
  private final int port;
  private final long turnNanos;
  private volatile boolean closed;

  Customers(int port, int mostPerSecond) {
    this.port = port;
    turnNanos = THREADS * 1_000_000_000L / mostPerSecond;
    for (int i = 0; i < THREADS; i++) {
      threads.add(new Thread(this::shop, "customer-" + i));
    }
    threads.forEach(Thread::start);
  }

  private void shop() {
    while (!closed) {
      long startNanos = System.nanoTime();
      try {
        URI uri =
            URI.create("http://127.0.0.1:" + port + "/checkout?user=" + users.incrementAndGet());
        HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection();
        try (InputStream in = connection.getInputStream()) {
          in.readAllBytes();
        }
        served.incrementAndGet();
        LockSupport.parkNanos(turnNanos - (System.nanoTime() - startNanos));
      } catch (IOException e) {
        failed.incrementAndGet();
        LockSupport.parkNanos(20_000_000);
      }
    }
  }

  long served() {
    return served.get();
  }

  long failed() {
    return failed.get();
  }

  @Override
  public void close() {
    closed = true;
  }
}
