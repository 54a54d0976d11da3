package dev.statmem.sampler.holders;

import dev.statmem.sampler.holders.HeapWalk.Ending;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Finds short paths from GC roots to objects. */
public final class HolderSearch {
  /** The links from a root to an object, as {@code Holder.path()} shows them. */
  public record RootPath(List<String> links, boolean soft) {}

  /**
   * What a search found.
   *
   * @param paths by the target's index; a target that was not reached has none
   * @param notes sentences for the profile's health, such as why the search stopped early
   */
  public record Result(Map<Integer, RootPath> paths, List<String> notes) {}

  /** While it walks, the JVM keeps one mark bit for each 8 bytes of the heap in use. */
  private static final int HEAP_BYTES_PER_MARK_BYTE = 64;

  // One thread owns a search.
  private final List<? extends Reference<?>> targets;
  private final long nativeMemoryBytes;
  private final Map<Integer, RootPath> paths = new HashMap<>();
  private long pauseLeftNanos;
  private boolean grouped;

  private HolderSearch(
      List<? extends Reference<?>> targets, Duration pause, long nativeMemoryBytes) {
    this.targets = targets;
    this.nativeMemoryBytes = nativeMemoryBytes;
    pauseLeftNanos = TimeUnit.NANOSECONDS.convert(pause);
  }

  /**
   * Searches for the referents of weak references, on the calling thread. It never throws. Searches
   * take turns, so that the budget of memory holds for the process.
   */
  public static synchronized Result find(
      List<? extends Reference<?>> targets, Duration pause, long nativeMemoryBytes) {
    HolderSearch search = new HolderSearch(targets, pause, nativeMemoryBytes);
    List<String> notes = new ArrayList<>();
    try {
      Ending ending = targets.isEmpty() ? Ending.COMPLETE : search.run();
      if (ending != Ending.COMPLETE) {
        notes.add(
            "The holder search stopped early, at its budget of "
                + (ending == Ending.OUT_OF_TIME
                    ? pause.toMillis() + " ms of pause"
                    : nativeMemoryBytes + " bytes of native memory")
                + ", with holders for "
                + search.paths.size()
                + " of "
                + targets.size()
                + " live samples; those marked soft may be strongly held too."
                + " SamplerOptions.withHolderBudget raises the budget.");
      }
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      notes.add("The holder search failed: " + (e.getMessage() == null ? e : e.getMessage()));
    }
    return new Result(search.paths, notes);
  }

  private Ending run() {
    Ending ending = walk(IntStream.range(0, targets.size()).toArray(), /* followSoft= */ true);
    int[] soft =
        paths.entrySet().stream()
            .filter(found -> found.getValue().soft())
            .mapToInt(Map.Entry::getKey)
            .toArray();
    if (ending == Ending.COMPLETE && grouped && soft.length > 0) {
      // A group that was first reached softly hides its members' strong holders.
      return walk(soft, /* followSoft= */ false);
    }
    return ending;
  }

  private Ending walk(int[] indexes, boolean followSoft) {
    Runtime runtime = Runtime.getRuntime();
    long markBytes = (runtime.totalMemory() - runtime.freeMemory()) / HEAP_BYTES_PER_MARK_BYTE;
    try (HeapWalk walk = new HeapWalk(Math.max(0, nativeMemoryBytes - markBytes))) {
      HeapTypes types = new HeapTypes(walk.loadedClasses(), walk::fieldNames);
      if (!walk.start(types)) {
        return Ending.OUT_OF_MEMORY;
      }
      int[] nodes = IntStream.of(indexes).map(index -> nodeOf(walk, index)).toArray();
      long startNanos = System.nanoTime();
      Ending ending = walk.run(pauseLeftNanos, followSoft);
      pauseLeftNanos -= System.nanoTime() - startNanos;
      grouped = walk.grouped();

      HeapGraph graph = walk.graph();
      LinkNames names = new LinkNames(walk, types);
      ShortestPaths.search(graph, types, names::isProgramsLocal);
      PathReader reader = new PathReader(graph, types, names);
      for (int i = 0; i < nodes.length; i++) {
        RootPath path = nodes[i] == 0 ? null : reader.pathTo(nodes[i]);
        if (path != null) {
          paths.put(indexes[i], path);
        }
      }
      return ending;
    }
  }

  private int nodeOf(HeapWalk walk, int index) {
    Object target = targets.get(index).get();
    return target == null ? 0 : walk.nodeOf(target);
  }
}
