package dev.statmem.tests.follow;

import static dev.statmem.tests.contract.Kit.KIB;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.Site;
import dev.statmem.Statmem;
import dev.statmem.Task;
import dev.statmem.tests.contract.Kit;
import dev.statmem.tests.harness.Scenarios;
import java.util.Collections;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Each style of handing work on gives its region all of its bytes. They run under the agent too.
 */
public final class StyleScenarios {
  private static final int PARTS = 16;
  private static final long TOTAL_BYTES = 1L << 30;
  static final long INTERVAL_BYTES = 512 * KIB;

  /** Its worker waits in the JDK's own code before the first region weaves that. */
  private static final ExecutorService OLD_POOL = Executors.newSingleThreadExecutor();

  private StyleScenarios() {}

  static Sampler sampler() {
    return Statmem.current()
        .orElseGet(() -> Statmem.start(Scenarios.options().withLeakWatch(false)));
  }

  static Profile arraysSince(Profile before) {
    return Kit.arrays(sampler().snapshot().since(before))
        .filter(site -> site.usage().allocatedBytes().value() > 0);
  }

  private static Object part() {
    Kit.churn(TOTAL_BYTES / PARTS, 4 * KIB);
    return "done";
  }

  /** Hands each part on in some way, and waits for all. */
  private static void assertFollowed(String region, Consumer<Runnable> handOn) throws Exception {
    CountDownLatch left = new CountDownLatch(PARTS);
    assertAllIn(
        region,
        () -> {
          for (int i = 0; i < PARTS; i++) {
            handOn.accept(
                () -> {
                  part();
                  left.countDown();
                });
          }
          left.await();
        });
  }

  private static void assertAllIn(String region, Task<Exception> job) throws Exception {
    Profile before = sampler().snapshot();
    try (Region unused = Statmem.region(region)) {
      job.run();
    }
    Profile change = arraysSince(before);
    for (Site site : change.sites()) {
      assertEquals(
          List.of(region),
          site.regions(),
          () -> site + " of " + change.sites() + " under " + site.stack() + "; " + change.health());
    }
    Kit.assertNear(TOTAL_BYTES, change.heap().allocatedBytes(), INTERVAL_BYTES);
    assertEquals(1, change.regionEntries(region));
    Kit.assertNear(
        TOTAL_BYTES, change.heaviestEntries(region).get(0).allocatedBytes(), INTERVAL_BYTES);
    assertEquals(0, change.health().failures() + change.health().regionMisuses());
  }

  /** The first by its name. */
  public static void aPoolThatWasRunningAlready() throws Exception {
    OLD_POOL.submit(() -> {}).get();
    assertFollowed("old pool", OLD_POOL::execute);
  }

  public static void parallelStream() throws Exception {
    assertAllIn("stream", () -> IntStream.range(0, PARTS).parallel().forEach(unused -> part()));
  }

  private static final class Halves extends RecursiveAction {
    private static final long serialVersionUID = 1;
    private final int parts;

    Halves(int parts) {
      this.parts = parts;
    }

    @Override
    protected void compute() {
      if (parts == 1) {
        part();
      } else {
        invokeAll(new Halves(parts / 2), new Halves(parts / 2));
      }
    }
  }

  public static void forkJoin() throws Exception {
    assertAllIn("fork", () -> new ForkJoinPool(4).submit(new Halves(PARTS)).get());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The latch waits for them.
  public static void futures() throws Exception {
    assertFollowed("common pool", CompletableFuture::runAsync);
    assertFollowed("delayed", CompletableFuture.delayedExecutor(1, TimeUnit.MILLISECONDS)::execute);
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  public static void stagesAfterOneThatCompletesElsewhere() throws Exception {
    BlockingQueue<CompletableFuture<Object>> waiting = new LinkedBlockingQueue<>();
    ExecutorService pool = Statmem.propagate(Executors.newFixedThreadPool(2));
    Future<?> completer =
        OLD_POOL.submit(
            () -> {
              try (Region unused = Statmem.region("elsewhere")) {
                for (int i = 0; i < 2 * PARTS; i++) {
                  waiting.take().complete("");
                }
              }
              return null;
            });
    for (boolean async : new boolean[] {true, false}) {
      assertFollowed(
          "stage " + async,
          part -> {
            CompletableFuture<Object> first = new CompletableFuture<>();
            Object unused =
                async ? first.thenRunAsync(part, pool) : first.runAfterBoth(first, part);
            waiting.add(first);
          });
    }
    completer.get();
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  public static void scheduledOnce() throws Exception {
    ScheduledExecutorService pool = Executors.newScheduledThreadPool(2);
    assertFollowed("scheduled", part -> pool.schedule(part, 1, TimeUnit.MILLISECONDS));
    Timer timer = new Timer();
    assertFollowed("timer", part -> timer.schedule(timerTask(part), 1));
  }

  static TimerTask timerTask(Runnable work) {
    return new TimerTask() {
      @Override
      public void run() {
        work.run();
      }
    };
  }

  public static void threads() throws Exception {
    assertFollowed(
        "subclass",
        part ->
            new Thread() {
              @Override
              public void run() {
                part.run();
              }
            }.start());
    assertFollowed("virtual", Kit.virtualThreads()::execute);
  }

  /** The scope is a preview, and changes from one JDK to the next. */
  public static void structuredConcurrency() throws Exception {
    if (Runtime.version().feature() < 21) {
      return;
    }
    Class<?> type = Class.forName("java.util.concurrent.StructuredTaskScope");
    assertAllIn(
        "scope",
        () -> {
          try (AutoCloseable scope =
              (AutoCloseable)
                  (type.isInterface()
                      ? type.getMethod("open").invoke(null)
                      : type.getConstructor().newInstance())) {
            for (int i = 0; i < PARTS; i++) {
              type.getMethod("fork", Callable.class)
                  .invoke(scope, (Callable<?>) StyleScenarios::part);
            }
            type.getMethod("join").invoke(scope);
          }
        });
  }

  public static void measureIncludesTheWork() throws Exception {
    Profile job =
        sampler()
            .measure(
                "job", () -> OLD_POOL.invokeAll(Collections.nCopies(PARTS, StyleScenarios::part)));
    Kit.assertNear(TOTAL_BYTES, job.heap().allocatedBytes(), INTERVAL_BYTES);
  }

  public static void twoRegionsShareTheirPools() throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(4);
    Profile before = sampler().snapshot();
    Kit.onThreads(
        200,
        () -> {
          for (int i = 0; i < 20; i++) {
            long stepBytes = (i % 2 == 0 ? 16L : 64L) * KIB;
            Runnable step = () -> Kit.churn(stepBytes, KIB);
            try (Region unused = Statmem.region(i % 2 == 0 ? "light" : "heavy")) {
              CompletableFuture.runAsync(step, pool)
                  .thenRunAsync(step, ForkJoinPool.commonPool())
                  .thenRun(step)
                  .join();
              IntStream.range(0, 5).parallel().forEach(part -> step.run());
            }
          }
        });
    Profile change = arraysSince(before);
    change.sites().forEach(site -> assertEquals(1, site.regions().size(), site::toString));
    Kit.assertNear(
        2_000 * 8 * 16.0 * KIB, change.inRegion("light").heap().allocatedBytes(), INTERVAL_BYTES);
    Kit.assertNear(
        2_000 * 8 * 64.0 * KIB, change.inRegion("heavy").heap().allocatedBytes(), INTERVAL_BYTES);
  }
}
