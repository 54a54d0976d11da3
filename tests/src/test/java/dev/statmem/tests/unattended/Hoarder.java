package dev.statmem.tests.unattended;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.zip.Deflater;

/** A program that knows nothing of Statmem, and leaks in the way that its first argument names. */
public final class Hoarder {
  private static final int MIB = 1 << 20;
  private static final int CHUNK_BYTES = 1_008;
  private static final List<byte[]> HOARD = new ArrayList<>();

  @SuppressWarnings("UnusedVariable") // The write keeps the allocation from being optimised away.
  private static volatile Object garbage;

  private Hoarder() {}

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "steady" -> leakUntilFull(/* garbageChunks= */ 4, /* threads= */ 1);
      case "pure" -> leakUntilFull(/* garbageChunks= */ 0, /* threads= */ 1);
      case "crowd" -> leakUntilFull(/* garbageChunks= */ 40, /* threads= */ 200);
      case "blocks" -> {
        while (true) {
          HOARD.add(new byte[256 << 10]);
          leakChunks(1, 1_000);
          Thread.sleep(10);
        }
      }
      case "caught" -> {
        try {
          while (true) {
            leakChunks(250, 4);
            Thread.sleep(10);
          }
        } catch (OutOfMemoryError e) {
          HOARD.clear();
        }
      }
      case "hook" -> {
        Runtime.getRuntime().addShutdownHook(new Thread(Hoarder::cleanUp));
        leak(20, 0);
      }
      case "late" -> {
        for (int i = 0; i < 5; i++) {
          System.gc();
          Thread.sleep(120);
        }
        for (int mib = 0; mib < 60; mib++) {
          leak(1, 3);
          Thread.sleep(20);
        }
      }
      case "slow" -> {
        for (int mib = 0; mib < 60; mib++) {
          leak(1, 0);
          Thread.sleep(40);
        }
      }
      case "wait" -> {
        leak(20, 0);
        System.out.println("waiting");
        Thread.sleep(Long.MAX_VALUE);
      }
      case "deflate" -> exitWhileDeflating();
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  private static void cleanUp() {
    HOARD.clear();
    System.out.println("cleaned up");
  }

  private static void leak(int mib, int garbageChunks) {
    leakChunks(mib * 1024, garbageChunks);
  }

  private static void leakChunks(int chunks, int garbageChunks) {
    for (int i = 0; i < chunks; i++) {
      byte[] chunk = new byte[CHUNK_BYTES];
      synchronized (HOARD) {
        HOARD.add(chunk);
      }
      for (int j = 0; j < garbageChunks; j++) {
        garbage = new byte[CHUNK_BYTES];
      }
    }
  }

  /** Leaks about 25 MB a second from one thread, or half of that from 200. */
  private static void leakUntilFull(int garbageChunks, int threads) {
    for (int i = 0; i < threads; i++) {
      new Thread(
              () -> {
                try {
                  while (true) {
                    leakChunks(threads == 1 ? 250 : 5, garbageChunks);
                    Thread.sleep(threads == 1 ? 10 : 80);
                  }
                } catch (InterruptedException e) {
                  throw new IllegalStateException(e);
                }
              })
          .start();
    }
  }

  /** The deflater is nearly always in a JNI critical section, where JDK 17 drops a collection. */
  private static void exitWhileDeflating() throws InterruptedException {
    CountDownLatch running = new CountDownLatch(1);
    Thread thread =
        new Thread(
            () -> {
              byte[] block = new byte[64 << 10];
              byte[] packed = new byte[MIB];
              new Random(1).nextBytes(block);
              Deflater deflater = new Deflater();
              while (true) {
                deflater.setInput(block);
                deflater.deflate(packed);
                running.countDown();
              }
            });
    thread.setDaemon(true);
    thread.start();
    running.await();
    leak(8, 0);
  }
}
