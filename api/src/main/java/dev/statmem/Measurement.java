package dev.statmem;

/**
 * What one call of {@link Sampler#measure} found.
 *
 * @param name the task's name, which is also its region
 * @param usage what the task allocated on the heap and, as live, what it kept after
 * @param timeNanos when the task ended
 * @param resolutionBytes the interval that it ran at
 */
public record Measurement(String name, long timeNanos, Usage usage, double resolutionBytes) {

  @Override
  public String toString() {
    return name + ": " + usage;
  }
}
