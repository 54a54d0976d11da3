package dev.statmem.ledger;

/** A running sum of some of a site's followed samples. It belongs to its ledger's thread. */
final class Holding {
  private int samples;
  private double bytes;

  void add(Entry entry) {
    samples++;
    bytes += bytesOf(entry);
  }

  void remove(Entry entry) {
    // Rounding must not leave a rest behind.
    bytes = --samples == 0 ? 0 : bytes - bytesOf(entry);
  }

  void add(Holding other) {
    samples += other.samples;
    bytes += other.bytes;
  }

  boolean isEmpty() {
    return samples == 0;
  }

  double bytes() {
    return bytes;
  }

  /** An empty resource counts as one byte, so that a leak of them has a weight. */
  private static double bytesOf(Entry entry) {
    return Math.max(1, entry.sizeBytes()) / entry.chance();
  }
}
