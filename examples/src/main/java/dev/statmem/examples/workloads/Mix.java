package dev.statmem.examples.workloads;

import dev.statmem.Estimate;
import dev.statmem.Profile;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

/** Allocation patterns whose bytes per site are known, to check a profiler against. */
public enum Mix {
  SMALL(1, 0, "256x32 32x256 8x1024 2x4096"),
  TINY_TO_HUGE(1, 0, "524288x16 8192x1024 64x131072 8x1048576 1x8388608"),
  EQUAL_SHARES(1, 0, "4096x64 32x8192 4x65536 1x262144"),
  INTERLEAVED(1, 0, "300x48 1x32768 100x200 1x131072"),
  KIB_AND_QUARTER_MIB(1, 0, "256x1024 1x262144"),
  RARE_LARGE(1, 0, "6000x96 1x65536"),
  CHANGING(1, 0, "1000x64 100x640", "500x128 1x131072"),
  MANY_THREADS(200, 0, "20x96 1x2048"),
  MANY_THREADS_LARGE(200, 0, "300x64 1x16384"),
  SHORT_THREADS(1, 96 << 10, "1024x32 64x512 8x4096"),
  SHORT_THREADS_TOGETHER(4, 96 << 10, "1024x32 64x512 8x4096"),
  LONGER_THREADS(1, 3 << 20, "32768x32 2048x512 256x4096"),
  /** Meant for {@code -XX:TLABSize=2k -XX:-ResizeTLAB}, where the larger arrays often don't fit. */
  SMALL_TLABS(1, 0, "50x56 2x1400 25x112");

  private static final int ARRAY_HEADER_BYTES = 16;
  private static final int MAX_SITES = 5;
  private static final int PHASE_CHANGES = 8;

  /** Storing here keeps the JIT from removing an allocation. */
  @SuppressWarnings("UnusedVariable")
  private static Object sink = "";

  /** A site: it allocates this many arrays of this size, header included, in each round. */
  private record Step(int site, int count, int sizeBytes) {}

  private final int threads;
  private final long bytesPerThread;

  @SuppressWarnings("ImmutableEnumChecker") // Filled by the constructor only.
  private final List<List<Step>> phases = new ArrayList<>();

  /** With {@code bytesPerThread} above 0, each thread ends after that much and a new one starts. */
  Mix(int threads, long bytesPerThread, String... phases) {
    this.threads = threads;
    this.bytesPerThread = bytesPerThread;
    int site = 0;
    for (String phase : phases) {
      List<Step> steps = new ArrayList<>();
      for (String step : phase.split(" ", -1)) {
        String[] parts = step.split("x", -1);
        steps.add(new Step(site++, Integer.parseInt(parts[0]), Integer.parseInt(parts[1])));
      }
      this.phases.add(steps);
    }
  }

  /** Returns the size of each site's arrays. */
  public int[] sizes() {
    return phases.stream().flatMap(List::stream).mapToInt(Step::sizeBytes).toArray();
  }

  /** Allocates about this much, and returns the exact bytes of each site. */
  public long[] run(long totalBytes) throws InterruptedException {
    AtomicLongArray bytes = new AtomicLongArray(MAX_SITES);
    long shareBytes = bytesPerThread > 0 ? bytesPerThread : totalBytes / threads;
    if (threads == 1 && bytesPerThread == 0) {
      allocate(totalBytes, bytes);
    } else {
      for (long left = totalBytes / (shareBytes * threads); left > 0; left--) {
        runThreads(shareBytes, bytes);
      }
    }
    long[] result = new long[sizes().length];
    for (int site = 0; site < result.length; site++) {
      result[site] = bytes.get(site);
    }
    return result;
  }

  /** Returns the method that a site's frames name. */
  public static String methodOf(int site) {
    return "site" + site;
  }

  /** Returns what a profile says that a site allocated. */
  public static Estimate estimate(Profile profile, int site) {
    return profile
        .filter(
            row -> !row.stack().isEmpty() && row.stack().get(0).methodName().equals(methodOf(site)))
        .heap()
        .allocatedBytes();
  }

  private void runThreads(long shareBytes, AtomicLongArray bytes) throws InterruptedException {
    List<Thread> started = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      Thread thread = new Thread(() -> allocate(shareBytes, bytes));
      thread.start();
      started.add(thread);
    }
    for (Thread thread : started) {
      thread.join();
    }
    if (threads == 1) {
      // Lets the JVM free the last thread, so that the next one reuses its address: the worst case.
      LockSupport.parkNanos(100_000);
    }
  }

  private void allocate(long totalBytes, AtomicLongArray bytes) {
    int parts = phases.size() == 1 ? 1 : PHASE_CHANGES;
    for (int part = 0; part < parts; part++) {
      List<Step> steps = phases.get(part % phases.size());
      long roundBytes = 0;
      for (Step step : steps) {
        roundBytes += (long) step.count * step.sizeBytes;
      }
      long rounds = Math.max(1, totalBytes / parts / roundBytes);
      Step[] round = steps.toArray(new Step[0]);
      for (long i = 0; i < rounds; i++) {
        runRound(round);
      }
      for (Step step : steps) {
        bytes.addAndGet(step.site, rounds * step.count * step.sizeBytes);
      }
    }
  }

  private static void runRound(Step[] steps) {
    for (Step step : steps) {
      int length = step.sizeBytes - ARRAY_HEADER_BYTES;
      for (int i = 0; i < step.count; i++) {
        switch (step.site) {
          case 0 -> site0(length);
          case 1 -> site1(length);
          case 2 -> site2(length);
          case 3 -> site3(length);
          default -> site4(length);
        }
      }
    }
  }

  private static void site0(int length) {
    sink = new byte[length];
  }

  private static void site1(int length) {
    sink = new byte[length];
  }

  private static void site2(int length) {
    sink = new byte[length];
  }

  private static void site3(int length) {
    sink = new byte[length];
  }

  private static void site4(int length) {
    sink = new byte[length];
  }
}
