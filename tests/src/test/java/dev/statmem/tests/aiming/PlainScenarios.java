package dev.statmem.tests.aiming;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.statmem.Engine;
import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.tests.contract.Kit;
import dev.statmem.tests.harness.Scenarios;
import java.lang.management.ManagementFactory;
import java.util.List;

/** What happens where the JVM's sampler may not be aimed. */
public final class PlainScenarios {
  private PlainScenarios() {}

  /** Prints the notes, so that the parent can look for the cause. */
  static void samplesPlainlyAndSaysHowBiased() throws InterruptedException {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Sampler sampler = Kit.fresh(Scenarios.options());
    // A countdown written into the neighbouring count would show here as a GiB or as a loss.
    long allBytes = threads.getTotalThreadAllocatedBytes();
    assertTrue(allBytes >= threads.getCurrentThreadAllocatedBytes() && allBytes < 256 * MIB);
    assertEquals(Runtime.version().feature() < 25, sampler.snapshot().health().biasAllowance() > 0);

    Kit.churn(512 * MIB, 128);
    for (int thread = 0; thread < 20; thread++) {
      Kit.onThreads(1, () -> {});
    }
    Profile profile = sampler.snapshot();
    Kit.assertNear(512 * MIB, Kit.arrays(profile).heap().allocatedBytes(), 512 * KIB);
    assertEquals(Engine.JVMTI, profile.health().engine());
    assertEquals(0, Kit.counter(profile, "aimedSamples"));
    assertEquals(
        (double) profile.heap().allocatedBytes().sampleCount(),
        (double) Kit.counter(profile, "engineEvents"),
        10);
    assertTrue(profile.health().biasAllowance() > 0);
    Estimate total = sampler.totals().allocatedBytes();
    assertTrue(total.high() > 1.4 * total.value(), total::toString);
    System.out.println(profile.health().notes());
  }

  static void aMistypedSwitchIsRefused() {
    System.setProperty("statmem.aim", "no");
    Statmem.current().ifPresent(Sampler::close);
    String message = assertThrows(IllegalArgumentException.class, Statmem::start).getMessage();
    System.setProperty("statmem.aim", "false");
    assertEquals("-Dstatmem.aim is 'no'; pass true or false.", message);
    assertEquals(List.of(), Kit.ownThreads());
  }

  static void fallsBackAndCounts() {
    Sampler sampler = Kit.sampler(0);
    Kit.items(100);
    Profile profile = sampler.snapshotAfterGc();
    assertEquals(Engine.BYTECODE, profile.health().engine());
    assertEquals(100, Kit.itemsOf(profile).heap().allocatedObjects().value());
    assertEquals(0, profile.health().failures(), profile.health()::toString);
  }
}
