package dev.statmem.jmh.soak;

import dev.statmem.Profile;
import dev.statmem.Region;
import dev.statmem.Resource;
import dev.statmem.Sampler;
import dev.statmem.Statmem;
import dev.statmem.Subscription;
import dev.statmem.export.Format;
import dev.statmem.export.Profiles;
import dev.statmem.jmh.common.Footprint;
import dev.statmem.jmh.common.Sites;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;

/** The steps of the soak. Any may run beside any other, and none keeps more memory over time. */
final class Activities {
  private static final String EXACT_REGION = "exact";
  private static final long[] INTERVALS_BYTES = {1 << 10, 16 << 10, 512 << 10, 8 << 20};
  private static final List<Format> FORMATS = List.of(Format.values());
  private static final double FULL_SHARE = 0.9;
  private static final int BALLAST_PIECE_BYTES = 16 << 10;

  private final Sampler sampler;
  private final AtomicReferenceArray<Object> cache = new AtomicReferenceArray<>(8_192);
  private final List<ThreadFactory> threadKinds = threadKinds();

  Activities(Sampler sampler) {
    this.sampler = sampler;
    sampler.setRegionIntervalBytes(EXACT_REGION, 0);
  }

  /** Garbage, survivors, large arrays and virtual sizes, in many regions and stacks. */
  void allocate() {
    try (Region unused = Statmem.region("request " + random(100));
        Resource unusedLease = Statmem.acquire("lease", random(1 << 20))) {
      Sites.at(random(5_000), 30 + random(100), this::fillCache);
      Statmem.track(new byte[random(100) == 0 ? 1 << 20 : 64], "buffer", random(1 << 20));
    }
  }

  private void fillCache() {
    for (int i = 0; i < 200; i++) {
      cache.set(random(cache.length()), new byte[random(1 << 10)]);
    }
  }

  /** Short threads, virtual ones too. Some end with a region still open. */
  void startThreads() throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      Runnable work =
          () -> {
            Region region = Statmem.region("thread");
            LockSupport.parkNanos(1_000); // A virtual thread may wake on another carrier.
            fillCache();
            if (random(10) > 0) {
              region.close();
            }
          };
      Thread thread = threadKinds.get(random(threadKinds.size())).newThread(work);
      thread.start();
      threads.add(thread);
    }
    for (Thread thread : threads) {
      thread.join();
    }
  }

  /** Samples in a class of a throwaway loader, which would show as growth if it were pinned. */
  void loadClass() throws IOException, ReflectiveOperationException {
    URL[] path = {Guest.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
      Class<? extends Runnable> type =
          loader.loadClass(Guest.class.getName()).asSubclass(Runnable.class);
      Runnable guest = type.getConstructor().newInstance();
      try (Region unused = Statmem.region(EXACT_REGION)) {
        guest.run();
      }
    }
  }

  void changeInterval() throws InterruptedException {
    sampler.setIntervalBytes(INTERVALS_BYTES[random(INTERVALS_BYTES.length)]);
    sampler.setResourceIntervalBytes("lease", random(2) == 0 ? 0 : 1 << 20);
    if (random(10) == 0) {
      sampler.pause();
      try {
        Thread.sleep(10);
      } finally {
        sampler.resume();
      }
    }
  }

  void export() throws IOException {
    Profile profile =
        switch (random(20)) {
          case 0 -> sampler.snapshotWithHolders();
          case 1, 2 -> sampler.snapshotAfterGc();
          default -> sampler.snapshot();
        };
    Profiles.write(profile, FORMATS.get(random(FORMATS.size())), OutputStream.nullOutputStream());
  }

  void listen() throws InterruptedException {
    CountingListener listener = new CountingListener();
    try (Subscription unused = sampler.subscribe(listener)) {
      Thread.sleep(random(1_000));
    }
    listener.awaitBalance();
  }

  /** Keeps the heap nearly full for a second. */
  void fillHeap() throws InterruptedException {
    double roomBytes = FULL_SHARE * Runtime.getRuntime().maxMemory() - Footprint.heapBytesAfterGc();
    List<byte[]> ballast = new ArrayList<>();
    for (long bytes = 0; bytes < roomBytes; bytes += BALLAST_PIECE_BYTES) {
      ballast.add(new byte[BALLAST_PIECE_BYTES]);
    }
    try {
      Thread.sleep(1_000);
    } finally {
      Reference.reachabilityFence(ballast);
    }
  }

  private static List<ThreadFactory> threadKinds() {
    try {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      Object virtual =
          Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
      return List.of(Thread::new, (ThreadFactory) virtual);
    } catch (ReflectiveOperationException noVirtualThreads) {
      return List.of(Thread::new);
    }
  }

  private static int random(int bound) {
    return ThreadLocalRandom.current().nextInt(bound);
  }
}
