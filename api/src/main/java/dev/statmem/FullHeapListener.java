package dev.statmem;

/** Gets a last profile before the heap runs out. See {@link Sampler#whenHeapIsNearlyFull}. */
@FunctionalInterface
public interface FullHeapListener {
  /**
   * Saves the profile. It runs on a thread of Statmem's, and should be quick and allocate little:
   * the program may die at any moment.
   *
   * @throws Exception which is counted, noted in the health and passed to the error handler
   */
  void onNearlyFull(Profile profile) throws Exception;
}
