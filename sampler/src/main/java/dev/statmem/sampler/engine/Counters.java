package dev.statmem.sampler.engine;

import dev.statmem.internal.model.Counter;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One run's losses and failures. Counting allocates nothing and is safe inside a callback. */
public final class Counters {
  private static final int MAX_FAILURE_CHARS = 300;

  private final Map<Counter, AtomicLong> counts = new EnumMap<>(Counter.class);

  // Text only, since a Throwable would pin the classes on its stack.
  private volatile @Nullable String lastFailure;

  public Counters() {
    for (Counter counter : Counter.values()) {
      counts.put(counter, new AtomicLong());
    }
  }

  public void increment(Counter counter) {
    AtomicLong count = counts.get(counter);
    if (count != null) {
      count.incrementAndGet();
    }
  }

  /** Counts a failure of ours that goes no further. Not for use inside a callback. */
  @SuppressWarnings("removal")
  public void contain(Throwable failure) {
    if (failure instanceof ThreadDeath death && !(Thread.currentThread() instanceof OwnThread)) {
      throw death;
    }
    try {
      increment(Counter.FAILURES);
      String text = failure.toString();
      lastFailure = text.substring(0, Math.min(text.length(), MAX_FAILURE_CHARS));
    } catch (VirtualMachineError stillShort) {
      // There is no stack or heap left to say more.
    }
  }

  /** Returns the counts by key, with an engine's added. */
  public Map<String, Long> plus(Map<Counter, Long> others) {
    Map<String, Long> byKey = new HashMap<>();
    counts.forEach(
        (counter, count) ->
            byKey.put(counter.key(), count.get() + others.getOrDefault(counter, 0L)));
    return byKey;
  }

  public List<String> notes() {
    String failure = lastFailure;
    return failure == null ? List.of() : List.of("The last contained failure was " + failure + ".");
  }
}
