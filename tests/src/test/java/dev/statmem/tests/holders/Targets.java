package dev.statmem.tests.holders;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.statmem.sampler.holders.HolderSearch;
import dev.statmem.sampler.holders.HolderSearch.Result;
import dev.statmem.sampler.holders.HolderSearch.RootPath;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Named objects to search for, held as weakly as the sampler holds its samples. */
final class Targets {
  static final String NONE = "(none)";
  static final Duration NO_HURRY = Duration.ofMinutes(10);
  static final long DEFAULT_BYTES = 512L << 20;

  private final List<String> names = new ArrayList<>();
  private final List<WeakReference<Object>> references = new ArrayList<>();

  private final long heapObjects;

  Targets() {
    this(0);
  }

  /** Tells the search how large the heap is. In a large one it merges objects sooner. */
  Targets(long heapObjects) {
    this.heapObjects = heapObjects;
  }

  /** Adds a target whose path must be this one. */
  <T> T at(String path, T object) {
    names.add(path);
    references.add(new WeakReference<>(object));
    return object;
  }

  byte[] at(String path) {
    return at(path, new byte[8]);
  }

  Result search(Duration pause, long nativeMemoryBytes) {
    return HolderSearch.find(references, heapObjects, pause, nativeMemoryBytes);
  }

  void check() {
    check(DEFAULT_BYTES);
  }

  void check(long nativeMemoryBytes) {
    Result result = search(NO_HURRY, nativeMemoryBytes);
    assertEquals(List.of(), result.notes());
    Map<String, Set<String>> wrong = new TreeMap<>();
    for (int i = 0; i < names.size(); i++) {
      String found = text(result.paths().get(i));
      if (!found.equals(names.get(i))) {
        wrong.computeIfAbsent(names.get(i), name -> new TreeSet<>()).add(found);
      }
    }
    assertEquals(Map.of(), wrong, "the paths expected, each with those found instead");
  }

  static String text(RootPath path) {
    return path == null ? NONE : String.join(" -> ", path.links()) + (path.soft() ? " (soft)" : "");
  }
}
