package dev.statmem.sampler.engine.bytecode;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The classes or methods that run unwoven: all are counted, and the first are named. */
final class Omissions {
  private static final int MAX_KEPT = 256;
  private static final int MAX_SHOWN = 10;

  private final Set<String> names = ConcurrentHashMap.newKeySet();
  private final AtomicLong unnamed = new AtomicLong();

  void add(String name) {
    if (names.size() < MAX_KEPT) {
      names.add(name);
    } else if (!names.contains(name)) {
      unnamed.incrementAndGet();
    }
  }

  long count() {
    return names.size() + unnamed.get();
  }

  /** Returns a list for a sentence, such as "a, b and 3 more". */
  String summary() {
    List<String> shown = names.stream().sorted().limit(MAX_SHOWN).toList();
    long more = count() - shown.size();
    return String.join(", ", shown) + (more > 0 ? " and " + more + " more" : "");
  }
}
