package dev.statmem.tests.unattended;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Profile;
import dev.statmem.Sampler;
import dev.statmem.SamplerMXBean;
import dev.statmem.Statmem;
import dev.statmem.Subscription;
import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.tests.harness.Scenarios;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.JMX;
import javax.management.ObjectName;

/** The watch on a nearly full heap, and the search over JMX, from the program's own code. */
@SuppressWarnings("JdkObsolete") // It grows without copying.
public final class FullHeapScenarios {
  private static final int CHUNK_BYTES = 4 << 10;
  private static final LinkedList<byte[]> HOARD = new LinkedList<>();

  private FullHeapScenarios() {}

  private static void fillTo(double share) {
    long chunks = (long) (share * Runtime.getRuntime().maxMemory() / CHUNK_BYTES);
    while (HOARD.size() > chunks) {
      HOARD.removeLast();
    }
    while (HOARD.size() < chunks) {
      HOARD.add(new byte[CHUNK_BYTES - 40]);
    }
  }

  public static void itRingsOnceAndAgainOnlyAfterARecovery() throws InterruptedException {
    fillTo(0);
    BlockingQueue<String> heard = new LinkedBlockingQueue<>();
    try (Sampler sampler = Statmem.start(Scenarios.options())) {
      Subscription broken =
          sampler.whenHeapIsNearlyFull(
              false,
              profile -> {
                throw new IOException("the disk is full");
              });
      sampler.whenHeapIsNearlyFull(
          true, profile -> heard.add(profile.sites().get(0).holders().toString()));
      System.gc();
      double otherShare = (double) Jvm.heapBytesInUse() / Runtime.getRuntime().maxMemory();
      for (int episode = 1; episode <= 2; episode++) {
        fillTo(0.5);
        sampler.snapshotAfterGc();
        fillTo(0.91 - otherShare);
        sampler.snapshotAfterGc();
        assertEquals("[static FullHeapScenarios.HOARD -> LinkedList]", heard.take());
        for (int again = 0; again < 3; again++) {
          sampler.snapshotAfterGc();
          Thread.sleep(100);
        }
        assertEquals(episode, broken.failures());
        assertEquals(List.of(), List.copyOf(heard));
      }
      fillTo(0);
      assertTrue(sampler.health().notes().toString().contains("the disk is full"));
    }
  }

  public static void theProgramDiesNoSoonerForBeingWatched() throws InterruptedException {
    try (Sampler sampler = Statmem.start(Scenarios.options())) {
      int unwatched = chunksAtDeath(sampler);
      sampler.whenHeapIsNearlyFull(false, profile -> {});
      int watched = chunksAtDeath(sampler);
      // G1 may die two of its 96 regions sooner or later.
      assertTrue(watched > 0.95 * unwatched, watched + " of " + unwatched);
    }
  }

  private static int chunksAtDeath(Sampler sampler) throws InterruptedException {
    fillTo(0.6);
    sampler.snapshotAfterGc();
    Thread.sleep(300);
    try {
      fillTo(1);
      throw new AssertionError("the heap held too much");
    } catch (OutOfMemoryError expected) {
      int chunks = HOARD.size();
      HOARD.clear();
      return chunks;
    }
  }

  public static void aClosedSamplerWatchesNothing() {
    Sampler sampler = Statmem.start(Scenarios.options());
    sampler.whenHeapIsNearlyFull(false, Profile::verdict);
    sampler.close();
    assertThrows(
        IllegalStateException.class, () -> sampler.whenHeapIsNearlyFull(false, Profile::verdict));
    assertTrue(
        Thread.getAllStackTraces().keySet().stream()
            .noneMatch(thread -> thread.getName().equals("statmem-watch")));
  }

  public static void theBeanFindsHolders() throws Exception {
    ManagementFactory.getPlatformMBeanServer();
    try (Sampler unused = Statmem.start(Scenarios.options())) {
      fillTo(0.4);
      List<String> lines =
          JMX.newMXBeanProxy(
                  ManagementFactory.getPlatformMBeanServer(),
                  new ObjectName(SamplerMXBean.OBJECT_NAME),
                  SamplerMXBean.class)
              .findHolders();
      assertTrue(
          lines
              .get(1)
              .matches(
                  ".* MiB held by static FullHeapScenarios.HOARD -> LinkedList; clearing .*HOARD frees .*"),
          lines::toString);
      fillTo(0);
    }
  }
}
