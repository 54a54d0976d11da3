package dev.statmem.tests.contract;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static dev.statmem.tests.contract.Kit.arraysUnder;
import static dev.statmem.tests.contract.Kit.assertNear;
import static dev.statmem.tests.contract.Kit.churn;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.Subscription;
import dev.statmem.tests.harness.Scenarios;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.locks.LockSupport;

public final class CapsContract {
  private CapsContract() {}

  public static void overfullLiveTableStillMeasuresEarlyAndLateLeaks() {
    Sampler sampler =
        Kit.fresh(Scenarios.options().withIntervalBytes(8 * KIB).withMaxLiveSamples(2000));
    List<Object> kept = new ArrayList<>(200_000);
    early(kept);
    late(kept);
    Profile profile = sampler.snapshotAfterGc();
    for (var leak : Map.of("early", 60.0 * MIB, "late", 20.0 * MIB).entrySet()) {
      Estimate live = arraysUnder(profile, leak.getKey()).heap().liveBytes();
      assertEquals(leak.getValue(), live.value(), 6 * live.standardError());
      assertTrue(live.standardError() < 0.1 * leak.getValue(), live::toString);
    }
    assertTrue(
        profile.health().liveSamples() <= 2000 && profile.health().abandonedSamples() > 5000);
    Kit.assertBalanced(profile);
    Reference.reachabilityFence(kept);
  }

  private static void early(List<Object> kept) {
    Kit.keep(kept, 60 * MIB, 512);
  }

  private static void late(List<Object> kept) {
    Kit.keep(kept, 20 * MIB, 512);
  }

  public static void fullTablesKeepTotalsAndShowTheOverflow() {
    Sampler sampler =
        Kit.fresh(
            Scenarios.options().withIntervalBytes(16 * KIB).withMaxSites(5).withMaxLiveSamples(0));
    var lives = new ListenerContract.Lives(sample -> true);
    try (Subscription subscription = sampler.subscribe(lives);
        Region region = Statmem.region("deep")) {
      for (int depth = 0; depth < 64; depth++) {
        churnAt(depth);
        // A stack without a site is queued with each sample, and all of them would overfill the
        // queue on a busy machine. This waits until it is empty.
        assertEquals(0, sampler.health().lostSamples());
      }
    }
    Profile profile = sampler.snapshotAfterGc();
    assertNear(64 * MIB, profile.inRegion("deep").heap().allocatedBytes(), 16 * KIB);
    assertEquals("(other sites)", profile.inRegion("deep").sites().get(0).type());
    assertTrue(Kit.counter(profile, "overflowSamples") > 0);
    assertFalse(profile.health().liveTracking());
    assertEquals(0, profile.heap().liveBytes().value());
    assertEquals(List.of("ba"), List.copyOf(lives.counts().keySet()));

    for (int request = 0; request < 30_000; request++) {
      try (Region region = Statmem.region("request " + request)) {
        Statmem.acquire("kind " + request, request % 100 == 0 ? MIB : 0).close();
      }
    }
    profile = sampler.snapshot();
    assertTrue(
        Kit.counter(profile, "regionOverflows") >= 20_000
            && Kit.counter(profile, "kindOverflows") > 29_000);
    assertEquals(
        200.0 * MIB,
        profile.inRegion("(other regions)").resource("(other kinds)").allocatedBytes().value(),
        MIB);
  }

  private static void churnAt(int depth) {
    if (depth == 0) {
      churn(MIB, 256);
    } else {
      churnAt(depth - 1);
    }
  }

  public static void keepsOnlyTheChosenRegions() {
    Sampler sampler =
        Kit.fresh(Scenarios.options().withIntervalBytes(16 * KIB).withOnlyRegions("chosen"));
    churn(16 * MIB, 256);
    Statmem.acquire("outside", MIB);
    try (Region chosen = Statmem.region("chosen");
        Region nested = Statmem.region("nested")) {
      churn(16 * MIB, 256);
    }
    Profile profile = sampler.snapshot();
    assertNear(16 * MIB, profile.heap().allocatedBytes(), 16 * KIB);
    assertEquals(profile.heap(), profile.inRegion("chosen").heap());
    assertEquals(List.of(), profile.resourceKinds());
  }

  public static void budgetCapsSamplesAndStaysUnbiasedThroughABurst() throws InterruptedException {
    Sampler sampler =
        Kit.fresh(Scenarios.options().withIntervalBytes(KIB).withMaxSamplesPerSecond(2000));
    long calmIntervalBytes = KIB;
    for (int round = 0; round < 4; round++) {
      calmIntervalBytes = Math.max(calmIntervalBytes, calmAfterTheFall(sampler));
      burst();
    }
    Profile profile = sampler.snapshot();
    assertNear(
        4.0 * 256 * MIB, arraysUnder(profile, "burst").heap().allocatedBytes(), 256 * MIB / 48);
    assertNear(
        4.0 * 10 * MIB, arraysUnder(profile, "calm").heap().allocatedBytes(), calmIntervalBytes);
    // Each burst may add 48 * ln(1,500) samples while the interval climbs.
    double allowed = 2000 * profile.duration().toMillis() / 1000.0 + 4 * 400;
    assertTrue(profile.heap().allocatedBytes().sampleCount() < allowed, profile::toString);
    Kit.await("the interval falls back", () -> sampler.intervalBytes() == KIB);
  }

  /**
   * Returns the coarsest interval that it met. It waits for the burst's to fall, and takes a new
   * thread, since this one is still in a gap that was drawn at that.
   */
  private static long calmAfterTheFall(Sampler sampler) throws InterruptedException {
    Kit.await("the interval falls", () -> sampler.intervalBytes() <= 64 * KIB);
    LongAccumulator coarsestBytes = new LongAccumulator(Math::max, sampler.intervalBytes());
    Kit.onThreads(1, () -> calm(() -> coarsestBytes.accumulate(sampler.intervalBytes())));
    return coarsestBytes.get();
  }

  private static void calm(Runnable afterEachStep) {
    for (int i = 0; i < 10; i++) {
      churn(MIB, 256);
      afterEachStep.run();
      LockSupport.parkNanos(20_000_000);
    }
  }

  private static void burst() {
    churn(256 * MIB, 256);
  }
}
