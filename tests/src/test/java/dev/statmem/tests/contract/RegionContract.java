package dev.statmem.tests.contract;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static dev.statmem.tests.contract.Kit.arrays;
import static dev.statmem.tests.contract.Kit.assertNear;
import static dev.statmem.tests.contract.Kit.churn;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Sampler;
import dev.statmem.Site;
import dev.statmem.Statmem;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

public final class RegionContract {
  private RegionContract() {}

  /** Returns the regions that a sample taken on this thread now would carry. */
  private static List<String> openRegions() {
    Sampler sampler = Statmem.current().orElseThrow();
    sampler.setResourceIntervalBytes("probe", 0);
    Profile before = sampler.snapshot();
    Statmem.acquire("probe", 1).close();
    return sampler.snapshot().since(before).sites("probe").get(0).regions();
  }

  public static void nest() {
    Sampler sampler = Kit.sampler(0);
    try (Region outer = Statmem.region("outer")) {
      Kit.items(10);
      try (Region inner = Statmem.region("inner");
          Region again = Statmem.region("outer")) {
        Kit.items(5);
      }
    }
    Kit.items(3);
    Profile profile = Kit.itemsOf(sampler.snapshot());
    sampler.setIntervalBytes(512 * KIB);
    assertEquals(15, profile.inRegion("outer").heap().allocatedObjects().value());
    assertEquals(5, profile.inRegion("inner").heap().allocatedObjects().value());
    assertEquals(List.of("outer", "inner"), profile.inRegion("inner").sites().get(0).regions());
  }

  public static void countTheirEntriesButNotThoseOfHandedOnWork() throws Exception {
    Sampler sampler = Kit.sampler(512 * KIB);
    ExecutorService pool = Statmem.propagate(Executors.newSingleThreadExecutor());
    Statmem.region("request").close();
    Profile first = sampler.snapshot();
    for (int i = 0; i < 3; i++) {
      try (Region outer = Statmem.region("request");
          Region again = Statmem.region("request")) {
        pool.submit(() -> Statmem.region("step").close()).get();
      }
    }
    pool.shutdown();
    sampler.pause();
    Statmem.region("request").close();
    sampler.resume();
    Profile profile = sampler.snapshot();
    assertEquals(4, profile.regionEntries("request"));
    assertEquals(3, profile.since(first).regionEntries("request"));
    assertEquals(3, profile.inRegion("step").regionEntries("step"));
    assertEquals(0, profile.regionEntries("not entered"));
  }

  public static void neverMixUpVirtualThreads() throws Exception {
    Sampler sampler = Kit.sampler(16 * KIB);
    ExecutorService threads = Kit.virtualThreads();
    int count = 100_000;
    for (int i = 0; i < count; i++) {
      threads.execute(i % 2 == 0 ? RegionContract::even : RegionContract::odd);
    }
    threads.shutdown();
    assertTrue(threads.awaitTermination(3, TimeUnit.MINUTES));
    Profile profile = sampler.snapshot();
    for (String name : List.of("even", "odd")) {
      Profile side = Kit.arraysUnder(profile, name);
      assertNear(count / 2 * 2 * 512, side.heap().allocatedBytes(), 16 * KIB);
      side.sites().forEach(site -> assertEquals(List.of(name), site.regions()));
    }
  }

  private static void even() {
    yieldIn("even");
  }

  private static void odd() {
    yieldIn("odd");
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private static void yieldIn(String name) {
    try (Region region = Statmem.region(name)) {
      churn(512, 128);
      if (Runtime.version().feature() >= 21) {
        Thread.yield();
      }
      churn(512, 128);
    }
  }

  public static void countMisuseAndThrowNothing() throws InterruptedException {
    Sampler sampler = Kit.sampler(512 * KIB);
    long before = sampler.snapshot().health().regionMisuses();
    Region twice = Statmem.region("twice");
    twice.close();
    Region first = Statmem.region("first");
    twice.close();
    assertEquals(List.of("first"), openRegions());
    Region second = Statmem.region("second");
    first.close();
    assertEquals(List.of(), openRegions());
    second.close();
    Region elsewhere = Statmem.region("elsewhere");
    Kit.onThreads(1, elsewhere::close);
    assertEquals(List.of(), openRegions());
    assertEquals(before + 3, sampler.snapshot().health().regionMisuses());

    Kit.onThreads(1, () -> Statmem.region("never"));
    Kit.await(
        "an open region on an ended thread is counted",
        () -> sampler.snapshot().health().regionMisuses() == before + 4);
  }

  public static void stillWorkOnAThreadThatNeverClosesThem() throws InterruptedException {
    Sampler sampler = Kit.sampler(512 * KIB);
    long before = sampler.snapshot().health().regionMisuses();
    Kit.onThreads(
        1,
        () -> {
          try (Region cleanUp = Statmem.region("pool")) {
            for (int i = 0; i < 1_000_000; i++) {
              Statmem.region("leaked");
            }
            Statmem.region("latest");
            assertEquals(List.of("pool", "leaked", "latest"), openRegions());
          }
          assertEquals(List.of(), openRegions());
        });
    assertTrue(sampler.snapshot().health().regionMisuses() > before + 999_000);
  }

  public static void partTwoTenantsAfterTheyHaveClosed() {
    Sampler sampler = Kit.sampler(16 * KIB);
    List<Object> leak = new ArrayList<>();
    for (int request = 0; request < 512; request++) {
      boolean leaks = request % 2 == 0;
      try (Region tenant = Statmem.region(leaks ? "leaky" : "tidy")) {
        Kit.keep(leaks ? leak : new ArrayList<>(), 64 * KIB, 512);
      }
    }
    Profile profile = arrays(sampler.snapshotAfterGc());
    assertNear(16 * MIB, profile.inRegion("tidy").heap().allocatedBytes(), 16 * KIB);
    assertNear(16 * MIB, profile.inRegion("leaky").heap().liveBytes(), 16 * KIB);
    assertEquals(0, profile.inRegion("tidy").heap().liveBytes().value());
    Reference.reachabilityFence(leak);
  }

  public static void followTasksAndLeaveThePoolClean() throws Exception {
    Kit.sampler(512 * KIB);
    ExecutorService pool = Executors.newSingleThreadExecutor();
    ExecutorService following = Statmem.propagate(pool);
    Callable<List<String>> look = RegionContract::openRegions;
    RegionContext context;
    try (Region request = Statmem.region("request")) {
      context = Statmem.capture();
      assertEquals(List.of("request"), following.submit(look).get());
      assertEquals(List.of("request"), following.invokeAll(List.of(look)).get(0).get());
      assertEquals(List.of("request"), following.invokeAny(List.of(look)));
      assertEquals(
          List.of("request"),
          CompletableFuture.supplyAsync(
                  RegionContract::openRegions, Statmem.propagate((Executor) pool))
              .get());
      following.execute(() -> Statmem.region("left open"));
    }
    assertEquals(List.of(), pool.submit(look).get());
    try (Region other = Statmem.region("other")) {
      try (Region entered = context.enter()) {
        assertEquals(List.of("request"), openRegions());
      }
      assertEquals(List.of("other"), openRegions());
    }
    following.shutdown();
    assertTrue(pool.awaitTermination(1, TimeUnit.MINUTES));
  }

  public static void countOneRequestExactlyWhileTheRestStaysSampled() throws InterruptedException {
    Sampler sampler = Kit.sampler(128 * KIB);
    sampler.setRegionIntervalBytes("exact", 0);
    Profile before = sampler.snapshot();
    AtomicBoolean done = new AtomicBoolean();
    AtomicLong otherBytes = new AtomicLong();
    Thread other = new Thread(() -> SamplingContract.bystander(done, otherBytes));
    other.start();
    for (int request = 0; request < 500; request++) {
      try (Region exact = Statmem.region("exact")) {
        Kit.items(20);
      }
      churn(256 * KIB, 128);
    }
    done.set(true);
    other.join();
    Profile profile = sampler.snapshot().since(before);
    sampler.clearRegionInterval("exact");
    assertEquals(10_000, Kit.itemsOf(profile.inRegion("exact")).heap().allocatedObjects().value());
    assertFalse(profile.health().inexact());
    assertTrue(profile.health().engineIntervalBytes() > 0);
    Profile rest = Kit.arraysUnder(profile, "bystander");
    assertNear((double) otherBytes.get(), rest.heap().allocatedBytes(), 128 * KIB);
    for (Site site : rest.sites()) {
      assertTrue(site.usage().allocatedBytes().sampleCount() < 2 * otherBytes.get() / (128 * KIB));
    }
  }
}
