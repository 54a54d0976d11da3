package dev.statmem.tests.contract;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Resource;
import dev.statmem.Sampler;
import dev.statmem.Site;
import dev.statmem.Statmem;
import dev.statmem.Subscription;
import dev.statmem.Usage;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

public final class ResourceContract {
  private ResourceContract() {}

  public static void lostLeasesStayUnderTheirRegionAndStack() throws InterruptedException {
    Sampler sampler = Kit.sampler(512 * KIB);
    ExecutorService pool = Statmem.propagate(Executors.newFixedThreadPool(2));
    try (Region region = Statmem.region("upload")) {
      for (int task = 0; task < 100; task++) {
        pool.execute(ResourceContract::borrowAndLoseOnePercent);
        // Keeps the queue from filling on a busy machine.
        Thread.sleep(2);
      }
    }
    pool.shutdown();
    assertTrue(pool.awaitTermination(1, TimeUnit.MINUTES));
    Profile profile = sampler.snapshotAfterGc();
    Estimate lost = profile.inRegion("upload").resource("buffer").liveBytes();
    double trueBytes = 100 * 20 * 64.0 * KIB;
    assertEquals(trueBytes, lost.value(), 6 * Math.sqrt(trueBytes * 512 * KIB));
    assertTrue(lost.standardError() < 0.1 * trueBytes);
    Site site = profile.inRegion("upload").sites("buffer").get(0);
    assertEquals("borrowAndLoseOnePercent", site.stack().get(0).methodName());
    assertEquals(List.of("buffer", "buffer"), List.of(site.type(), site.resourceKind()));
    assertTrue(profile.inRegion("upload").heap().allocatedBytes().value() < 64 * MIB);
  }

  private static void borrowAndLoseOnePercent() {
    for (int i = 0; i < 2000; i++) {
      Resource lease = Statmem.acquire("buffer", 64 * KIB);
      if (i % 100 != 0) {
        lease.close();
      }
    }
  }

  public static void eachEndsOnceHoweverItEnds() {
    Sampler sampler = Kit.sampler(512 * KIB);
    sampler.setResourceIntervalBytes("handle", 0);
    Profile before = sampler.snapshotAfterGc();
    var lives = new ListenerContract.Lives(sample -> "handle".equals(sample.resourceKind()));
    Object kept = new Kit.Item();
    Profile after;
    try (Subscription subscription = sampler.subscribe(lives)) {
      Resource twice = Statmem.acquire("handle", 1);
      twice.close();
      twice.close();
      twice.resize(2);
      Statmem.track(new Object(), "handle", 10).close();
      Resource ownerless = Statmem.track(new Object(), "handle", 100);
      Statmem.track(kept, "handle", 1000);
      Statmem.acquire("handle", 0);
      after = sampler.snapshotAfterGc();
      ownerless.close();
    }
    lives.assertEnds(3, 2, Kit.otherCollections(before, after));
    Usage usage = after.resource("handle");
    assertEquals(1111, usage.allocatedBytes().value());
    assertEquals(1000, usage.liveBytes().value());
    assertEquals(2, usage.liveObjects().value());
    Kit.assertBalanced(sampler.snapshot());
    Reference.reachabilityFence(kept);
  }

  public static void resizingPicksAnewAndKeepsTheOwner() {
    Sampler sampler = Kit.sampler(512 * KIB);
    Object[] owners = Kit.items(1000);
    for (Object owner : owners) {
      Statmem.track(owner, "grown", 1).resize(64 * MIB);
      Statmem.acquire("shrunk", 64 * MIB).resize(0);
    }
    Profile profile = sampler.snapshotAfterGc();
    assertEquals(1000.0 * 64 * MIB, profile.resource("grown").liveBytes().value(), 1);
    assertEquals(0, profile.resource("shrunk").liveBytes().value());
    Arrays.fill(owners, 0, 500, null);
    assertEquals(
        500.0 * 64 * MIB, sampler.snapshotAfterGc().resource("grown").liveBytes().value(), 1);
    Reference.reachabilityFence(owners);
  }

  public static void kindFollowsTheSamplerUnlessItHasItsOwnInterval() {
    Sampler sampler = Kit.sampler(1L << 60);
    Statmem.acquire("tuned", 1).close();
    sampler.setResourceIntervalBytes("tuned", 0);
    Statmem.acquire("tuned", 2).close();
    sampler.pause();
    Statmem.acquire("tuned", 4).close();
    sampler.resume();
    sampler.clearResourceInterval("tuned");
    Statmem.acquire("tuned", 8).close();
    sampler.setIntervalBytes(0);
    Statmem.acquire("tuned", 16).close();
    sampler.setIntervalBytes(512 * KIB);
    assertEquals(18, sampler.snapshot().resource("tuned").allocatedBytes().value());
  }
}
