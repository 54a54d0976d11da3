package dev.statmem;

import dev.statmem.internal.spi.Checks;

/** An open region. Not for users to implement: it may gain methods. */
public interface Region extends AutoCloseable {
  /**
   * Labels this entry, with a trace id for example, in case it is one of the region's {@linkplain
   * Profile#heaviestEntries heaviest}. Any thread may call it. Returns this region.
   *
   * @throws NullPointerException if the label is null
   * @throws IllegalArgumentException if it is empty
   */
  default Region label(String label) {
    Checks.name(label, "label");
    return this;
  }

  /**
   * Leaves the region, and any still open inside it. It never throws: a close that is repeated, out
   * of order or on another thread is counted in {@link Health#regionMisuses()}.
   */
  @Override
  void close();
}
