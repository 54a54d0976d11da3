package dev.statmem.tests.process;

import static dev.statmem.tests.process.KindScenarios.under;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Sampler;
import dev.statmem.Site;
import dev.statmem.Statmem;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.zip.Deflater;

/** They run under the agent with {@code malloc=true} and the default interval. */
public final class MallocScenarios {
  private static final long MIB = 1 << 20;
  private static final long INTERVAL_BYTES = 512 << 10;
  private static final int WAYS = 7;

  static {
    System.load(System.getProperty("scenario.library"));
  }

  private MallocScenarios() {}

  private static native long take(int way, long bytes);

  private static native void give(int way, long block);

  private static native long grow(long block, long bytes);

  private static native void keepString(long bytes);

  private static native void takeInCritical(byte[] array, int count, long bytes);

  private static native void takeOnAThreadOfCs(long bytes);

  private static native boolean isHooked();

  private static Sampler sampler() {
    return Statmem.current().orElseThrow();
  }

  private static void assertNear(long trueBytes, Estimate estimate) {
    double tolerance = 5.5 * Math.sqrt((double) trueBytes * INTERVAL_BYTES);
    assertEquals((double) trueBytes, estimate.value(), tolerance, estimate::toString);
  }

  private static void onThreads(Runnable work) throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      threads.add(new Thread(work));
      threads.get(i).start();
    }
    for (Thread thread : threads) {
      thread.join();
    }
  }

  private static void churn(int way, long bytes, int count) {
    for (int i = 0; i < count; i++) {
      give(way, take(way, bytes));
    }
  }

  public static void eachWayIsCountedOnceOnManyThreads() throws InterruptedException {
    for (int way = 0; way < WAYS; way++) {
      int chosen = way;
      long bytes = 512L << way;
      Profile before = sampler().snapshot();
      onThreads(() -> churn(chosen, bytes, (int) (32 * MIB / bytes)));
      Profile taken = under(sampler().snapshot().since(before), "churn");
      assertNear(512 * MIB, taken.resource("malloc").allocatedBytes());
      assertEquals(0, taken.resource("malloc").liveBytes().value());
      assertEquals(
          List.of("libblocks.so"), taken.sites("malloc").stream().map(Site::type).toList());
    }
  }

  private static void keep(ConcurrentLinkedQueue<Long> blocks) {
    for (int i = 0; i < 1_024; i++) {
      blocks.add(take(0, 32 << 10));
    }
  }

  public static void aBlockIsLiveUntilAnyThreadFreesIt() throws InterruptedException {
    ConcurrentLinkedQueue<Long> blocks = new ConcurrentLinkedQueue<>();
    onThreads(() -> keep(blocks));
    assertNear(512 * MIB, under(sampler().snapshot(), "keep").resource("malloc").liveBytes());
    blocks.forEach(block -> give(0, block));
    assertEquals(0, under(sampler().snapshot(), "keep").resource("malloc").liveBytes().value());

    long block = grow(take(0, 32 * MIB), 64 * MIB);
    Profile profile = under(sampler().snapshot(), "aBlockIsLiveUntilAnyThreadFreesIt");
    assertEquals(64 * MIB, profile.resource("malloc").liveBytes().value(), 1);
    give(0, block);
  }

  private static Site ofSize(long bytes) {
    List<Site> sites = sampler().snapshot().sites("malloc");
    return sites.stream()
        .filter(site -> Math.abs(site.usage().liveBytes().value() - bytes) < 1)
        .findFirst()
        .orElseThrow(() -> new AssertionError(sites));
  }

  public static void theLibraryIsNamedWithOrWithoutAStack() {
    assertTrue(ofSize(64 * MIB).stack().toString().contains("System.load"));

    takeOnAThreadOfCs(33 * MIB);
    assertEquals(List.of(), ofSize(33 * MIB).stack());
    assertEquals("libblocks.so", ofSize(33 * MIB).type());

    try (Region unused = Statmem.region("text")) {
      keepString(35 * MIB);
    }
    assertEquals("libblocks.so", ofSize(35 * MIB).type());
    assertEquals("keepString", ofSize(35 * MIB).stack().get(0).methodName());
    assertEquals(
        Boolean.getBoolean("checked") ? List.of() : List.of("text"), ofSize(35 * MIB).regions());
  }

  public static void aCriticalSectionIsSafeWhileOthersCollect() throws InterruptedException {
    Thread collects =
        new Thread(
            () -> {
              for (int i = 0; i < 10; i++) {
                System.gc();
              }
            });
    collects.start();
    onThreads(() -> takeInCritical(new byte[100], 8_192, 4_096));
    collects.join();
    assertNear(
        512 * MIB,
        under(sampler().snapshot(), "takeInCritical").resource("malloc").allocatedBytes());
  }

  private static void useOtherKinds() {
    for (int i = 0; i < 200; i++) {
      new Deflater().end();
      ByteBuffer.allocateDirect(256 << 10);
    }
  }

  public static void noByteIsInAnotherKindToo() {
    useOtherKinds();
    Profile profile = under(sampler().snapshot(), "useOtherKinds");
    assertNear(50 * MIB, profile.resource("direct").allocatedBytes());
    assertNear(200 * (262 << 10), profile.resource("zlib").allocatedBytes());
    // Loading their classes takes well under an interval of malloc.
    assertEquals(0, profile.resource("malloc").allocatedBytes().value(), 10.0 * INTERVAL_BYTES);
  }

  /** Tells whether the library is hooked, for each line of its input. */
  static void answers() throws IOException {
    for (int asked = 0; ; asked++) {
      System.out.println(asked + " hooked " + isHooked());
      if (System.in.read() < 0) {
        return;
      }
      take(0, 48 * MIB);
    }
  }
}
