package dev.statmem.tests.holders;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.statmem.internal.model.LiveSample;
import dev.statmem.sampler.holders.HolderSearch;
import dev.statmem.sampler.holders.ProcessCopy;
import dev.statmem.sampler.holders.RootPath;
import dev.statmem.sampler.holders.SearchBudget;
import dev.statmem.sampler.holders.SearchTarget;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;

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

  /** Paths go by the target's index. */
  record Result(Map<Integer, RootPath> paths, List<String> notes, String whyMissing) {}

  Result search(Duration pause, long nativeMemoryBytes) {
    long pauseNanos = TimeUnit.NANOSECONDS.convert(pause);
    return search(new SearchBudget(pauseNanos, nativeMemoryBytes, heapObjects), null);
  }

  private Result search(SearchBudget budget, ProcessCopy copy) {
    List<SearchTarget> waiting = new ArrayList<>();
    for (int i = 0; i < references.size(); i++) {
      waiting.add(new SearchTarget(references.get(i), new LiveSample(i, 8, 1, 0), null));
    }
    HolderSearch.Samples samples =
        new HolderSearch.Samples() {
          @Override
          public List<SearchTarget> next() {
            List<SearchTarget> next = List.copyOf(waiting);
            waiting.clear();
            return next;
          }

          @Override
          public long intervalBytes() {
            return 0;
          }

          @Override
          public double mostPriorBytes() {
            return 0;
          }
        };
    try (HolderSearch search = HolderSearch.run(samples, budget, copy)) {
      Map<Integer, RootPath> paths = new TreeMap<>();
      for (int i = 0; i < references.size(); i++) {
        if (search.pathOf(i) != null) {
          paths.put(i, search.pathOf(i));
        }
      }
      return new Result(paths, search.notes(), search.whyMissing());
    } catch (ProcessCopy.Unavailable e) {
      throw new AssertionError(e);
    }
  }

  private Result searchACopy(long nativeMemoryBytes) {
    try {
      ProcessCopy copy = ProcessCopy.plan(NO_HURRY.toNanos(), nativeMemoryBytes, null);
      return search(new SearchBudget(NO_HURRY.toNanos(), copy, heapObjects), copy);
    } catch (ProcessCopy.Unavailable e) {
      throw new AssertionError(e);
    }
  }

  void check() {
    check(DEFAULT_BYTES);
  }

  void check(long nativeMemoryBytes) {
    assertPaths(search(NO_HURRY, nativeMemoryBytes));
    if (Boolean.getBoolean("copies")) {
      assertPaths(searchACopy(nativeMemoryBytes));
    }
  }

  private void assertPaths(Result result) {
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
