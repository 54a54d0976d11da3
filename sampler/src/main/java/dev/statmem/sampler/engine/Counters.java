package dev.statmem.sampler.engine;

import dev.statmem.internal.model.Counter;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** One run's losses and failures. Counting allocates nothing and is safe inside a callback. */
public final class Counters {
  /** Looked up ahead, since it is needed when the stack is full. */
  private static final Class<?> STACK_OVERFLOW = StackOverflowError.class;

  private final Map<Counter, AtomicLong> counts = new EnumMap<>(Counter.class);
  private final FirstFailures firstFailures = new FirstFailures();

  public Counters() {
    for (Counter counter : Counter.values()) {
      counts.put(counter, new AtomicLong());
    }
  }

  public void increment(Counter counter) {
    add(counter, 1);
  }

  public void add(Counter counter, long amount) {
    AtomicLong count = counts.get(counter);
    if (count != null) {
      count.addAndGet(amount);
    }
  }

  /** Counts a failure of ours that goes no further. Not for use inside a callback. */
  @SuppressWarnings("removal")
  public void contain(Throwable failure) {
    if (failure instanceof ThreadDeath death && !(Thread.currentThread() instanceof OwnThread)) {
      throw death;
    }
    keep(Counter.FAILURES, failure);
  }

  /** Counts what a listener threw. Only that listener's thread calls it. */
  public void containFromListener(Throwable failure) {
    keep(Counter.LISTENER_FAILURES, failure);
  }

  /** Leaves a callback's failure to be described later. The engine counts it. */
  public void noteFromCallback(Throwable failure) {
    firstFailures.fromCallback = failure;
  }

  private void keep(Counter counter, Throwable failure) {
    try {
      increment(counter);
      if (counter == Counter.FAILURES && failure.getClass() == STACK_OVERFLOW) {
        // Describing it may initialise classes of the JDK's, which would stay broken if that
        // overflowed too.
        noteFromCallback(failure);
      } else {
        // The first use of a literal allocates, so these must stand inside the try.
        firstFailures.add(counter == Counter.FAILURES ? "of Statmem's" : "in a listener", failure);
      }
    } catch (Throwable indescribable) {
      // There is no stack or heap left to say more, or the failure's own methods throw.
    }
  }

  public FirstFailures firstFailures() {
    return firstFailures;
  }

  /** Returns the counts by key, with an engine's added. */
  public Map<String, Long> plus(Map<Counter, Long> others) {
    Map<String, Long> byKey = new HashMap<>();
    counts.forEach(
        (counter, count) ->
            byKey.put(counter.key(), count.get() + others.getOrDefault(counter, 0L)));
    return byKey;
  }
}
