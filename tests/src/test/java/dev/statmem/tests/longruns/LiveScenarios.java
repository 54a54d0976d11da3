package dev.statmem.tests.longruns;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Health;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.Verdict;
import dev.statmem.export.http.Endpoint;
import dev.statmem.tests.contract.Kit;
import dev.statmem.tests.harness.Scenarios;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;
import java.net.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** What "live" says when nobody forces a collection, or the one forced is concurrent. */
final class LiveScenarios {
  private LiveScenarios() {}

  /**
   * Each array lives through one or two young collections. It looks often, so that some looks fall
   * between G1's remark, which frees regions, and the end of that cycle.
   */
  static void liveStaysWithinTheHeapInUse() {
    Sampler sampler = Kit.fresh(Scenarios.options().withIntervalBytes(64 * KIB));
    Object[] ring = new Object[12 * KIB];
    double mostLiveBytes = 0;
    for (int i = 1; i <= 800 * KIB; i++) {
      ring[i % ring.length] = Kit.array(KIB);
      if (i % (4 * KIB) == 0) {
        long usedBytes = usedBytes();
        Estimate live = Kit.arrays(sampler.snapshot()).heap().liveBytes();
        assertTrue(live.value() <= usedBytes + 5 * live.standardError(), live + " in " + usedBytes);
        mostLiveBytes = Math.max(mostLiveBytes, live.value());
      }
    }
    assertTrue(mostLiveBytes > 12 * MIB);
    Reference.reachabilityFence(ring);
  }

  private static long usedBytes() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  /** It needs G1 and a heap of 192 MiB, so that each buffer starts a concurrent cycle. */
  static void largeBuffersInAHalfFullHeapAreSteady() throws InterruptedException {
    Sampler sampler = Kit.fresh(Scenarios.options());
    List<Object> kept = new ArrayList<>();
    Kit.keep(kept, 106 * MIB, 8 * KIB);
    long deadline = System.nanoTime() + 60_000_000_000L;
    Verdict verdict;
    do {
      for (int request = 0; request < 100; request++) {
        Kit.churn(4 * MIB, 4 * MIB);
        Thread.sleep(5);
      }
      verdict = sampler.snapshot().verdict();
      assertNotEquals(Verdict.Kind.GROWING, verdict.kind(), verdict::toString);
    } while (verdict.kind() != Verdict.Kind.STEADY && System.nanoTime() < deadline);
    assertEquals(Verdict.Kind.STEADY, verdict.kind(), verdict::toString);
    Reference.reachabilityFence(kept);
  }

  static void droppedLargeArraysAreDeadAfterAForcedCollection() {
    Sampler sampler = Kit.fresh(Scenarios.options());
    Kit.churn(900 * MIB, 3 * MIB);
    Profile profile = Kit.arrays(sampler.snapshotAfterGc());
    assertEquals(0, profile.heap().liveBytes().value());
    assertTrue(profile.health().liveBackedByCollection());
  }

  static void garbageMadeDuringAForcedCollectionIsNotLive() throws InterruptedException {
    Sampler sampler = Kit.fresh(Scenarios.options().withIntervalBytes(16 * KIB));
    AtomicBoolean done = new AtomicBoolean();
    Thread other =
        new Thread(
            () -> {
              while (!done.get()) {
                Kit.churn(MIB, KIB);
              }
            });
    other.start();
    try {
      for (int i = 0; i < 10; i++) {
        Thread.sleep(20);
        // The thread holds two arrays at most when a collection begins.
        Estimate live = Kit.arrays(sampler.snapshotAfterGc()).heap().liveBytes();
        assertTrue(live.sampleCount() <= 2, live::toString);
      }
    } finally {
      done.set(true);
      other.join();
    }
  }

  static void oneOfTwoLargeArraysStays() {
    for (int run = 0; run < 5; run++) {
      Sampler sampler = Kit.fresh(Scenarios.options());
      Object kept = Kit.array(16 * MIB);
      Kit.churn(16 * MIB, 16 * MIB);
      assertEquals(16 * MIB, Kit.arrays(sampler.snapshotAfterGc()).heap().liveBytes().value(), 1);
      Reference.reachabilityFence(kept);
    }
  }

  /** It needs a young generation of over 500 MB. */
  static void inuseSpaceOverHttpLeavesOutNewGarbage() throws IOException {
    Sampler sampler =
        Kit.fresh(Scenarios.options().withIntervalBytes(16 * KIB).withLeakWatch(false));
    List<Object> kept = new ArrayList<>();
    Kit.keep(kept, 20_000_000, 1000);
    System.gc();
    Kit.churn(500_000_000, 1000);
    assertTrue(sampler.snapshot().heap().liveBytes().value() > 400e6, "A collection came between.");
    try (Endpoint endpoint = Endpoint.start(sampler, 0);
        InputStream in =
            endpoint
                .uri()
                .resolve("debug/pprof/heap")
                .toURL()
                .openConnection(Proxy.NO_PROXY)
                .getInputStream()) {
      Files.copy(in, Path.of("heap.pb.gz"), StandardCopyOption.REPLACE_EXISTING);
    }
    Reference.reachabilityFence(kept);
  }

  /** It needs a JVM without the shim, whose forced collections are concurrent. */
  static void withoutTheShimAConcurrentCycleProvesNothing() {
    Sampler sampler = Kit.fresh(Scenarios.options());
    for (int mark = 0; mark < 6; mark++) {
      Kit.churn(90 * MIB, 3 * MIB);
      Statmem.mark("round");
    }
    Profile profile = sampler.snapshotAfterGc();
    assertFalse(profile.health().liveBackedByCollection());
    assertEquals(Verdict.Kind.INCONCLUSIVE, profile.verdict().kind());
    assertTrue(profile.health().notes().toString().contains("native library"));
  }

  /** It needs the same JVM. Each owner would otherwise stay until the next whole-heap cycle. */
  static void trackedOwnersCountAgainstThePinnedBytes() {
    Sampler sampler = Kit.fresh(Scenarios.options());
    sampler.setIntervalBytes(1L << 40);
    sampler.setResourceIntervalBytes("texture", KIB);
    List<Object> owners = new ArrayList<>();
    for (int i = 0; i < 24; i++) {
      owners.add(Kit.array(4 * MIB));
      Statmem.track(owners.get(i), "texture", 64 * MIB);
    }
    Health health = sampler.snapshot().health();
    assertTrue(health.abandonedSamples() > 0, health::toString);
    assertTrue(health.notes().toString().contains("A cap has thinned"), health::toString);
    Reference.reachabilityFence(owners);
  }
}
