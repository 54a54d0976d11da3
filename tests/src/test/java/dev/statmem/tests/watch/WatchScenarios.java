package dev.statmem.tests.watch;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerOptions;
import dev.statmem.Statmem;
import dev.statmem.Verdict;
import dev.statmem.internal.spi.SamplerServices;
import dev.statmem.internal.spi.SnapshotRequest;
import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.tests.contract.Kit;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.MBeanServerFactory;

/** What the leak watch does to its host, and the live figures between its rounds. */
final class WatchScenarios {
  private static final SamplerOptions UNWATCHED = SamplerOptions.defaults().withLeakWatch(false);

  private WatchScenarios() {}

  /** It needs G1, and a heap that may grow and shrink. */
  static void roundsLeaveTheHeapAndTheFlagsAsTheyWere() throws InterruptedException {
    List<String> flags = flags();
    // One array widens the heap without a pause. After several close pauses, G1 would widen it
    // again at the next one, whoever caused that.
    Kit.sink = new byte[200 * MIB];
    Kit.sink = null;
    long committedBytes = Runtime.getRuntime().totalMemory();
    try (Sampler sampler = Statmem.start()) {
      Kit.await("two rounds", () -> rounds(sampler) >= 2);
      assertTrue(sampler.health().counters().get("watchCpuMillis") > 0);
      assertTrue(
          sampler.snapshot().timeline().points().stream().filter(at -> at.showsLiveness()).count()
              >= 2);
      Kit.await("the next request", () -> !Jvm.flag("G1PeriodicGCInterval").equals("0"));
    }
    assertEquals(flags, flags());
    assertEquals(0, collections("G1 Old Generation"));
    assertEquals(committedBytes, Runtime.getRuntime().totalMemory());
    assertEquals(List.of(), MBeanServerFactory.findMBeanServer(null));
  }

  /** It needs G1 and a small heap. */
  static void flagsComeBackAfterTheHeapRanOutInARound() throws InterruptedException {
    List<String> flags = flags();
    try (Sampler sampler = Statmem.start()) {
      Kit.await("a round", () -> rounds(sampler) >= 1);
      Kit.await("the next request", () -> !Jvm.flag("G1PeriodicGCInterval").equals("0"));
      exhaustTheHeap(2_000_000_000);
      long before = rounds(sampler);
      Kit.await("another round", () -> rounds(sampler) > before);
    }
    assertEquals(flags, flags());
  }

  private static void exhaustTheHeap(long nanos) {
    Kit.sink = null;
    for (long startNanos = System.nanoTime(); System.nanoTime() - startNanos < nanos; ) {
      try {
        Kit.sink = new Object[] {Kit.sink, null, null, null, null, null, null, null};
      } catch (OutOfMemoryError full) {
        // It takes again whatever has been freed.
      }
    }
    Kit.sink = null;
  }

  /** It needs flags that allow no round, and room for its own garbage. The property says why. */
  static void whereNoRoundCanBeHadTheVerdictSaysWhy() throws InterruptedException {
    SoftReference<Object> soft = new SoftReference<>(new Object());
    try (Sampler sampler = Statmem.start()) {
      long before = collections("");
      Kit.await("a look", () -> sampler.health().counters().containsKey("watchCpuMillis"));
      String verdict = sampler.snapshot().verdict().toString();
      assertTrue(
          verdict.matches("INCONCLUSIVE: .*since .*" + System.getProperty("why") + ".*"), verdict);
      assertEquals(before, collections(""));
      assertTrue(soft.get() != null);
    }
  }

  /** It needs Serial. */
  static void aLargeHeapGetsNoFullCollection() throws InterruptedException {
    Object[] items = Kit.items(8_000_000);
    long before = collections("MarkSweepCompact");
    try (Sampler sampler = Statmem.start()) {
      Kit.await("a look", () -> sampler.snapshot().verdict().toString().contains("250 ms"));
      assertEquals(before, collections("MarkSweepCompact"));
    }
    Reference.reachabilityFence(items);
  }

  static void itIsOffOnRequestAndWithoutLiveSamples() {
    for (SamplerOptions options :
        List.of(UNWATCHED, SamplerOptions.defaults().withMaxLiveSamples(0))) {
      try (Sampler unused = Statmem.start(options)) {
        assertFalse(Kit.ownThreads().contains("statmem-watch"));
      }
    }
  }

  /** It needs G1 and a heap of 256 MiB. */
  static void deadLargeArraysStayWithinTheHeapInUse() {
    try (Sampler sampler = Statmem.start(UNWATCHED)) {
      for (int look = 0; look < 20; look++) {
        Kit.churn(200 * MIB, 2 * MIB);
        double liveBytes = sampler.snapshot().heap().liveBytes().value();
        double totalBytes = sampler.totals().liveBytes().value();
        // Nothing has been allocated since, so a collection can only have lowered the count.
        assertTrue(Math.max(liveBytes, totalBytes) <= 256 * MIB, liveBytes + " and " + totalBytes);
      }
      assertTrue(sampler.health().abandonedSamples() > 0);
    }
  }

  /** It needs G1 and a fixed heap of 1 GiB. */
  static void keptLargeArraysAreLiveAfterYoungCollections() {
    try (Sampler sampler = Statmem.start(UNWATCHED)) {
      List<Object> kept = new ArrayList<>();
      Kit.keep(kept, 160 * MIB, 8 * MIB);
      for (long before = collections("G1 Young"); collections("G1 Young") < before + 8; ) {
        Kit.churn(10 * MIB, KIB);
      }
      SamplerServices services = (SamplerServices) sampler;
      // The arrays are exact. What else has survived is a few samples at most.
      assertEquals(160 * MIB, services.metrics(false).liveBytes(), 4 * MIB);
      assertEquals(160 * MIB, services.totalsAsOfLastCollection().liveBytes().value(), 4 * MIB);
      assertEquals(
          160 * MIB,
          services.snapshot(SnapshotRequest.AS_OF_LAST_COLLECTION).heap().liveBytes().value(),
          4 * MIB);
      Reference.reachabilityFence(kept);
    }
  }

  /** It needs {@code -XX:+DisableExplicitGC}. */
  static void aForcedCollectionMakesNoMBeanServer() {
    try (Sampler sampler = Statmem.start(UNWATCHED)) {
      Kit.churn(50 * MIB, KIB);
      Profile profile = Kit.arrays(sampler.snapshotAfterGc());
      assertTrue(profile.health().liveBackedByCollection());
      assertTrue(profile.heap().liveBytes().sampleCount() <= 1);
      assertEquals(List.of(), MBeanServerFactory.findMBeanServer(null));
    }
  }

  /** It needs Shenandoah and a heap of 256 MiB. */
  static void aMarkThatClearsSoftReferencesIsNoFullHeap() throws InterruptedException {
    try (Sampler sampler = Statmem.start()) {
      List<Object> kept = new ArrayList<>();
      Kit.keep(kept, 185 * MIB, KIB);
      for (int mark = 0; mark < 5; mark++) {
        Statmem.mark("step");
        Thread.sleep(120);
      }
      Profile profile = sampler.snapshot();
      assertEquals(Verdict.Kind.STEADY, profile.verdict().kind());
      assertFalse((profile.verdict() + " " + profile.health().notes()).contains("The heap"));
      Reference.reachabilityFence(kept);
    }
  }

  /** It needs Shenandoah and {@code -XX:+DisableExplicitGC}. */
  static void anotherCycleIsNotTakenForOurs() {
    Thread other =
        new Thread(
            () -> {
              while (true) {
                Kit.churn(MIB, KIB);
              }
            });
    other.setDaemon(true);
    try (Sampler sampler = Statmem.start()) {
      other.start();
      assertFalse(sampler.snapshotAfterGc().health().liveBackedByCollection());
    }
  }

  /** It needs generational ZGC, with a cycle of its own each second. */
  static void zgcGivesATruePaceAndNoFigureThatItCannotKnow() throws InterruptedException {
    long bytesPerSecond = 10 * MIB;
    try (Sampler sampler = Statmem.start(SamplerOptions.defaults().withIntervalBytes(64 * KIB))) {
      List<Object> kept = new ArrayList<>();
      long startNanos = System.nanoTime();
      while (rounds(sampler) < 6) {
        long dueBytes = (System.nanoTime() - startNanos) / 1_000_000 * bytesPerSecond / 1000;
        Kit.keep(kept, Math.max(0, dueBytes - (long) kept.size() * KIB), KIB);
        Thread.sleep(10);
      }
      Profile profile = sampler.snapshot();
      Estimate pace = profile.verdict().growth().orElseThrow();
      assertEquals(
          60.0 * bytesPerSecond,
          pace.value(),
          5 * pace.standardError(),
          profile.verdict()::toString);
      assertEquals(0, profile.heap().shortLivedBytes().sampleCount());
    }
  }

  /** It needs G1 with a heap of 256 MiB, and {@code -XX:+DisableExplicitGC}. */
  static void aSpikeGetsAProfileAndNoFullCollection() throws InterruptedException {
    AtomicInteger heard = new AtomicInteger();
    try (Sampler sampler = Statmem.start()) {
      sampler.whenHeapIsNearlyFull(true, profile -> heard.incrementAndGet());
      List<Object> spike = new ArrayList<>();
      while (Jvm.heapBytesInUse() < 234 * MIB || spike.size() < 218 * KIB) {
        Kit.keep(spike, MIB / 4, KIB);
      }
      long before = collections("G1 Old Generation");
      Kit.await("the alarm or a round", () -> heard.get() > 0 || rounds(sampler) > 1);
      assertEquals(before, collections("G1 Old Generation"));
      assertTrue(sampler.snapshot().verdict().kind() != Verdict.Kind.GROWING);
      Reference.reachabilityFence(spike);
    }
  }

  private static long rounds(Sampler sampler) {
    return sampler.health().counters().getOrDefault("watchRounds", 0L);
  }

  private static long collections(String namePrefix) {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .filter(bean -> bean.getName().startsWith(namePrefix))
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }

  private static List<String> flags() {
    return ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
        .getDiagnosticOptions()
        .stream()
        .map((VMOption flag) -> flag.getName() + "=" + flag.getValue())
        .toList();
  }
}
