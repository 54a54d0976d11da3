package dev.statmem.tests.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.tests.harness.Scenarios;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;

/** What the sampler's scenarios share. It runs in the child JVM. */
public final class Kit {
  public static final int KIB = 1 << 10;
  public static final int MIB = 1 << 20;

  /** Storing here keeps the JIT from removing an allocation. */
  public static volatile Object sink;

  private static Sampler shared;

  /** An object of 16 bytes. */
  public static final class Item {}

  private Kit() {}

  /** Returns a sampler with default options that scenarios share, since weaving is slow. */
  public static Sampler sampler(long intervalBytes) {
    if (Statmem.current().orElse(null) != shared || shared == null) {
      shared = fresh(Scenarios.options());
    }
    shared.setIntervalBytes(intervalBytes);
    return shared;
  }

  public static Sampler fresh(SamplerOptions options) {
    Statmem.current().ifPresent(Sampler::close);
    return Statmem.start(options);
  }

  /** Allocates {@code totalBytes} of garbage in arrays of one size, header included. */
  public static void churn(long totalBytes, int sizeBytes) {
    for (long left = totalBytes / sizeBytes; left > 0; left--) {
      sink = array(sizeBytes);
    }
    sink = null;
  }

  public static void keep(List<Object> into, long totalBytes, int sizeBytes) {
    for (long left = totalBytes / sizeBytes; left > 0; left--) {
      into.add(array(sizeBytes));
    }
  }

  public static byte[] array(int sizeBytes) {
    return new byte[sizeBytes - 16];
  }

  public static Object[] items(int count) {
    Object[] items = new Object[count];
    for (int i = 0; i < count; i++) {
      items[i] = new Item();
    }
    return items;
  }

  /** Narrows a profile to what {@link #array} allocated. */
  public static Profile arrays(Profile profile) {
    return profile.filter(
        site -> !site.stack().isEmpty() && site.stack().get(0).methodName().equals("array"));
  }

  /** Narrows a profile to what {@link #array} allocated below a method. */
  public static Profile arraysUnder(Profile profile, String method) {
    return arrays(profile)
        .filter(site -> site.stack().stream().anyMatch(frame -> frame.methodName().equals(method)));
  }

  public static Profile itemsOf(Profile profile) {
    return profile.filter(site -> site.type().equals(Item.class.getName()));
  }

  /**
   * The variance of an estimate is at most bytes times interval, so this allows six sigma, which
   * fails about twice in a billion.
   */
  public static void assertNear(double trueBytes, Estimate estimate, long intervalBytes) {
    double toleranceBytes = 6 * Math.sqrt(trueBytes * intervalBytes);
    assertTrue(toleranceBytes < trueBytes / 2, "Too few samples: half the truth would pass.");
    assertEquals(trueBytes, estimate.value(), toleranceBytes, estimate::toString);
  }

  public static void assertBalanced(Profile profile) {
    var health = profile.health();
    assertEquals(
        health.followedSamples(),
        health.liveSamples() + health.deadSamples() + health.abandonedSamples());
  }

  public static long counter(Profile profile, String name) {
    return profile.health().counters().getOrDefault(name, 0L);
  }

  /**
   * Returns how many collections came between two snapshots, besides the one that the later has
   * forced. The leak watch and the JVM may start one at any moment.
   */
  public static long otherCollections(Profile before, Profile after) {
    return Math.max(0, counter(after, "collections") - counter(before, "collections") - 1);
  }

  public static void await(String what, BooleanSupplier condition) throws InterruptedException {
    long deadline = System.nanoTime() + 60_000_000_000L;
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() > deadline) {
        fail("Never happened: " + what);
      }
      Thread.sleep(10);
    }
  }

  /** Runs the work on that many new threads at once, and rethrows a failure. */
  public static void onThreads(int count, Runnable work) throws InterruptedException {
    List<Throwable> failures = Collections.synchronizedList(new ArrayList<>());
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Thread thread = new Thread(work);
      thread.setUncaughtExceptionHandler((unused, failure) -> failures.add(failure));
      thread.start();
      threads.add(thread);
    }
    for (Thread thread : threads) {
      thread.join();
    }
    if (!failures.isEmpty()) {
      throw new AssertionError("A thread failed", failures.get(0));
    }
  }

  /** Returns an executor of virtual threads, or of a few platform threads before JDK 21. */
  public static ExecutorService virtualThreads() throws ReflectiveOperationException {
    return Runtime.version().feature() < 21
        ? Executors.newFixedThreadPool(4)
        : (ExecutorService)
            Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
  }

  public static List<String> ownThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(name -> name.startsWith("statmem"))
        .toList();
  }
}
