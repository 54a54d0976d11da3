package dev.statmem;

/** An open region. Not for users to implement: it may gain methods. */
public interface Region extends AutoCloseable {
  /**
   * Leaves the region, and any still open inside it. It never throws: a close that is repeated, out
   * of order or on another thread is counted in {@link Health#regionMisuses()}.
   */
  @Override
  void close();
}
