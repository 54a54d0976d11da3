package dev.statmem.tests.follow;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.RegionEntry;
import dev.statmem.Sampler;
import dev.statmem.Site;
import dev.statmem.Statmem;
import dev.statmem.export.Profiles;
import dev.statmem.tests.contract.Kit;
import dev.statmem.tests.harness.Scenarios;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.Timer;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What is not followed, and what the host must not notice. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class RuleScenarios {
  private static final List<String> NONE = List.of();

  private RuleScenarios() {}

  /** Returns the regions that a sample taken on this thread now would carry. */
  private static synchronized List<String> here() {
    Sampler sampler = StyleScenarios.sampler();
    sampler.setResourceIntervalBytes("probe", 0);
    Profile before = sampler.snapshot();
    Statmem.acquire("probe", 1).close();
    return sampler.snapshot().since(before).sites("probe").get(0).regions();
  }

  private static Region region(String name) {
    StyleScenarios.sampler();
    return Statmem.region(name);
  }

  public static void aWorkerKeepsNothingOfTheRequestThatStartedIt() throws Exception {
    region("woven").close();
    RegionContext outside = Statmem.capture();
    for (ExecutorService pool : List.of(Executors.newFixedThreadPool(1), new ForkJoinPool(1))) {
      try (Region unused = region("request")) {
        assertEquals(List.of("request"), pool.submit(RuleScenarios::here).get());
        Future<List<String>> other;
        try (Region away = outside.enter()) {
          other = pool.submit(RuleScenarios::here);
        }
        assertEquals(NONE, other.get());
      }
    }
  }

  public static void aWorkerKeepsItsOwnRegions() throws Exception {
    ExecutorService pool =
        Executors.newSingleThreadExecutor(
            work ->
                new Thread(
                    () -> {
                      try (Region unused = region("worker")) {
                        work.run();
                      }
                    }));
    try (Region unused = region("request")) {
      assertEquals(List.of("request"), pool.submit(RuleScenarios::here).get());
    }
    assertEquals(List.of("worker"), pool.submit(RuleScenarios::here).get());
  }

  public static void aPeriodicTaskBelongsToNone() throws Exception {
    BlockingQueue<List<String>> seen = new LinkedBlockingQueue<>();
    Runnable look = () -> seen.add(here());
    try (Region unused = region("request")) {
      Executors.newScheduledThreadPool(1).scheduleAtFixedRate(look, 0, 1, TimeUnit.DAYS);
      new Timer().schedule(StyleScenarios.timerTask(look), 0, 1_000_000);
      if (ForkJoinPool.commonPool() instanceof ScheduledExecutorService pool) {
        pool.scheduleAtFixedRate(look, 0, 1, TimeUnit.DAYS);
        assertEquals(NONE, seen.take());
      }
      assertEquals(List.of(NONE, NONE), List.of(seen.take(), seen.take()));
    }
  }

  public static void aStageOfNoRegionIsNotTheCompletersWork() throws Exception {
    region("woven").close();
    CompletableFuture<Object> first = new CompletableFuture<>();
    Future<List<String>> stage = first.thenApply(unused -> here());
    try (Region unused = region("completer")) {
      first.complete("");
      assertEquals(List.of("completer"), here());
    }
    assertEquals(NONE, stage.get());
  }

  public static void aThreadLeavesEachEntryThatCloses() throws Exception {
    BlockingQueue<Runnable> orders = new LinkedBlockingQueue<>();
    Executor thread = orders::add;
    Supplier<Set<List<String>>> look =
        () -> {
          Profile before = StyleScenarios.sampler().snapshot();
          CompletableFuture<Void> done = new CompletableFuture<>();
          thread.execute(
              () -> {
                Kit.churn(64 * MIB, KIB);
                done.complete(null);
              });
          done.join();
          return StyleScenarios.arraysSince(before).sites().stream()
              .map(Site::regions)
              .collect(Collectors.toSet());
        };
    Runnable serve =
        () -> {
          while (true) {
            try {
              orders.take().run();
            } catch (InterruptedException e) {
              return;
            }
          }
        };
    try (Region outer = region("outer")) {
      try (Region inner = region("inner")) {
        new Thread(serve).start();
        assertEquals(Set.of(List.of("outer", "inner")), look.get());
      }
      assertEquals(Set.of(List.of("outer")), look.get());
      thread.execute(() -> region("own"));
      assertEquals(Set.of(List.of("outer", "own")), look.get());
    }
    assertEquals(Set.of(List.of("own")), look.get());
  }

  private record Ranked(int rank, List<Object> ran) implements Runnable, Comparable<Ranked> {
    @Override
    public void run() {
      ran.add(here());
    }

    @Override
    public int compareTo(Ranked other) {
      return rank - other.rank;
    }

    @Override
    public boolean equals(Object other) {
      return this == other;
    }

    @Override
    public int hashCode() {
      throw new AssertionError("Nothing may call the program's code.");
    }
  }

  public static void tasksKeepTheirIdentity() throws Exception {
    List<Object> ran = Collections.synchronizedList(new ArrayList<>());
    Semaphore gate = new Semaphore(0);
    Semaphore done = new Semaphore(0);
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(1, 1, 0, TimeUnit.DAYS, new PriorityBlockingQueue<>()) {
          @Override
          protected void beforeExecute(Thread thread, Runnable task) {
            gate.acquireUninterruptibly();
          }

          @Override
          protected void afterExecute(Runnable task, Throwable failure) {
            ran.add(((Ranked) task).rank);
            done.release();
          }
        };
    List<Ranked> tasks = IntStream.range(0, 6).mapToObj(rank -> new Ranked(rank, ran)).toList();
    for (int rank : new int[] {0, 5, 3, 2, 1, 4}) {
      try (Region unused = region("rank " + rank)) {
        pool.execute(tasks.get(rank));
      }
    }
    assertTrue(pool.remove(tasks.get(1)));
    gate.release(3);
    done.acquire(3);
    Kit.await("the next task is taken", gate::hasQueuedThreads);
    assertEquals(List.of(tasks.get(5)), pool.shutdownNow());
    assertEquals(List.of(List.of("rank 0"), 0, List.of("rank 2"), 2, List.of("rank 3"), 3), ran);
  }

  public static void oneTaskRunsInEachRegionThatHandedItOn() throws Exception {
    BlockingQueue<List<String>> seen = new LinkedBlockingQueue<>();
    Runnable look = () -> seen.add(here());
    Semaphore gate = new Semaphore(0);
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(1, 1, 0, TimeUnit.DAYS, new ArrayBlockingQueue<>(3));
    pool.execute(gate::acquireUninterruptibly);
    for (String name : List.of("dropped", "a", "b")) {
      try (Region unused = region(name)) {
        pool.execute(look);
      }
    }
    try (Region unused = region("rejected")) {
      assertThrows(RejectedExecutionException.class, () -> pool.execute(look));
    }
    pool.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardOldestPolicy());
    try (Region unused = region("c")) {
      pool.execute(look);
    }
    gate.release();
    for (String name : List.of("a", "b", "c")) {
      assertEquals(List.of(name), seen.take());
    }
    pool.execute(look);
    assertEquals(NONE, seen.take());
  }

  public static void aTaskThatNeverRunsIsNotKept() throws Exception {
    WeakReference<Object> kept;
    try (Region unused = region("request")) {
      List<Object> payload = new ArrayList<>();
      kept = new WeakReference<>(payload);
      new CompletableFuture<>().thenRun(payload::clear);
      payload = null;
    }
    System.gc();
    assertNull(kept.get());
  }

  public static void eachRoundOfATaskThatHandsItselfOnIsAnEntry() throws Exception {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    CountDownLatch left = new CountDownLatch(5);
    pool.execute(
        new Runnable() {
          @Override
          public void run() {
            try (Region unused = region("poll")) {
              left.countDown();
              if (left.getCount() > 0) {
                pool.execute(this);
              }
            }
          }
        });
    left.await();
    assertEquals(5, StyleScenarios.sampler().snapshot().regionEntries("poll"));
  }

  public static void anExactRegionIsExactOnEveryThread() throws Exception {
    Sampler sampler = StyleScenarios.sampler();
    ExecutorService pool = Executors.newFixedThreadPool(2);
    sampler.setRegionIntervalBytes("exact", 0);
    try (Region unused = region("exact")) {
      pool.submit(() -> Kit.items(10)).get();
      Kit.onThreads(3, () -> Kit.items(10));
      Kit.virtualThreads().submit(() -> Kit.items(10)).get();
    }
    sampler.clearRegionInterval("exact");
    assertEquals(
        50, Kit.itemsOf(sampler.snapshot().inRegion("exact")).heap().allocatedObjects().value());
  }

  public static void theHeaviestEntryHasItsLabelItsTimeAndItsLateWork() throws Exception {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    Semaphore gate = new Semaphore(0);
    Future<?> late = null;
    Instant before = Instant.now().minusMillis(2);
    for (int id = 0; id < 30_000; id++) {
      try (Region unused = region("route").label("request " + id)) {
        Kit.churn(70 * KIB, KIB);
        if (id == 12_345) {
          late =
              pool.submit(
                  () -> {
                    gate.acquireUninterruptibly();
                    Kit.churn(200 * MIB, KIB);
                  });
        }
      }
    }
    Instant released = Instant.now().minusMillis(2);
    gate.release();
    late.get();
    pool.submit(() -> {}).get();
    List<RegionEntry> heaviest = StyleScenarios.sampler().snapshot().heaviestEntries("route");
    RegionEntry first = heaviest.get(0);
    assertEquals(List.of(10, "request 12345"), List.of(heaviest.size(), first.label()));
    Kit.assertNear(200 * MIB, first.allocatedBytes(), StyleScenarios.INTERVAL_BYTES);
    assertEquals("array", first.sites().get(0).stack().get(0).methodName());
    assertTrue(
        first.start().isAfter(before) && first.start().plus(first.duration()).isAfter(released));
    // The others only had the luck of several samples.
    assertTrue(heaviest.get(1).allocatedBytes().low() <= 70 * KIB, heaviest.get(1)::toString);
  }

  /** This and the following start samplers of their own. */
  static void filesKeepTheEntries() throws Exception {
    Path log = Path.of(System.getProperty("folder"), "a.smlog");
    Sampler sampler = Kit.fresh(Scenarios.options().withLog(log).withFollowing(false));
    try (Region outer = Statmem.region("tenant");
        Region inner = Statmem.region("job").label("<b>\u00e9\n")) {
      Kit.churn(64 * MIB, KIB);
      Kit.onThreads(1, () -> Kit.churn(64 * MIB, KIB));
    }
    sampler.close();
    Profile profile = sampler.snapshot();
    Path json = log.resolveSibling("a.json");
    Profiles.write(profile, json);
    assertEquals(1, profile.heaviestEntries("tenant").size());
    for (Profile read : List.of(Profiles.read(json), Profiles.read(log))) {
      assertEquals(profile.heaviestEntries("job"), read.heaviestEntries("job"));
      assertEquals(profile.health().unfollowedBytes(), read.health().unfollowedBytes());
    }
    Profile sum = Profile.merge(List.of(Kit.fresh(Scenarios.options()).snapshot(), profile));
    assertEquals(profile.heaviestEntries("job"), sum.heaviestEntries("job"));
  }

  static void withoutFollowingARegionSaysWhatItMayLack() throws Exception {
    Sampler sampler = Kit.fresh(Scenarios.options().withFollowing(false));
    Kit.churn(512 * MIB, KIB);
    Profile job = sampler.measure("job", () -> Kit.onThreads(1, () -> Kit.churn(1024 * MIB, KIB)));
    assertEquals(0, Kit.arrays(job).heap().allocatedBytes().value());
    assertEquals(
        1024.0 * MIB,
        (double) job.health().unfollowedBytes().get("job"),
        6 * Math.sqrt(512.0) * MIB);
    assertTrue(
        job.health()
            .notes()
            .toString()
            .matches(".*switched off.*Other threads allocated up to .*"));
  }

  static void nothingIsWovenWithoutARegionOrAfterTheClose() throws Exception {
    Sampler sampler = Statmem.start(Scenarios.options());
    Executors.newSingleThreadExecutor().submit(() -> {}).get();
    assertThrows(ClassNotFoundException.class, () -> Class.forName("java.lang.StatmemTasks"));
    Statmem.region("first").close();
    sampler.close();
    Field follower = Class.forName("java.lang.StatmemTasks").getField("follower");
    assertNull(follower.get(null));
    List<Object> told = new ArrayList<>();
    follower.set(null, (ObjLongConsumer<Object>) (subject, event) -> told.add(subject));
    CompletableFuture.runAsync(() -> {}, Executors.newSingleThreadExecutor()).get();
    assertEquals(List.of(), told);
    follower.set(null, null);
  }
}
