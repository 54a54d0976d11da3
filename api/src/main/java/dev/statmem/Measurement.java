package dev.statmem;

/** What one call of {@link Sampler#measure} found. */
public final class Measurement {
  private final String name;
  private final Usage usage;

  Measurement(String name, Usage usage) {
    this.name = name;
    this.usage = usage;
  }

  /** Returns the task's name, which is also its region. */
  public String name() {
    return name;
  }

  /** Returns what the task allocated on the heap and, as live, what it kept after. */
  public Usage usage() {
    return usage;
  }

  @Override
  public String toString() {
    return name + ": " + usage;
  }
}
