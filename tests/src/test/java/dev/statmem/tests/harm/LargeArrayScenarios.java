package dev.statmem.tests.harm;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.tests.contract.Kit;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;

public final class LargeArrayScenarios {
  private static final int ARRAY_BYTES = MIB + 16;

  private LargeArrayScenarios() {}

  public static void churnCausesNoFullCollectionAndHidesNoBufferOrLeak()
      throws InterruptedException {
    Sampler sampler = Kit.sampler(512 * KIB);
    List<Object> kept = new ArrayList<>();
    buffer(kept);
    for (int i = 0; i < 600; i++) {
      Kit.churn(ARRAY_BYTES, ARRAY_BYTES);
      if (i % 30 == 0) {
        leak(kept);
      }
      Thread.sleep(3);
    }
    long fullCollections =
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(bean -> bean.getName().equals("G1 Old Generation"))
            .mapToLong(bean -> bean.getCollectionCount())
            .sum();
    assertEquals(0, fullCollections);
    Profile profile = sampler.snapshotAfterGc();
    assertEquals(8 * MIB, Kit.arraysUnder(profile, "buffer").heap().liveBytes().value(), KIB);
    // Duels within a site keep its total, so a leak is known as well as what the site allocated.
    var leak = Kit.arraysUnder(profile, "leak").heap();
    Estimate live = leak.liveBytes();
    assertEquals(leak.allocatedBytes().value(), live.value(), 1);
    Kit.assertNear(20.0 * ARRAY_BYTES, live, 128 * KIB);
    assertTrue(profile.health().abandonedSamples() > 0);
    Kit.assertBalanced(profile);
    Reference.reachabilityFence(kept);
  }

  private static void buffer(List<Object> kept) {
    Kit.keep(kept, 8 * MIB, 8 * MIB);
  }

  private static void leak(List<Object> kept) {
    Kit.keep(kept, ARRAY_BYTES, ARRAY_BYTES);
  }
}
