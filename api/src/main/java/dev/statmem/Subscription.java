package dev.statmem;

/** A listener's place at the sampler. Not for users to implement: it may gain methods. */
public interface Subscription extends AutoCloseable {
  /** Returns how many samples the listener never heard of because it had fallen behind. */
  long missedSamples();

  /** Returns how many of the listener's calls threw. */
  long failures();

  /**
   * Delivers what is pending, then {@code onAbandoned} for each sample still followed. It waits for
   * that, unless the listener itself calls it. After two seconds the listener is interrupted and
   * its pending births count as missed; after a third it is left to finish alone.
   */
  @Override
  void close();
}
