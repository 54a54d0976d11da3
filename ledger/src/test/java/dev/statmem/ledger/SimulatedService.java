package dev.statmem.ledger;

import static dev.statmem.ledger.SimulatedProgram.DEFAULT_INTERVAL_BYTES;

import dev.statmem.Verdict;
import dev.statmem.internal.model.HeapUse;

/**
 * A service that nobody marks, under a model of one collector. It starts up with a few whole-heap
 * collections, fills a cache, promotes garbage, and may leak. The seed picks all its sizes.
 */
final class SimulatedService {
  /** When each collects the whole heap, and how much of the heap its young generation takes. */
  enum Collector {
    /** Cycles start at 45%, run back to back above that, and spare what died meanwhile. */
    G1(0.45, 0.3),
    /** The survivor spaces adapt, so eden varies. */
    PARALLEL(0.7, 0.25),
    SERIAL(0.69, 0.28);

    final double wholeFromShare;
    final double edenShare;

    Collector(double wholeFromShare, double edenShare) {
      this.wholeFromShare = wholeFromShare;
      this.edenShare = edenShare;
    }
  }

  private static final int CACHE_SITES = 4;
  private static final double OUT_OF_MEMORY_SHARE = 0.99;

  private final SimulatedProgram program;
  private final Collector collector;
  private final double limitBytes;
  private final int garbageSite;
  private final int leakSite;
  private final int[] cacheSites = new int[CACHE_SITES];

  /** Allocation is the clock: this many bytes take a second. */
  private final double bytesPerSecond;

  private final double workBytes;
  private final double cacheCapacityBytes;
  private final double promotedShare;
  private double leakedShare;

  private double baseBytes;
  private double cacheBytes;
  private double garbageBytes;
  private double leakedBytes;
  private double seconds;
  private double leakSeconds;
  private long pausedNanos;

  /**
   * @param fullShare how full the heap is once the cache is, or 0 to let the seed pick
   */
  SimulatedService(long seed, Collector collector, double fullShare) {
    this.collector = collector;
    program = new SimulatedProgram(seed, DEFAULT_INTERVAL_BYTES);
    limitBytes = between(128 << 20, 512 << 20);
    bytesPerSecond = limitBytes * between(0.05, 1);
    workBytes = limitBytes * between(20, 150);
    garbageSite = program.site("Garbage");
    leakSite = program.site("Leak");
    for (int i = 0; i < CACHE_SITES; i++) {
      cacheSites[i] = program.site("Cache");
    }
    startUp();
    double share = fullShare > 0 ? fullShare : between(0.3, 0.8);
    cacheCapacityBytes = share * limitBytes - baseBytes;
    // The cache is full within the first quarter of the work, and turns over at the same pace.
    promotedShare = cacheCapacityBytes / (workBytes * between(0.03, 0.25));
  }

  double between(double least, double most) {
    return least * Math.pow(most / least, program.random.nextDouble());
  }

  private void startUp() {
    double bytes = limitBytes * between(0.05, 0.25);
    int collections = program.random.nextInt(2, 6);
    for (int i = 0; i < collections; i++) {
      program.leak(program.site("StartUp"), (long) (bytes / collections));
      program.churn(garbageSite, (long) (4 * bytes / collections));
      baseBytes += bytes / collections;
      point(between(0.3, 1.5), /* whole= */ true);
    }
  }

  /** Leaks at a pace that would take this share of the room that is left by the run's end. */
  SimulatedService leaking(double shareOfRoom) {
    leakedShare = shareOfRoom * (limitBytes - baseBytes - cacheCapacityBytes) / workBytes;
    return this;
  }

  /**
   * Runs until the work is done or the heap has run out. Half of the runs end with a collection.
   */
  Verdict run() {
    double startSeconds = seconds;
    for (double done = 0; done < workBytes && !hasRunOut(); ) {
      double edenBytes = Math.min(limitBytes * collector.edenShare, limitBytes - usedBytes());
      // Collections within 100 ms share a point, so a crowded heap gives no more than that.
      edenBytes = Math.max(edenBytes * (collector == Collector.SERIAL ? 1 : between(0.6, 1)), 0);
      edenBytes = Math.max(edenBytes, Math.min(0.02 * limitBytes, limitBytes - liveBytes()));
      double diedBytes = work(edenBytes);
      done += edenBytes;
      boolean whole = usedBytes() > collector.wholeFromShare * limitBytes;
      if (whole) {
        boolean concurrent = collector == Collector.G1 && usedBytes() < 0.95 * limitBytes;
        sweep(concurrent ? diedBytes * program.random.nextDouble() : 0);
      }
      // A whole collection takes about a second for each 500 MB.
      double pauseSeconds = whole ? liveBytes() / 5e8 : 0;
      pausedNanos += (long) (pauseSeconds * 1e9);
      point(edenBytes / bytesPerSecond + pauseSeconds, whole);
    }
    leakSeconds = seconds - startSeconds;
    if (program.random.nextBoolean()) {
      sweep(0);
      point(0.1, /* whole= */ true);
    }
    return program.verdict();
  }

  /** Returns the bytes that the cache has evicted. */
  private double work(double bytes) {
    double promotedBytes = bytes * promotedShare;
    for (int site : cacheSites) {
      program.allocate(site, (long) (promotedBytes / CACHE_SITES));
    }
    double evictedBytes = Math.max(0, cacheBytes + promotedBytes - cacheCapacityBytes);
    cacheBytes += promotedBytes - evictedBytes;
    garbageBytes += evictedBytes;
    program.leak(leakSite, (long) (bytes * leakedShare));
    leakedBytes += bytes * leakedShare;
    program.churn(garbageSite, (long) (bytes * (1 - promotedShare - leakedShare)));
    return evictedBytes;
  }

  private void sweep(double sparedBytes) {
    for (int site : cacheSites) {
      program.free(site, (garbageBytes - sparedBytes) / (cacheBytes + garbageBytes));
    }
    garbageBytes = sparedBytes;
  }

  private void point(double afterSeconds, boolean whole) {
    seconds += afterSeconds;
    program.nanosPerPoint = (long) (afterSeconds * 1e9);
    program.heapUse =
        new HeapUse(
            (long) usedBytes(), (long) limitBytes, false, whole && garbageBytes == 0, pausedNanos);
    program.collect(whole, null);
  }

  private double liveBytes() {
    return baseBytes + cacheBytes + leakedBytes;
  }

  private double usedBytes() {
    return liveBytes() + garbageBytes;
  }

  boolean hasRunOut() {
    return liveBytes() > OUT_OF_MEMORY_SHARE * limitBytes;
  }

  double leakedBytesPerMinute() {
    return 60 * leakedBytes / leakSeconds;
  }
}
