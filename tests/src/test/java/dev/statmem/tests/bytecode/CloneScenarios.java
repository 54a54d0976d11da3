package dev.statmem.tests.bytecode;

import static dev.statmem.tests.contract.Kit.KIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.tests.contract.Kit;
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** JVMTI under generational ZGC: what its guard prevents, and what that gains. */
final class CloneScenarios {
  private static final Sheep ORIGINAL = new Sheep();

  private CloneScenarios() {}

  private static final class Sheep implements Cloneable {
    volatile long[] wool = {0, ~0L};

    Sheep twin() {
      try {
        return (Sheep) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }

  /**
   * The harm needs a collection during a copy's event, and a field that is newer than that
   * collection. With many more threads than cores, some are always held up in an event.
   */
  static void copiesKeepWhatTheyReferTo() throws InterruptedException {
    Sampler sampler = Kit.sampler(0);
    AtomicBoolean done = new AtomicBoolean();
    AtomicLong copies = new AtomicLong();
    Thread collector =
        new Thread(
            () -> {
              for (int i = 0; i < 8; i++) {
                System.gc();
              }
              done.set(true);
            });
    collector.start();
    Kit.onThreads(
        32,
        () -> {
          Sheep[] flock = new Sheep[4_096];
          for (int i = 0; !done.get(); i++) {
            Sheep old = flock[i % flock.length];
            assertTrue(old == null || (old.wool.length == 2 && old.wool[0] == ~old.wool[1]));
            ORIGINAL.wool = new long[] {i, ~i};
            flock[i % flock.length] = ORIGINAL.twin();
            copies.incrementAndGet();
            if (i % 256 == 0) {
              LockSupport.parkNanos(1_000_000);
            }
          }
        });
    Profile sheep = sampler.snapshot().filter(site -> site.type().equals(Sheep.class.getName()));
    assertEquals((double) copies.get(), sheep.heap().allocatedObjects().value(), 1.5);
    sampler.close();
    assertEquals(ORIGINAL.wool, ORIGINAL.twin().wool);
  }

  private record Point(long x, long y) {}

  private static long sum(int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      Point point = new Point(i, sum);
      sum += point.x() ^ point.y();
    }
    return sum;
  }

  static void removedObjectsAreNeitherMadeNorCounted() {
    Sampler sampler = Kit.sampler(16 * KIB);
    for (int i = 0; i < 20_000; i++) {
      Kit.sink = sum(100);
    }
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Profile before = sampler.snapshot();
    long beforeBytes = threads.getCurrentThreadAllocatedBytes();
    Kit.sink = sum(10_000_000);
    assertEquals((double) beforeBytes, (double) threads.getCurrentThreadAllocatedBytes(), 64 * KIB);
    Profile points = sampler.snapshot().since(before).filter(site -> site.type().endsWith("Point"));
    assertEquals(0, points.heap().allocatedBytes().value());
  }
}
