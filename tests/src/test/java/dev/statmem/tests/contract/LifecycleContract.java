package dev.statmem.tests.contract;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.RegionContext;
import dev.statmem.Resource;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.tests.harness.Scenarios;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

public final class LifecycleContract {
  private LifecycleContract() {}

  public static void badInputThrowsAtTheCall() {
    Sampler sampler = Kit.sampler(512 * KIB);
    assertSame(sampler, Statmem.current().orElseThrow());
    assertTrue(
        assertThrows(IllegalStateException.class, Statmem::start)
            .getMessage()
            .contains("current()"));
    assertThrows(IllegalArgumentException.class, () -> sampler.setIntervalBytes(-1));
    assertThrows(IllegalArgumentException.class, () -> sampler.setRegionIntervalBytes("", 1));
    assertThrows(
        IllegalArgumentException.class, () -> sampler.setResourceIntervalBytes("kind", -1));
    assertThrows(IllegalArgumentException.class, () -> Statmem.acquire("kind", 1).resize(-1));
    assertThrows(NullPointerException.class, () -> sampler.subscribe(null));
    assertThrows(NullPointerException.class, () -> sampler.measure("task", null));
    assertEquals(512 * KIB, sampler.intervalBytes());
  }

  public static void closeEndsEverythingAndKeepsTheFigures() {
    Sampler sampler = Kit.sampler(0);
    var lives = ListenerContract.Lives.ofItems();
    sampler.subscribe(lives);
    Region open = Statmem.region("open");
    RegionContext context = Statmem.capture();
    Resource lease = Statmem.acquire("late", 1);
    Object[] items = Kit.items(10);
    Thread.currentThread().interrupt();
    sampler.close();
    assertTrue(Thread.interrupted());
    assertEquals(List.of(), Kit.ownThreads());
    assertEquals(Optional.empty(), Statmem.current());
    assertEquals(
        10, lives.counts().getOrDefault("ba", 0L) + lives.counts().getOrDefault("bsa", 0L));

    sampler.close();
    sampler.resume();
    sampler.setIntervalBytes(1);
    open.close();
    context.enter().close();
    lease.resize(2).close();
    Kit.items(10);
    assertEquals(
        10, Kit.itemsOf(sampler.snapshotAfterGc().inRegion("open")).heap().liveObjects().value());
    assertEquals(sampler.snapshot(), sampler.snapshot());
    assertThrows(IllegalStateException.class, () -> sampler.subscribe(lives));
    Reference.reachabilityFence(items);
  }

  public static void countsOnlyWhatFollowsEachStart() {
    Statmem.current().ifPresent(Sampler::close);
    Map<String, Boolean> runs = new HashMap<>();
    for (int run = 0; run < 2; run++) {
      Kit.churn(1024L * MIB, 4 * KIB);
      try (Sampler sampler = Statmem.start(Scenarios.options().withIntervalBytes(32 * KIB))) {
        Kit.churn(50 * MIB, 256);
        Profile profile = sampler.snapshot();
        Kit.assertNear(50 * MIB, profile.heap().allocatedBytes(), 32 * KIB);
        assertFalse(profile.health().liveBackedByCollection());
        assertEquals(null, runs.put(profile.runId(), true));
      }
    }
  }

  public static void failedStartLeavesNothingRunning() {
    Statmem.current().ifPresent(Sampler::close);
    var options = Scenarios.options().withLog(Path.of("/dev/null/run.smlog"));
    assertTrue(
        assertThrows(RuntimeException.class, () -> Statmem.start(options))
            .getMessage()
            .contains("run.smlog"));
    assertEquals(List.of(), Kit.ownThreads());
    assertEquals(Optional.empty(), Statmem.current());
    Statmem.start(Scenarios.options()).close();
  }
}
