package dev.statmem.jmh.soak;

import dev.statmem.Engine;
import dev.statmem.Estimate;
import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Statmem;
import dev.statmem.jmh.common.Footprint;
import dev.statmem.jmh.common.MeasuredJvm;
import dev.statmem.jmh.common.Sites;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;

/**
 * The soaked JVM that is left alone: 200 threads fill a cache from stacks that never repeat, and
 * nobody asks for a collection. It ends with status 1 if a figure is not true.
 */
final class Unattended {
  /** The cache outlives young collections, so that full ones come by themselves. */
  static final List<String> FLAGS =
      List.of("-XX:+UseSerialGC", "-Xmn16m", "-XX:MaxTenuringThreshold=1");

  private static final int THREADS = 200;
  private static final int ENTRY_BYTES = 64 << 10;
  private static final int HEADER_BYTES = 16;
  private static final int CACHE_ENTRIES = 512;
  private static final int REQUESTS_PER_STACK = 4;
  private static final int FRAMES = 30;
  private static final long REST_NANOS = 400_000_000;
  private static final long INTERVAL_BYTES = 256 << 10;

  private final AtomicReferenceArray<byte[]> cache = new AtomicReferenceArray<>(CACHE_ENTRIES);
  private final AtomicLong requests = new AtomicLong();

  private Unattended() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    try (SoakedSampler soaked = new SoakedSampler(Engine.valueOf(args[0]))) {
      soaked.sampler.setIntervalBytes(INTERVAL_BYTES);
      Unattended service = new Unattended();
      for (int i = 0; i < THREADS; i++) {
        Thread worker = new Thread(service::serve, "worker " + i);
        worker.setDaemon(true);
        worker.start();
      }
      for (int left = Integer.parseInt(args[1]); left > 0; left--) {
        Thread.sleep(Long.parseLong(args[2]));
        long usedBytes = usedBytes();
        Profile profile = soaked.sampler.snapshot();
        service.check(profile, Math.max(usedBytes, usedBytes()));
        MeasuredJvm.reply(Reading.of(Footprint.asLastCollected(), profile.health()).toReply());
      }
    }
  }

  private void serve() {
    while (true) {
      LockSupport.parkNanos(REST_NANOS);
      long request = requests.getAndIncrement();
      int slot = (int) (request % CACHE_ENTRIES);
      Runnable fill = () -> cache.set(slot, new byte[ENTRY_BYTES - HEADER_BYTES]);
      try (Region unused = Statmem.region("request")) {
        Sites.at((int) (request / REQUESTS_PER_STACK), FRAMES, fill);
      }
    }
  }

  private void check(Profile profile, long usedBytes) {
    Estimate live = profile.heap().liveBytes();
    require(live.value() <= usedBytes + 5 * live.standardError(), live + " live in " + usedBytes);
    double trueBytes = (double) requests.get() * ENTRY_BYTES;
    Estimate allocated = profile.inRegion("request").heap().allocatedBytes();
    // Each thread may have begun a request that the snapshot hasn't seen.
    double toleranceBytes = 5 * Math.sqrt(trueBytes * INTERVAL_BYTES) + THREADS * ENTRY_BYTES;
    require(
        Math.abs(allocated.value() - trueBytes) <= toleranceBytes,
        allocated + " allocated, of " + trueBytes);
  }

  private static long usedBytes() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  private static void require(boolean holds, String figures) {
    if (!holds) {
      throw new IllegalStateException("A figure is wrong: " + figures);
    }
  }
}
