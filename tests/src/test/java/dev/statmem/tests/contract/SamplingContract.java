package dev.statmem.tests.contract;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static dev.statmem.tests.contract.Kit.arrays;
import static dev.statmem.tests.contract.Kit.arraysUnder;
import static dev.statmem.tests.contract.Kit.assertNear;
import static dev.statmem.tests.contract.Kit.churn;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Frame;
import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Site;
import dev.statmem.Statmem;
import dev.statmem.Usage;
import dev.statmem.sampler.jvm.Jvm;
import java.io.IOException;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;

public final class SamplingContract {
  private SamplingContract() {}

  public static void countsExactlyAtIntervalZero() throws InterruptedException {
    Sampler sampler = Kit.sampler(512 * KIB);
    for (int round = 0; round < 5; round++) {
      sampler.setIntervalBytes(0);
      Profile before = sampler.snapshot();
      Kit.items(1000);
      Kit.onThreads(2, () -> Kit.items(500));
      Estimate objects = Kit.itemsOf(sampler.snapshot().since(before)).heap().allocatedObjects();
      sampler.setIntervalBytes(512 * KIB);
      assertEquals(
          List.of(2000.0, 2000.0, 2000.0), List.of(objects.low(), objects.value(), objects.high()));
      churn(8 * MIB, 64);
    }
  }

  public static void leavesOutItsOwnAllocations() {
    Sampler sampler = Kit.sampler(0);
    ownCalls(sampler);
    Profile before = sampler.snapshot();
    ownCalls(sampler);
    Profile after = sampler.snapshot();
    sampler.setIntervalBytes(512 * KIB);
    assertEquals(
        List.of(),
        after.since(before).sites().stream()
            .filter(site -> site.usage().allocatedBytes().value() > 0)
            .filter(
                site ->
                    site.stack().stream().anyMatch(frame -> frame.methodName().equals("ownCalls")))
            .toList());
  }

  private static void ownCalls(Sampler sampler) {
    dev.statmem.Statmem.region("own").close();
    dev.statmem.Statmem.acquire("own", 0).close();
    sampler.totals();
    sampler.snapshot();
  }

  public static void namesFramesTypesAndLambdas() {
    Sampler sampler = Kit.sampler(0);
    Profile before = sampler.snapshot();
    int line = allocateHere();
    Profile profile = sampler.snapshot().since(before);
    sampler.setIntervalBytes(512 * KIB);
    Site site =
        profile.sites().stream()
            .filter(row -> row.type().equals("java.lang.String[][]"))
            .findFirst()
            .orElseThrow();
    assertEquals(
        Frame.of(SamplingContract.class.getName(), "allocateHere", "SamplingContract.java", line),
        site.stack().get(0));
    assertEquals("namesFramesTypesAndLambdas", site.stack().get(1).methodName());
    assertFalse(site.stackTruncated());
    for (Site row : profile.sites()) {
      assertFalse(row.type().matches(".*(/0x|\\$\\$Lambda\\$\\d).*"), row.type());
    }
  }

  private static int allocateHere() {
    Kit.sink = new String[3][];
    int line = new Throwable().getStackTrace()[0].getLineNumber() - 1;
    IntSupplier capturing = () -> line;
    Kit.sink = capturing;
    return line;
  }

  public static void givesEqualBytesAndTrueCountsForSmallAndLargeArrays() {
    Sampler sampler = Kit.sampler(64 * KIB);
    Profile before = sampler.snapshot();
    for (int round = 0; round < 1024; round++) {
      small();
      large();
    }
    Profile profile = sampler.snapshot().since(before);
    Usage small = arraysUnder(profile, "small").heap();
    Usage large = arraysUnder(profile, "large").heap();
    assertNear(256 * MIB, small.allocatedBytes(), 64 * KIB);
    assertNear(256 * MIB, large.allocatedBytes(), 64 * KIB);
    assertEquals(small.allocatedBytes().value() / KIB, small.allocatedObjects().value(), 0.01);
    assertEquals(
        large.allocatedBytes().value() / (256 * KIB), large.allocatedObjects().value(), 0.01);
    assertEquals(1, profile.health().coverage().orElseThrow(), 0.15);
  }

  private static void small() {
    churn(256 * KIB, KIB);
  }

  private static void large() {
    churn(256 * KIB, 256 * KIB);
  }

  public static void takesTheRightNumberOfSamplesAtAFineInterval() {
    Sampler sampler = Kit.sampler(4 * KIB);
    Profile before = sampler.snapshot();
    churn(50 * MIB, 64);
    Profile after = sampler.snapshot();
    // On a busy machine the queue may overflow. What it loses was taken too, and is counted.
    long taken =
        arrays(after.since(before)).heap().allocatedBytes().sampleCount()
            + (after.health().lostSamples() - before.health().lostSamples());
    // 12,700 samples with a sigma of 113.
    assertEquals(
        50 * MIB / 64 * -Math.expm1(-64.0 / 4096),
        (double) taken,
        6 * 113,
        after.health()::toString);
  }

  public static void staysUnbiasedWhileTheIntervalChanges() throws InterruptedException {
    Sampler sampler = Kit.sampler(128 * KIB);
    Profile before = sampler.snapshot();
    AtomicBoolean done = new AtomicBoolean();
    AtomicLong otherBytes = new AtomicLong();
    Thread other = new Thread(() -> bystander(done, otherBytes));
    other.start();
    long[] intervals = {8 * KIB, 128 * KIB, 32 * KIB, 128 * KIB};
    for (int phase = 0; phase < 128; phase++) {
      sampler.setIntervalBytes(intervals[phase % intervals.length]);
      phase();
      if (phase % 8 == 7) {
        awaitEmptyQueue();
      }
    }
    done.set(true);
    other.join();
    Profile profile = sampler.snapshot().since(before);
    assertNear(256 * MIB, arraysUnder(profile, "phase").heap().allocatedBytes(), 128 * KIB);
    assertNear(
        (double) otherBytes.get(),
        arraysUnder(profile, "bystander").heap().allocatedBytes(),
        128 * KIB);
  }

  private static void phase() {
    churn(2 * MIB, 128);
  }

  static void bystander(AtomicBoolean done, AtomicLong bytes) {
    while (!done.get() || bytes.get() < 64 * MIB) {
      churn(64 * KIB, 128);
      if (bytes.addAndGet(64 * KIB) % (16 * MIB) == 0) {
        awaitEmptyQueue();
      }
    }
  }

  /** The queue holds a tenth of a second of these threads, and a busy machine stalls for longer. */
  private static void awaitEmptyQueue() {
    Statmem.current().orElseThrow().snapshot();
  }

  public static void keepsLiveSamplesThroughPausesAndIntervalChanges() {
    Sampler sampler = Kit.sampler(16 * KIB);
    Profile before = sampler.snapshotAfterGc();
    List<Object> kept = new ArrayList<>();
    Kit.keep(kept, 32 * MIB, 512);
    sampler.setIntervalBytes(MIB);
    sampler.pause();
    churn(64 * MIB, 512);
    Profile paused = sampler.snapshotAfterGc();
    kept.subList(0, kept.size() / 2).clear();
    Usage halved = arrays(sampler.snapshotAfterGc().since(before)).heap();
    sampler.resume();
    assertTrue(paused.health().liveBackedByCollection());
    assertNear(32 * MIB, arrays(paused.since(before)).heap().liveBytes(), 16 * KIB);
    assertNear(32 * MIB, halved.allocatedBytes(), 16 * KIB);
    assertNear(16 * MIB, halved.liveBytes(), 16 * KIB);
    Reference.reachabilityFence(kept);
  }

  public static void tellsChurnFromWhatSurvives() {
    Sampler sampler = Kit.sampler(0);
    Profile before = sampler.snapshotAfterGc();
    Object[] items = Kit.items(400);
    for (int i = 0; i < 600; i++) {
      Kit.sink = new Kit.Item();
    }
    Kit.sink = null;
    Profile after = sampler.snapshotAfterGc();
    sampler.setIntervalBytes(512 * KIB);
    Usage usage = Kit.itemsOf(after.since(before)).heap();
    assertEquals(400, usage.liveObjects().value());
    // Generational ZGC can't tell, and so has no such figures.
    boolean tells = !Jvm.hasGenerationalZgc();
    // A collection during the loop meets the item in the sink, and the next.
    long others = Kit.otherCollections(before, after);
    assertEquals(tells ? 400 * 16 : 0, usage.survivedBytes().value(), 32.0 * others);
    assertEquals(tells ? 600 * 16 : 0, usage.shortLivedBytes().value(), 32.0 * others);
    Arrays.fill(items, null);
    assertEquals(
        -400, Kit.itemsOf(sampler.snapshotAfterGc().since(after)).heap().liveObjects().value());
    Kit.assertBalanced(after);
    assertThrows(IllegalArgumentException.class, () -> before.since(after));
  }

  public static void garbageBornDuringACycleHasNotSurvivedIt() {
    Sampler sampler = Kit.sampler(0);
    Profile before = sampler.snapshotAfterGc();
    Thread collector =
        new Thread(
            () -> {
              for (int cycle = 0; cycle < 5; cycle++) {
                LockSupport.parkNanos(30_000_000);
                System.gc();
              }
            });
    collector.start();
    do {
      Kit.sink = new Kit.Item();
      LockSupport.parkNanos(100_000);
    } while (collector.isAlive());
    Kit.sink = null;
    Profile after = sampler.snapshotAfterGc();
    sampler.setIntervalBytes(512 * KIB);
    // Each collection meets the item in the sink, and the next.
    assertEquals(
        0,
        Kit.itemsOf(after.since(before)).heap().survivedBytes().value(),
        32.0 * (Kit.otherCollections(before, after) + 1));
  }

  public static void totalsAreCurrentAndMatchASnapshot() {
    Sampler sampler = Kit.sampler(16 * KIB);
    double beforeBytes = sampler.totals().allocatedBytes().value();
    churn(32 * MIB, 256);
    sampler.pause();
    double totalBytes = sampler.totals().allocatedBytes().value();
    Usage snapshot = sampler.snapshotAfterGc().heap();
    Usage totals = sampler.totals();
    sampler.resume();
    assertEquals(32 * MIB, totalBytes - beforeBytes, 0.2 * 32 * MIB);
    assertEquals(snapshot.allocatedBytes().value(), totals.allocatedBytes().value(), 1);
    assertEquals(snapshot.liveBytes().value(), totals.liveBytes().value(), 1);
  }

  public static void measuresWhatATaskAllocatedAndKept() {
    Sampler sampler = Kit.sampler(512 * KIB);
    sampler.setRegionIntervalBytes("task", 0);
    List<Object> kept = new ArrayList<>(100);
    Profile task =
        sampler.measure(
            "task",
            () -> {
              churn(MIB, KIB);
              Kit.keep(kept, 100 * KIB, KIB);
            });
    sampler.clearRegionInterval("task");
    assertEquals(MIB + 100 * KIB, arrays(task).heap().allocatedBytes().value());
    assertEquals(100 * KIB, arrays(task).heap().liveBytes().value());
    assertEquals(
        task.heap().liveBytes().value(),
        sampler.snapshot().measurements().get(0).usage().liveBytes().value());
    assertThrows(
        IOException.class,
        () ->
            sampler.measure(
                "failing",
                () -> {
                  throw new IOException();
                }));
    assertEquals(100, kept.size());
  }
}
