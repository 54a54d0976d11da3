package dev.statmem;

/**
 * The running sampler. Not for users to implement: it may gain methods.
 *
 * <p>After {@link #close()}, {@code totals} and the snapshots return the final figures and settings
 * have no effect.
 *
 * <p>A snapshot never throws, and never waits for Statmem's own thread for more than 20 seconds.
 * One that fails is empty, and has {@link Health#failed()}.
 */
public interface Sampler extends AutoCloseable {
  /** Returns the mean bytes between samples. Under a budget of samples it follows the load. */
  long intervalBytes();

  /**
   * Sets the mean bytes between samples; 0 records every allocation. It holds at once on this
   * thread and on new ones, and on others from their next sample. Estimates stay unbiased, and live
   * samples are kept.
   *
   * @throws IllegalArgumentException if the interval is negative
   */
  void setIntervalBytes(long meanBytes);

  /**
   * Gives a region its own interval, wherever it is open. The innermost open region that has one
   * decides. It costs other threads nothing, but for the cases in the manual's page on regions.
   *
   * @throws NullPointerException if the name is null
   * @throws IllegalArgumentException if the name is empty or the interval negative
   * @throws IllegalStateException if too many regions have an interval of their own
   */
  void setRegionIntervalBytes(String region, long meanBytes);

  /**
   * Undoes {@link #setRegionIntervalBytes}.
   *
   * @throws NullPointerException if the name is null
   * @throws IllegalArgumentException if it is empty
   */
  void clearRegionInterval(String region);

  /**
   * Gives a resource kind its own interval; 0 follows every one.
   *
   * @throws NullPointerException if the kind is null
   * @throws IllegalArgumentException if the kind is empty or the interval negative
   * @throws IllegalStateException if too many kinds have an interval of their own
   */
  void setResourceIntervalBytes(String kind, long meanBytes);

  /**
   * Undoes {@link #setResourceIntervalBytes}.
   *
   * @throws NullPointerException if the kind is null
   * @throws IllegalArgumentException if it is empty
   */
  void clearResourceInterval(String kind);

  /** Takes no new samples until {@link #resume()}. Deaths are still counted. */
  void pause();

  /** Undoes {@link #pause()}. */
  void resume();

  /**
   * Returns whether no new samples are taken: after {@link #pause()}, and after {@link #close()}.
   */
  boolean isPaused();

  /** Returns the health that a {@link #snapshot()} would have now, without copying any site. */
  Health health();

  /**
   * Returns the heap totals without waiting for anything, so it can be called on every request.
   * Allocated figures are current; deaths show about 100 ms after a collection.
   */
  Usage totals();

  /**
   * Returns everything since the start, including all that this thread allocated before the call.
   * It runs no collection, so "live" means "not yet collected", and it resets nothing.
   */
  Profile snapshot();

  /**
   * Runs a full collection, waits until the deaths are counted, and takes a snapshot. As live it
   * counts what was allocated before the collection began, and outlived it.
   */
  Profile snapshotAfterGc();

  /**
   * Takes a snapshot of what is reachable, and finds what keeps it alive. It also has rows for the
   * heap that is older than sampling.
   *
   * <p>On Linux a copy of the process does that if there is room, and the program pauses only for
   * the copying. Otherwise it pauses for a full collection and the search, within {@link
   * SamplerOptions#withHolderBudget}.
   */
  Profile snapshotWithHolders();

  /**
   * Runs a task in a region between two full collections. The result holds what the task allocated
   * and, as live, how much of that was kept. Later snapshots list it in {@link
   * Profile#measurements()}.
   *
   * @throws E whatever the task throws
   * @throws NullPointerException if the name or the task is null
   * @throws IllegalArgumentException if the name is empty
   */
  <E extends Exception> Profile measure(String name, Task<E> task) throws E;

  /**
   * Tells a listener of the samples taken from now on.
   *
   * @throws IllegalStateException if the sampler is closed or has 64 listeners already
   * @throws NullPointerException if the listener is null
   */
  <T> Subscription subscribe(SampleListener<T> listener);

  /**
   * Calls a listener with a profile when the heap is about 90% full: once, and again only after the
   * heap has been under 75%. An {@code OutOfMemoryError} of the heap's calls it too. No collection
   * is run and no thread is held back for that profile, so a fast leak may end the program first.
   *
   * @param findHolders whether the profile has holders. The search gets the budget of {@link
   *     SamplerOptions#withHolderBudget} if the verdict has been GROWING, and otherwise runs only
   *     if it is expected to take under 250 ms. Listeners that want none are called before it.
   * @throws IllegalStateException if the sampler is closed or has 16 such listeners already
   * @throws NullPointerException if the listener is null
   */
  Subscription whenHeapIsNearlyFull(boolean findHolders, FullHeapListener listener);

  /** Stops sampling and ends the sampler's threads. A second close does nothing. */
  @Override
  void close();
}
