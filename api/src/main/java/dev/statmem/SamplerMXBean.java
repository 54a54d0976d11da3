package dev.statmem;

import java.util.List;
import java.util.Map;

/**
 * The running sampler as JMX clients see it. Figures are those of {@link Sampler#totals()} and
 * {@link Health}. Not for users to implement: it may gain methods.
 */
public interface SamplerMXBean {
  /** The bean's name in the platform MBean server. */
  String OBJECT_NAME = "dev.statmem:type=Sampler";

  long getIntervalBytes();

  /**
   * Changes the interval.
   *
   * @throws IllegalArgumentException if the interval is negative
   */
  void setIntervalBytes(long meanBytes);

  boolean isPaused();

  void pause();

  void resume();

  long getAllocatedBytes();

  long getAllocatedBytesStandardError();

  long getAllocatedObjects();

  long getLiveBytes();

  long getLiveBytesStandardError();

  long getLiveObjects();

  long getSampleCount();

  String getEngine();

  /** Returns {@link Health#coverage()}, or NaN where that is empty. */
  double getCoverage();

  Map<String, Long> getCounters();

  List<String> getNotes();

  /**
   * Runs {@link Sampler#snapshotWithHolders()}, which pauses the program. It returns lines of text:
   * the verdict, the largest holders with what they hold, and the profile's notes.
   */
  default List<String> findHolders() {
    return List.of();
  }
}
