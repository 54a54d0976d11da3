package dev.statmem.tests.bytecode;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.internal.model.Counter;
import dev.statmem.ledger.Poisson;
import dev.statmem.sampler.engine.OwnThread;
import dev.statmem.tests.bytecode.TestEngine.Work;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.DoubleAdder;

/** The countdown is unbiased on threads of every kind, and its guard holds. */
public final class CountdownScenarios {
  /** Threads whose ids are this far apart want the same slot. */
  private static final int SLOTS = 2048;

  static volatile Object kept;

  private CountdownScenarios() {}

  private static final class Marker {}

  private static void markers(int count) {
    for (int i = 0; i < count; i++) {
      kept = new Marker();
    }
  }

  /**
   * Checks the estimate of how many markers the work makes. Each offer adds (1-p)/p^2 to its
   * variance, and six sigma fails twice in a billion runs.
   */
  private static void assertUnbiased(long trueCount, long intervalBytes, Work work) {
    DoubleAdder estimate = new DoubleAdder();
    DoubleAdder variance = new DoubleAdder();
    TestEngine.run(
        intervalBytes,
        (object, type, size, interval) -> {
          if (type == Marker.class) {
            double chance = Poisson.chance(size, interval);
            estimate.add(1 / chance);
            variance.add((1 - chance) / (chance * chance));
          }
        },
        work);
    double sigma = Math.sqrt(variance.sum());
    assertTrue(sigma < 0.03 * trueCount, "Too few samples to tell");
    assertEquals((double) trueCount, estimate.sum(), 6 * sigma);
  }

  private static void runAll(List<Thread> threads) throws InterruptedException {
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
  }

  public static void smallObjectsBetweenLargeOnesAreUnbiased() {
    assertUnbiased(
        4_000_000,
        4096,
        () -> {
          for (int i = 0; i < 40_000; i++) {
            markers(100);
            kept = new byte[3000];
          }
        });
  }

  public static void threadsShorterThanAGapAreUnbiased() {
    assertUnbiased(
        3_000 * 100,
        2048,
        () -> {
          for (int i = 0; i < 3_000; i++) {
            runAll(List.of(new Thread(() -> markers(100))));
          }
        });
  }

  public static void eachOfferCarriesTheIntervalThatDrewItsGap() {
    assertUnbiased(
        4_000_000,
        64,
        () -> {
          for (int i = 0; i < 40_000; i++) {
            TestEngine.intervalBytes = i % 2 == 0 ? 4096 : 256;
            if (i % 3 == 0) {
              TestEngine.ENGINE.primeCurrentThread();
            }
            markers(100);
          }
        });
  }

  public static void threadsThatShareASlotAreUnbiasedAndExactAtZero() {
    for (long intervalBytes : new long[] {0, 1024}) {
      List<Thread> rivals = new ArrayList<>();
      while (rivals.size() < 4) {
        Thread thread = new Thread(() -> yieldingMarkers(2_000, 100));
        if (thread.getId() % SLOTS == 7) {
          rivals.add(thread);
        }
      }
      assertUnbiased(4 * 2_000 * 100, intervalBytes, () -> runAll(rivals));
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // Yielding only mixes the threads.
  private static void yieldingMarkers(int turns, int countPerTurn) {
    for (int i = 0; i < turns; i++) {
      markers(countPerTurn);
      if (i % 50 == 0) {
        Thread.yield();
      }
    }
  }

  public static void virtualThreadsAreUnbiasedAndExactAtZero() {
    if (Runtime.version().feature() < 21) {
      return;
    }
    for (long intervalBytes : new long[] {0, 2048}) {
      assertUnbiased(
          20_000 * 60,
          intervalBytes,
          () -> {
            Object pool = Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
            for (int i = 0; i < 20_000; i++) {
              ((ExecutorService) pool).execute(() -> yieldingMarkers(2, 30));
            }
            ((AutoCloseable) pool).close();
          });
    }
  }

  public static void aThreadIsNeitherAskedForItsIdNorKeptAlive() throws InterruptedException {
    AtomicLong asked = new AtomicLong();
    List<Thread> threads = new ArrayList<>();
    threads.add(
        new Thread(() -> markers(1_000)) {
          @Override
          public long getId() {
            return asked.incrementAndGet();
          }
        });
    assertUnbiased(1_000, 0, () -> runAll(threads));
    assertEquals(0, asked.get());
    WeakReference<Thread> ended = new WeakReference<>(threads.remove(0));
    // The JVM lets go of a thread a moment after join returns.
    for (int i = 0; i < 500 && !ended.refersTo(null); i++) {
      System.gc();
      Thread.sleep(10);
    }
    assertNull(ended.get());
  }

  public static void ourOwnThreadsAreIgnored() {
    assertUnbiased(
        10,
        0,
        () ->
            runAll(
                List.of(new OwnThread("own", () -> markers(99)), new Thread(() -> markers(10)))));
  }

  public static void aSinkThatAllocatesAndThrowsIsContainedAndCounted() {
    long failuresBefore = TestEngine.ENGINE.report().counters().get(Counter.FAILURES);
    AtomicLong offers = new AtomicLong();
    TestEngine.run(
        0,
        (object, type, size, interval) -> {
          if (type == Marker.class) {
            markers(5);
            throw offers.incrementAndGet() % 2 == 0
                ? new OutOfMemoryError()
                : new StackOverflowError();
          }
        },
        () -> markers(100));
    assertEquals(100, offers.get());
    assertEquals(failuresBefore + 100, TestEngine.ENGINE.report().counters().get(Counter.FAILURES));
  }

  public static void countingGoesOnAfterStackOverflows() {
    Runnable overflowThenAllocate =
        () -> {
          for (int i = 0; i < 20; i++) {
            try {
              descend();
            } catch (StackOverflowError expected) {
              markers(10);
            }
          }
        };
    assertUnbiased(
        200, 0, () -> runAll(List.of(new Thread(null, overflowThenAllocate, "deep", 200_000))));
  }

  @SuppressWarnings("InfiniteRecursion")
  private static void descend() {
    kept = new long[1];
    descend();
  }
}
