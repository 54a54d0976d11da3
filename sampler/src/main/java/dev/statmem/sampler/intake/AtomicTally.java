package dev.statmem.sampler.intake;

import dev.statmem.internal.model.Tally;
import java.util.concurrent.atomic.AtomicLongArray;

/** A tally that callbacks add to. A reader may see part of a sample that is being added. */
public final class AtomicTally {
  private static final int SAMPLES = 0;
  private static final int BYTES = 1;
  private static final int OBJECTS = 2;
  private static final int BYTES_VARIANCE = 3;
  private static final int OBJECTS_VARIANCE = 4;
  private static final int INTERVAL_MOMENT = 5;

  /** One array, because a callback finds its caches cold. All but the count are doubles. */
  private final AtomicLongArray sums = new AtomicLongArray(INTERVAL_MOMENT + 1);

  void add(long sizeBytes, double chance, long intervalBytes) {
    double count = 1 / chance;
    double countVariance = (1 - chance) * count * count;
    add(BYTES, sizeBytes * count);
    add(OBJECTS, count);
    add(BYTES_VARIANCE, countVariance * sizeBytes * sizeBytes);
    add(OBJECTS_VARIANCE, countVariance);
    add(INTERVAL_MOMENT, sizeBytes * count * intervalBytes);
    // Last here and first in read(), so that a sample that is counted is there in full.
    sums.incrementAndGet(SAMPLES);
  }

  public Tally read() {
    return new Tally(
        sums.get(SAMPLES),
        get(BYTES),
        get(OBJECTS),
        get(BYTES_VARIANCE),
        get(OBJECTS_VARIANCE),
        get(INTERVAL_MOMENT));
  }

  private void add(int sum, double amount) {
    long bits;
    do {
      bits = sums.get(sum);
    } while (!sums.compareAndSet(
        sum, bits, Double.doubleToRawLongBits(Double.longBitsToDouble(bits) + amount)));
  }

  private double get(int sum) {
    return Double.longBitsToDouble(sums.get(sum));
  }
}
