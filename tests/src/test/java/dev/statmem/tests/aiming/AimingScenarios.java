package dev.statmem.tests.aiming;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.examples.workloads.Mix;
import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.tests.contract.Kit;
import dev.statmem.tests.harness.Scenarios;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import one.profiler.AsyncProfiler;

/** What holds wherever the JVM's sampler is aimed. */
public final class AimingScenarios {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private AimingScenarios() {}

  private static Sampler fresh(long intervalBytes) {
    return Kit.fresh(Scenarios.options().withIntervalBytes(intervalBytes));
  }

  /** Late samples are the only way left for a site to be biased, so their share bounds the bias. */
  private static void assertTrueAndOnTime(
      Mix mix, long[] truth, Profile profile, long coarsestBytes) {
    for (int site = 0; site < truth.length; site++) {
      Kit.assertNear((double) truth[site], Mix.estimate(profile, site), coarsestBytes);
    }
    long aimed = Kit.counter(profile, "aimedSamples");
    // At most one in 200 is late, which is a Poisson count.
    double mostLate = 0.005 * aimed + 5 * Math.sqrt(0.005 * aimed);
    assertTrue(
        aimed > 1000 && Kit.counter(profile, "lateSamples") < mostLate,
        mix + ": " + profile.health());
    assertEquals(0, profile.health().biasAllowance());
    // Generational ZGC can't free what is followed, so there that is thinned.
    assertEquals(
        List.of(),
        profile.health().notes().stream()
            .filter(note -> !(Jvm.hasGenerationalZgc() && note.contains("thinned the followed")))
            .toList());
  }

  /** Plainly, JDK 17 is off by 93% on the first of these, and every JDK by 57% on the last. */
  public static void largeArraysSmallTlabsAndShortThreadsAreTrue() throws InterruptedException {
    for (Mix mix : List.of(Mix.EQUAL_SHARES, Mix.SMALL_TLABS, Mix.SHORT_THREADS)) {
      Sampler sampler = fresh(64 * KIB);
      long[] truth = mix.run(128L * MIB * mix.sizes().length);
      assertTrueAndOnTime(mix, truth, sampler.snapshot(), 64 * KIB);
    }
  }

  public static void poolStaysTrueWhileTheIntervalChanges() throws InterruptedException {
    Sampler sampler = fresh(64 * KIB);
    AtomicBoolean done = new AtomicBoolean();
    Thread tuner =
        new Thread(
            () -> {
              for (int change = 0; !done.get(); change++) {
                sampler.setIntervalBytes((128 * KIB) >> (change % 4));
                LockSupport.parkNanos(10_000_000);
              }
            });
    tuner.start();
    long[] truth = Mix.MANY_THREADS_LARGE.run(1024L * MIB);
    done.set(true);
    tuner.join();
    assertTrueAndOnTime(Mix.MANY_THREADS_LARGE, truth, sampler.snapshot(), 128 * KIB);
  }

  public static void takesFewEventsForASample() throws InterruptedException {
    Sampler sampler = fresh(512 * KIB);
    Mix.MANY_THREADS.run(512L * MIB);
    Profile profile = sampler.snapshot();
    // Of 1,000 samples, whose events have a sigma of 2 each before JDK 25 and a mean under 4.5.
    double events =
        (double) Kit.counter(profile, "engineEvents") / Kit.counter(profile, "aimedSamples");
    assertTrue(events >= 1 && events <= (Runtime.version().feature() < 25 ? 6 : 1.2), "" + events);
  }

  static void aThreadsStartAllocatesNothing() throws InterruptedException {
    for (long intervalBytes : new long[] {512 * KIB, 0}) {
      fresh(intervalBytes);
      AtomicLong bytes = new AtomicLong();
      Runnable look = () -> bytes.set(THREADS.getCurrentThreadAllocatedBytes());
      // Twice here, so that the threads find it linked.
      look.run();
      look.run();
      for (int i = 0; i < 200; i++) {
        Thread thread = new Thread(look);
        thread.start();
        Kit.churn(intervalBytes, 256);
        thread.join();
        assertEquals(0, bytes.get());
      }
    }
  }

  public static void anExactRegionSendsOtherThreadsNoEvents() throws InterruptedException {
    Sampler sampler = fresh(512 * KIB);
    sampler.setRegionIntervalBytes("exact", 0);
    RegionContext outside = Statmem.capture();
    try (Region exact = Statmem.region("exact")) {
      try (Region left = outside.enter()) {
        Kit.onThreads(2, () -> Kit.churn(32 * MIB, 64));
      }
      Kit.items(100);
    }
    Profile profile = sampler.snapshot();
    assertEquals(100, Kit.itemsOf(profile).heap().allocatedObjects().value());
    // The others made a million objects.
    assertTrue(Kit.counter(profile, "engineEvents") < 10_000, profile.health()::toString);
  }

  /** The JVM posts no event while it makes an array class, and then draws a gap of its own. */
  public static void anExactRegionOutlastsAnEventThatIsNotPosted() {
    Sampler sampler = fresh(512 * KIB);
    sampler.setRegionIntervalBytes("exact", 0);
    try (Region exact = Statmem.region("exact")) {
      Class<?> type = AimingScenarios.class;
      for (int dimension = 0; dimension < 20; dimension++) {
        type = Array.newInstance(type, 0).getClass();
        Kit.items(10);
      }
    }
    Estimate items = Kit.itemsOf(sampler.snapshot()).heap().allocatedObjects();
    assertEquals(List.of(200.0, 200.0), List.of(items.low(), items.high()));
  }

  public static void aRegionForEachRequestMakesLittleJunkAndNoBias() {
    Sampler sampler = fresh(512 * KIB);
    sampler.setRegionIntervalBytes("request", 16 * KIB);
    long beforeBytes = THREADS.getCurrentThreadAllocatedBytes();
    for (int request = 0; request < 4096; request++) {
      try (Region region = Statmem.region("request")) {
        Kit.churn(16 * KIB, 128);
      }
      between();
    }
    long allBytes = THREADS.getCurrentThreadAllocatedBytes() - beforeBytes;
    Profile profile = sampler.snapshot();
    Kit.assertNear(
        64 * MIB, Kit.arrays(profile.inRegion("request")).heap().allocatedBytes(), 16 * KIB);
    Kit.assertNear(
        256 * MIB, Kit.arraysUnder(profile, "between").heap().allocatedBytes(), 512 * KIB);
    // Running each entry to the end of a whole gap would add over 500 MiB.
    assertTrue(allBytes < 1.25 * 320 * MIB, allBytes + " bytes");
  }

  private static void between() {
    Kit.churn(64 * KIB, 128);
  }

  public static void virtualThreadsAreCountedExactlyOnEveryCarrier() throws Exception {
    Sampler sampler = fresh(512 * KIB);
    sampler.setRegionIntervalBytes("exact", 0);
    ExecutorService threads = Kit.virtualThreads();
    for (int task = 0; task < 200; task++) {
      threads
          .submit(
              () -> {
                Kit.churn(256 * KIB, 128);
                try (Region exact = Statmem.region("exact")) {
                  Kit.items(10);
                }
              })
          .get();
    }
    threads.shutdown();
    Profile profile = sampler.snapshot();
    Estimate items = Kit.itemsOf(profile).heap().allocatedObjects();
    assertEquals(List.of(2000.0, 2000.0), List.of(items.low(), items.high()));
    assertEquals(512 * KIB, profile.health().engineIntervalBytes());
  }

  /** Each yield copies a stack to the heap, with no event. Those bytes are not the next site's. */
  public static void virtualThreadsThatYieldAreTrue() throws Exception {
    Sampler sampler = fresh(16 * KIB);
    int count = Runtime.version().feature() < 21 ? 10_000 : 100_000;
    ExecutorService threads = Kit.virtualThreads();
    for (int task = 0; task < count; task++) {
      threads.execute(AimingScenarios::yieldInARegion);
    }
    threads.shutdown();
    assertTrue(threads.awaitTermination(3, TimeUnit.MINUTES));
    Profile profile = sampler.snapshot();
    for (String region : List.of("before", "after")) {
      Kit.assertNear(
          count * 512.0, Kit.arrays(profile.inRegion(region)).heap().allocatedBytes(), 16 * KIB);
    }
    assertEquals(0, profile.health().biasAllowance());
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private static void yieldInARegion() {
    try (Region before = Statmem.region("before")) {
      Kit.churn(512, 128);
      if (Runtime.version().feature() >= 21) {
        Thread.yield();
      }
    }
    try (Region after = Statmem.region("after")) {
      Kit.churn(512, 128);
    }
  }

  /** Calls what the shim calls when JDK 28 reports a value object, which comes without itself. */
  public static void aValueObjectIsAllocatedAndNeverLive() throws ReflectiveOperationException {
    Sampler sampler = fresh(512 * KIB);
    sampler.setRegionIntervalBytes("values", 0);
    Method onSample =
        Class.forName("dev.statmem.sampler.engine.jvmti.NativeSampler")
            .getDeclaredMethod(
                "onSample",
                Object.class,
                Class.class,
                long.class,
                long.class,
                long.class,
                long.class);
    onSample.setAccessible(true);
    try (Region values = Statmem.region("values")) {
      onSample.invoke(null, null, Kit.Item.class, 24L, 0L, 0L, -1L);
    }
    Profile profile = Kit.itemsOf(sampler.snapshot());
    assertEquals(24, profile.heap().allocatedBytes().value());
    assertEquals(0, profile.heap().liveBytes().value());
    assertTrue(profile.health().notes().toString().contains("Value objects"));
    Kit.assertBalanced(profile);
  }

  /**
   * The pool's threads keep the countdowns that we wrote, at a very fine and a very coarse rate.
   */
  static void asyncProfilerSamplesAsUsualAfterClose() throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(4);
    for (long intervalBytes : new long[] {0, 1L << 50}) {
      fresh(intervalBytes);
      onEach(pool, intervalBytes == 0 ? 64 * KIB : 16 * MIB);
      Statmem.current().orElseThrow().close();
      AsyncProfiler profiler = AsyncProfiler.getInstance();
      profiler.execute("start,alloc=524288");
      onEach(pool, 128 * MIB);
      long samples = profiler.getSamples();
      profiler.stop();
      // 1,024 are due, with a sigma of 32.
      assertEquals(1024, (double) samples, 6 * 32);
      assertFalse(Statmem.current().isPresent());
    }
    pool.shutdown();
  }

  private static void onEach(ExecutorService pool, long bytes) throws Exception {
    CyclicBarrier all = new CyclicBarrier(5);
    for (int thread = 0; thread < 4; thread++) {
      var unused =
          pool.submit(
              () -> {
                Kit.churn(bytes, 128);
                return all.await();
              });
    }
    all.await();
  }
}
