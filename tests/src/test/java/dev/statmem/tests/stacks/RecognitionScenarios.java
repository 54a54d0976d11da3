package dev.statmem.tests.stacks;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.tests.contract.Kit;
import dev.statmem.tests.harness.Scenarios;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

/** What a recognised sample costs and keeps, with the share of comparisons that users get. */
public final class RecognitionScenarios {
  private static final String RECOGNISED = "recognisedSamples";

  private RecognitionScenarios() {}

  /** Runs the work in rounds, and lets the aggregator learn after each. Returns the last one's. */
  private static Profile lastOfRounds(Sampler sampler, int rounds, Runnable work) {
    Profile before = null;
    for (int round = 0; round < rounds; round++) {
      before = sampler.snapshot();
      work.run();
    }
    return sampler.snapshot().since(before);
  }

  /** A round that the JIT or a collection disturbs takes the slow way, so the best one counts. */
  public static void aRecognisedSampleAllocatesNothing() {
    Sampler sampler = Kit.sampler(512 * KIB);
    sampler.setRegionIntervalBytes("exact", 0);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long leastBytes = Long.MAX_VALUE;
    try (Region unused = Statmem.region("exact")) {
      // One sample in 512 is compared, so a round has none with a chance of 0.88.
      for (int round = 0; round < 50; round++) {
        long beforeBytes = threads.getCurrentThreadAllocatedBytes();
        Kit.churn(64 * 32, 32);
        leastBytes = Math.min(leastBytes, threads.getCurrentThreadAllocatedBytes() - beforeBytes);
        sampler.health();
      }
    }
    assertEquals(64 * 32, leastBytes);
    Profile exact = Kit.arrays(sampler.snapshot().inRegion("exact"));
    assertEquals(50 * 64 * 32, exact.heap().allocatedBytes().value(), 1e-6);
  }

  /** It needs a JVM of its own, whose main thread has yet to hand out its first hashes. */
  static void typesWithOneIdentityHashAreToldApart() {
    Class<?> twin = classWithTheHashOf(byte[].class);
    Sampler sampler = Kit.sampler(0);
    for (Class<?> type : List.of(byte[].class, twin)) {
      for (int i = 0; i < 100; i++) {
        Kit.sink = Array.newInstance(type.getComponentType(), 1);
        sampler.health();
      }
    }
    Profile twins = sampler.snapshot().filter(site -> site.type().equals(twin.getTypeName()));
    assertEquals(100, twins.heap().allocatedObjects().value());
  }

  /** Finds one on JDK 17 with its shared archive. Elsewhere any other class has to do. */
  private static Class<?> classWithTheHashOf(Class<?> archived) {
    Class<?>[] types = {
      Kit.class, Scenarios.class, Twins.class, Profile.class, Region.class, Sampler.class
    };
    for (Class<?> type : types) {
      for (int dimensions = 1; dimensions < 255; dimensions++) {
        type = type.arrayType();
        if (type.hashCode() == archived.hashCode()) {
          return type;
        }
      }
    }
    return Twins[].class;
  }

  /** The ids are 1,024 apart, so the threads share a place on the board of regions. */
  public static void threadsWithTheSameStackKeepTheirOwnRegions() throws InterruptedException {
    Sampler sampler = Kit.sampler(16 * KIB);
    Profile before = sampler.snapshot();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; threads.size() < 3; i++) {
      int number = threads.size();
      Thread thread = new Thread(() -> churnIn(number, sampler));
      if (i == 0 || (thread.getId() - threads.get(0).getId()) % 1_024 == 0) {
        threads.add(thread);
      }
    }
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
    Profile all = sampler.snapshot().since(before);
    Profile arrays = Kit.arrays(all);
    Kit.assertNear(96 * MIB, arrays.heap().allocatedBytes(), 16 * KIB);
    Kit.assertNear(32 * MIB, arrays.inRegion("thread 1").heap().allocatedBytes(), 16 * KIB);
    Kit.assertNear(48 * MIB, arrays.inRegion("thread 2").heap().allocatedBytes(), 16 * KIB);
    assertTrue(
        Kit.counter(all, RECOGNISED) > Kit.counter(before, RECOGNISED) + 1_000,
        all.health()::toString);
  }

  private static void churnIn(int number, Sampler sampler) {
    for (int round = 0; round < 64; round++) {
      try (Region unused = number == 0 ? null : Statmem.region("thread " + number)) {
        Kit.churn((number + 1) * 256L * KIB, KIB);
      }
      sampler.health();
    }
  }

  public static void aCoarseIntervalThinsRecognisedPicks() {
    Sampler sampler = Kit.sampler(2 * MIB);
    long before = Kit.counter(sampler.snapshot(), RECOGNISED);
    Profile last = lastOfRounds(sampler, 3, () -> Kit.churn(2_048L * MIB, 16 * KIB));
    Kit.assertNear(2_048.0 * MIB, Kit.arrays(last).heap().allocatedBytes(), 2 * MIB);
    assertEquals(1_024, (double) Kit.arrays(last).heap().allocatedBytes().sampleCount(), 6 * 32);
    assertTrue(Kit.counter(last, RECOGNISED) > before, last.health()::toString);
  }

  public static void resourcesAreRecognisedToo() {
    Sampler sampler = Kit.sampler(512 * MIB);
    sampler.setResourceIntervalBytes("handle", 0);
    long most = 0;
    Profile before = sampler.snapshot();
    for (int round = 0; round < 20; round++) {
      long earlier = sampler.health().counters().getOrDefault(RECOGNISED, 0L);
      for (int i = 0; i < 50; i++) {
        Statmem.acquire("handle", 10).close();
      }
      most = Math.max(most, sampler.health().counters().getOrDefault(RECOGNISED, 0L) - earlier);
    }
    assertTrue(most >= 45, "only " + most + " of 50 were recognised");
    Profile all = sampler.snapshot().since(before);
    assertEquals(10_000, all.resource("handle").allocatedBytes().value(), 1e-6);
    assertEquals(0, all.resource("handle").liveBytes().value(), 1e-6);
  }

  private static void first() {
    Kit.churn(MIB, KIB);
  }

  private static void second() {
    Kit.churn(3 * MIB, KIB);
  }

  private static Profile twoSites(Sampler sampler) {
    Profile last =
        lastOfRounds(
            sampler,
            2,
            () -> {
              for (int i = 0; i < 16; i++) {
                first();
                second();
              }
            });
    Kit.assertNear(16 * MIB, Kit.arraysUnder(last, "first").heap().allocatedBytes(), 16 * KIB);
    Kit.assertNear(48 * MIB, Kit.arraysUnder(last, "second").heap().allocatedBytes(), 16 * KIB);
    return last;
  }

  /** All stacks have the same hash here. */
  static void oneWrongStackTurnsItOff() {
    Sampler sampler = Kit.sampler(16 * KIB);
    long compared = Kit.counter(twoSites(sampler), "comparedStacks");
    assertEquals(compared, Kit.counter(twoSites(sampler), "comparedStacks"));
    assertEquals(1, sampler.health().failures());
    assertTrue(sampler.health().notes().toString().contains("one was taken for another"));
  }

  static void theSwitchTurnsItOff() {
    System.setProperty("statmem.walk", "off");
    assertEquals(
        "-Dstatmem.walk is 'off'; pass true or false.",
        assertThrows(IllegalArgumentException.class, () -> Kit.fresh(Scenarios.options()))
            .getMessage());
    System.setProperty("statmem.walk", "false");
    Profile last = twoSites(Kit.sampler(16 * KIB));
    assertEquals(0, Kit.counter(last, RECOGNISED) + Kit.counter(last, "comparedStacks"));
    assertEquals(List.of(), last.health().notes());
    System.clearProperty("statmem.walk");
  }
}
