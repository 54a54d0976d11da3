package dev.statmem;

/**
 * A virtual size that counts as live. Handles may be shared, so their identity means nothing. Not
 * for users to implement: it may gain methods.
 */
public interface Resource extends AutoCloseable {
  /**
   * Releases this size and takes the new one under the caller's stack, as {@code realloc} would.
   * Don't call it on a closed handle.
   *
   * @return the handle to use from now on
   * @throws IllegalArgumentException if the size is negative
   */
  Resource resize(long sizeBytes);

  /** Releases the size. A second close does nothing. */
  @Override
  void close();
}
