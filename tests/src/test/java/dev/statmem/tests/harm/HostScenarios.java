package dev.statmem.tests.harm;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.tests.contract.Kit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

public final class HostScenarios {
  private HostScenarios() {}

  private static void assertStillExact(Sampler sampler) {
    sampler.setIntervalBytes(0);
    Profile before = sampler.snapshot();
    Kit.items(100);
    Profile profile = sampler.snapshot().since(before);
    sampler.setIntervalBytes(512 * KIB);
    assertEquals(100, Kit.itemsOf(profile).heap().allocatedObjects().value());
    Kit.assertBalanced(profile);
  }

  public static void threadLocalsKeepTheirValues() throws InterruptedException {
    Kit.sampler(KIB);
    List<ThreadLocal<Integer>> locals = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      locals.add(new ThreadLocal<>());
    }
    for (int round = 0; round < 100; round++) {
      Kit.onThreads(
          2,
          () -> {
            try (Region region = Statmem.region("locals")) {
              for (int i = 0; i < locals.size(); i++) {
                locals.get(i).set(i);
              }
              for (int i = 0; i < locals.size(); i++) {
                assertEquals(i, locals.get(i).get());
              }
            }
          });
    }
  }

  public static void virtualThreadsThatShareALockFinish() throws Exception {
    Kit.sampler(KIB);
    ReentrantLock lock = new ReentrantLock();
    AtomicInteger finished = new AtomicInteger();
    ExecutorService threads = Kit.virtualThreads();
    for (int i = 0; i < 5000; i++) {
      threads.execute(
          () -> {
            lock.lock();
            try {
              Kit.churn(2 * KIB, 128);
            } finally {
              lock.unlock();
            }
            finished.incrementAndGet();
          });
    }
    threads.shutdown();
    assertTrue(threads.awaitTermination(2, TimeUnit.MINUTES));
    assertEquals(5000, finished.get());
  }

  public static void noCodeOfTheProgramRuns() throws InterruptedException {
    Sampler sampler = Kit.sampler(0);
    AtomicInteger calls = new AtomicInteger();
    class Touchy extends Thread {
      @Override
      public void run() {
        for (int i = 0; i < 100; i++) {
          Kit.sink = new Touchy[1];
          Kit.sink =
              new Object() {
                @Override
                public String toString() {
                  return "call " + calls.incrementAndGet();
                }
              };
        }
      }

      @Override
      @SuppressWarnings("deprecation")
      public long getId() {
        calls.addAndGet(Thread.currentThread() == this && getStackTrace().length > 3 ? 1 : 0);
        return 7;
      }
    }
    Thread thread = new Touchy();
    thread.start();
    thread.join();
    Profile profile = sampler.snapshot();
    sampler.setIntervalBytes(512 * KIB);
    assertEquals(
        100,
        profile.filter(site -> site.type().endsWith("Touchy[]")).heap().allocatedObjects().value());
    assertEquals(0, calls.get());
  }

  public static void stackOverflowInsideTheCallbackStaysThere() throws InterruptedException {
    Sampler sampler = Kit.sampler(0);
    long failuresBefore = sampler.snapshot().health().failures();
    Thread thread = new Thread(null, () -> Kit.sink = allocateOnTheWayBack(), "deep", 256 * KIB);
    Kit.sink = null;
    thread.start();
    thread.join();
    assertEquals(true, Kit.sink);
    assertTrue(sampler.snapshot().health().failures() > failuresBefore);
    assertStillExact(sampler);
  }

  /** Allocates at every distance from the stack's end. */
  @SuppressWarnings("InfiniteRecursion")
  private static boolean allocateOnTheWayBack() {
    boolean deeper;
    try {
      deeper = allocateOnTheWayBack();
    } catch (StackOverflowError end) {
      deeper = true;
    }
    Kit.sink = new int[1];
    return deeper;
  }

  public static void aggregatorOutlivesAnOutOfMemoryError() {
    Sampler sampler = Kit.sampler(4 * KIB);
    LockSupport.parkNanos(1); // Linked while there is room. Sleeping allocates on JDK 21.
    List<Object> hog = new ArrayList<>(200_000);
    try {
      Kit.keep(hog, 200 * MIB, KIB);
    } catch (OutOfMemoryError full) {
      // The aggregator wakes to a full heap.
      LockSupport.parkNanos(300_000_000);
    }
    hog.clear();
    assertTrue(sampler.snapshotAfterGc().heap().liveBytes().value() < 32 * MIB);
    assertStillExact(sampler);
  }

  public static void deepStacksDoNotFillTheHeap() {
    Sampler sampler = Kit.sampler(KIB);
    Profile before = sampler.snapshot();
    for (int path = 0; path < 3000; path++) {
      descend(900, path);
    }
    // Another thread may end a gap of 512 KiB meanwhile. Evicted and lost samples have no stack.
    Profile all = sampler.snapshot().since(before);
    double bytes =
        Kit.arrays(all).heap().allocatedBytes().value()
            + all.sites().stream()
                .filter(site -> site.type().startsWith("("))
                .mapToDouble(site -> site.usage().allocatedBytes().value())
                .sum();
    assertEquals(3000 * 2 * KIB, bytes, 6 * Math.sqrt(3000.0 * 2 * KIB * KIB));
    sampler.close();
  }

  /** Takes another path down for each number. */
  private static void descend(int depth, int path) {
    if (depth == 0) {
      Kit.churn(2 * KIB, 128);
    } else if (path % 2 == 0) {
      descend(depth - 1, path / 2);
    } else {
      descend(depth - 1, path >>> 1);
    }
  }

  public static void ownThreadsHaveNoContextLoaderAndIgnoreInterrupts() {
    Sampler sampler = Kit.sampler(512 * KIB);
    List<Thread> own =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().startsWith("statmem"))
            .toList();
    assertFalse(own.isEmpty());
    for (Thread thread : own) {
      assertNull(thread.getContextClassLoader());
      assertTrue(thread.isDaemon());
      thread.interrupt();
    }
    assertStillExact(sampler);
  }

  @SuppressWarnings({"removal", "deprecation"})
  public static void threadDeathStillReachesItsThread() throws InterruptedException {
    Sampler sampler = Kit.sampler(0);
    if (Runtime.version().feature() >= 20) {
      assertThrows(UnsupportedOperationException.class, new Thread()::stop);
      return;
    }
    for (int round = 0; round < 10; round++) {
      Thread victim = new Thread(() -> Kit.churn(Long.MAX_VALUE, 64));
      victim.start();
      Thread.sleep(10);
      victim.stop();
      victim.join(60_000);
      assertFalse(victim.isAlive());
    }
    assertStillExact(sampler);
  }
}
