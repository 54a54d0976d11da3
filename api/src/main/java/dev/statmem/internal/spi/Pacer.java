package dev.statmem.internal.spi;

import java.util.List;

/** Holds up the threads of a test while its heap is looked at. */
public interface Pacer {
  /**
   * Is called for each heap sample inside its {@code new}, once the sample is queued. It must take
   * no lock, load no class and throw nothing.
   */
  void sampled(List<String> regions, long sizeBytes);
}
