package dev.statmem.sampler.capture;

import dev.statmem.internal.Tally;
import java.util.concurrent.atomic.AtomicLong;

/** A tally that callbacks add to. A reader may see part of a sample that is being added. */
public final class AtomicTally {
  private final AtomicLong samples = new AtomicLong();
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicLong objects = new AtomicLong();
  private final AtomicLong bytesVariance = new AtomicLong();
  private final AtomicLong objectsVariance = new AtomicLong();
  private final AtomicLong intervalMoment = new AtomicLong();

  void add(long sizeBytes, double chance, long intervalBytes) {
    double countVariance = (1 - chance) / (chance * chance);
    add(bytes, sizeBytes / chance);
    add(objects, 1 / chance);
    add(bytesVariance, countVariance * sizeBytes * sizeBytes);
    add(objectsVariance, countVariance);
    add(intervalMoment, sizeBytes / chance * intervalBytes);
    // Last here and first in read(), so that a sample that is counted is there in full.
    samples.incrementAndGet();
  }

  public Tally read() {
    return new Tally(
        samples.get(),
        get(bytes),
        get(objects),
        get(bytesVariance),
        get(objectsVariance),
        get(intervalMoment));
  }

  private static void add(AtomicLong sum, double amount) {
    long bits;
    do {
      bits = sum.get();
    } while (!sum.compareAndSet(
        bits, Double.doubleToRawLongBits(Double.longBitsToDouble(bits) + amount)));
  }

  private static double get(AtomicLong sum) {
    return Double.longBitsToDouble(sum.get());
  }
}
