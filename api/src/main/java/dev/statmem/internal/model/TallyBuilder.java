package dev.statmem.internal.model;

/** A {@link Tally} in the making. It belongs to one thread. */
public final class TallyBuilder {
  private long samples;
  private double bytes;
  private double objects;
  private double bytesVariance;
  private double objectsVariance;
  private double intervalMoment;

  /** Adds one sample, by the Horvitz-Thompson rule. */
  public void addSample(long sizeBytes, double chance, long intervalBytes) {
    addWeighted(sizeBytes, 1 / chance, (1 - chance) / (chance * chance), intervalBytes);
  }

  /** Adds one sample that stands for {@code count} objects, with that count's variance. */
  public void addWeighted(long sizeBytes, double count, double countVariance, long intervalBytes) {
    samples++;
    bytes += count * sizeBytes;
    objects += count;
    bytesVariance += countVariance * sizeBytes * sizeBytes;
    objectsVariance += countVariance;
    intervalMoment += count * sizeBytes * intervalBytes;
  }

  public void add(Tally tally) {
    samples += tally.samples();
    bytes += tally.bytes();
    objects += tally.objects();
    bytesVariance += tally.bytesVariance();
    objectsVariance += tally.objectsVariance();
    intervalMoment += tally.intervalMoment();
  }

  public long samples() {
    return samples;
  }

  public double bytes() {
    return bytes;
  }

  public Tally build() {
    return samples == 0
        ? Tally.ZERO
        : new Tally(samples, bytes, objects, bytesVariance, objectsVariance, intervalMoment);
  }
}
