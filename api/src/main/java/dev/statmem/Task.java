package dev.statmem;

/**
 * Work for {@link Sampler#measure}.
 *
 * @param <E> what it may throw
 */
@FunctionalInterface
public interface Task<E extends Exception> {
  /** Does the work, on the caller's thread. */
  void run() throws E;
}
