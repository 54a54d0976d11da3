package dev.statmem.tests.longruns;

import static dev.statmem.tests.contract.Kit.KIB;
import static dev.statmem.tests.contract.Kit.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.Site;
import dev.statmem.Statmem;
import dev.statmem.Subscription;
import dev.statmem.tests.contract.Kit;
import dev.statmem.tests.contract.Stall;
import dev.statmem.tests.harness.Scenarios;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerDelegate;
import javax.management.MBeanServerNotification;
import javax.management.ObjectName;

/** What a sampler that is left alone does about full tables, the program's code and starvation. */
public final class FailureScenarios {
  private FailureScenarios() {}

  public static void aLeakAfterTenTimesMaxSitesIsNamed() {
    int maxSites = 100;
    Sampler sampler =
        Kit.fresh(Scenarios.options().withIntervalBytes(16 * KIB).withMaxSites(maxSites));
    Profile early = sampler.snapshot();
    for (int stack = 0; stack < 10 * maxSites; stack++) {
      branch(stack, 10, 256 * KIB);
      early = stack == maxSites / 2 ? sampler.snapshot() : early;
    }
    List<Object> kept = new ArrayList<>();
    leak(kept);
    Profile profile = sampler.snapshotAfterGc();
    Kit.assertNear(32 * MIB, Kit.arraysUnder(profile, "leak").heap().liveBytes(), 16 * KIB);
    Kit.assertNear((250 + 32) * MIB, profile.heap().allocatedBytes(), 16 * KIB);
    assertTrue(Kit.counter(profile, "evictedSites") > 0);
    assertTrue(profile.sites().stream().anyMatch(Site::isOverflow));
    Profile since = profile.since(early);
    assertEquals(
        profile.heap().allocatedBytes().value() - early.heap().allocatedBytes().value(),
        since.heap().allocatedBytes().value(),
        1);
    assertTrue(since.sites().stream().allMatch(site -> site.usage().allocatedBytes().value() >= 0));
    Kit.assertBalanced(profile);
    Reference.reachabilityFence(kept);
  }

  /** It allocates too little for a collection, so every site in the table has followed samples. */
  public static void aLeakAfterATableOfUncollectedGarbageIsNamed() {
    Sampler sampler = Kit.fresh(Scenarios.options().withIntervalBytes(KIB).withMaxSites(100));
    List<Object> kept = new ArrayList<>(KIB);
    sampler.snapshotAfterGc();
    for (int stack = 0; stack < 256; stack++) {
      branch(stack, 8, 4 * KIB);
    }
    Kit.keep(kept, MIB, KIB);
    Profile uncollected = sampler.snapshot();
    Profile profile = sampler.snapshotAfterGc();
    Kit.assertNear(MIB, Kit.arraysUnder(profile, "keep").heap().liveBytes(), KIB);
    Kit.assertNear(MIB, Kit.arraysUnder(uncollected, "keep").heap().liveBytes(), KIB);
    Kit.assertBalanced(profile);
    Reference.reachabilityFence(kept);
  }

  @SuppressWarnings("DuplicateBranches") // Their line numbers differ.
  private static void branch(int bits, int levels, int bytes) {
    if (levels == 0) {
      Kit.churn(bytes, KIB);
    } else if ((bits & 1) == 0) {
      branch(bits >> 1, levels - 1, bytes);
    } else {
      branch(bits >> 1, levels - 1, bytes);
    }
  }

  private static void leak(List<Object> kept) {
    Kit.keep(kept, 32 * MIB, KIB);
  }

  /** It must be the first in its JVM to ask for the server, as it is by its name. */
  public static void aFirstMBeanServerAtIntervalZeroLosesNothing() {
    Sampler sampler = Kit.fresh(Scenarios.options().withIntervalBytes(0));
    ManagementFactory.getPlatformMBeanServer();
    Kit.sink = Kit.items(1000);
    Profile profile = sampler.snapshot();
    assertEquals(0, profile.health().lostSamples());
    assertEquals(1000, Kit.itemsOf(profile).heap().allocatedObjects().value());
  }

  public static void aRegistrationListenerMayReadTheNewBean() throws Exception {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    CompletableFuture<Object> read = new CompletableFuture<>();
    Statmem.current().ifPresent(Sampler::close);
    server.addNotificationListener(
        MBeanServerDelegate.DELEGATE_NAME,
        (event, unused) -> {
          ObjectName name = ((MBeanServerNotification) event).getMBeanName();
          try {
            if (!read.isDone()) {
              for (var attribute : server.getMBeanInfo(name).getAttributes()) {
                server.getAttribute(name, attribute.getName());
              }
              read.complete(name.getDomain());
            }
          } catch (JMException e) {
            read.completeExceptionally(e);
          }
        },
        null,
        null);
    Sampler sampler = Kit.fresh(Scenarios.options());
    assertEquals("dev.statmem", read.get(15, TimeUnit.SECONDS));
    assertFalse(sampler.snapshot().health().failed());
  }

  public static void aStarvedAggregatorCatchesUpExactly() throws ReflectiveOperationException {
    Sampler sampler = Kit.fresh(Scenarios.options().withIntervalBytes(0));
    try (Stall stall = new Stall(sampler)) {
      Kit.sink = Kit.items(1000);
    }
    Profile profile = sampler.snapshot();
    assertEquals(1000, Kit.itemsOf(profile).heap().allocatedObjects().value());
    assertFalse(profile.health().inexact());
  }

  public static void aListenersFailureReachesTheHealthAndTheHandler() throws InterruptedException {
    BlockingQueue<Throwable> heard = new LinkedBlockingQueue<>();
    List<String> threads = new ArrayList<>();
    Sampler sampler =
        Kit.fresh(
            Scenarios.options()
                .withErrorHandler(
                    failure -> {
                      threads.add(Thread.currentThread().getName());
                      // A handler may use the sampler, and may fail.
                      threads.add("failed: " + Statmem.current().orElseThrow().health().failed());
                      heard.add(failure);
                      throw new ArithmeticException("the handler's own");
                    }));
    RuntimeException thrown = new IllegalStateException("no such order");
    try (Subscription unused =
        sampler.subscribe(
            sample -> {
              throw thrown;
            })) {
      Kit.churn(64 * MIB, 16 * MIB);
      assertSame(thrown, heard.poll(60, TimeUnit.SECONDS));
    }
    assertEquals(List.of("statmem-errors", "failed: false"), threads.subList(0, 2));
    List<String> notes =
        sampler.health().notes().stream().filter(note -> note.contains("no such order")).toList();
    assertEquals(1, notes.size(), notes::toString);
    assertTrue(notes.get(0).contains("FailureScenarios.aListenersFailure"), notes.get(0));
  }

  public static void pauseAndHealthCanBeRead() {
    Sampler sampler = Kit.fresh(Scenarios.options().withIntervalBytes(64 * KIB));
    assertFalse(sampler.isPaused());
    Kit.churn(8 * MIB, KIB);
    sampler.pause();
    assertTrue(sampler.isPaused());
    assertEquals(sampler.snapshot().health().followedSamples(), sampler.health().followedSamples());
    sampler.resume();
    assertFalse(sampler.isPaused());
    sampler.close();
    assertEquals(sampler.snapshot().health(), sampler.health());
  }

  public static void aDeletedLogFolderIsNoted() throws IOException, InterruptedException {
    Path log = Files.createDirectory(Path.of("logs")).resolve("run.smlog");
    Sampler sampler = Kit.fresh(Scenarios.options().withLog(log));
    Files.delete(log);
    Files.delete(log.getParent());
    Kit.await("a note", () -> sampler.health().notes().toString().contains("has been deleted"));
  }

  static void aSnapshotThatIsNeverAnsweredFailsAndSaysSo() throws ReflectiveOperationException {
    Sampler sampler = Kit.fresh(Scenarios.options());
    Kit.churn(64 * MIB, MIB);
    try (Stall stall = new Stall(sampler)) {
      assertTrue(sampler.snapshot().health().failed());
    }
    Profile profile = sampler.snapshot();
    assertFalse(profile.health().failed());
    assertFalse(profile.sites().isEmpty());
  }
}
