package dev.statmem.sampler.holders;

import dev.statmem.sampler.holders.HeapWalk.Ending;
import dev.statmem.sampler.jvm.Jvm;
import dev.statmem.sampler.jvm.Stops;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds short paths from GC roots to objects. The first walk starts from the classes and threads.
 * Only the JVM's own roots show local variables, and a walk from those is dear, so it comes second
 * and only if it is needed.
 */
public final class HolderSearch {
  /**
   * The links from a root to an object, as {@code Holder.path()} shows them.
   *
   * @param rooted false if it starts at a class loader whose own holder is unknown
   */
  public record RootPath(List<String> links, boolean soft, boolean rooted) {}

  /**
   * What a search found.
   *
   * @param paths by the target's index; a target that was not reached has none
   * @param notes sentences for the profile's health, such as why the search stopped early
   * @param whyMissing a clause that says why a target may have no path
   */
  public record Result(Map<Integer, RootPath> paths, List<String> notes, String whyMissing) {}

  /** A further walk is made for this share of the targets, or if it is short. */
  private static final double WORTHWHILE_SHARE = 0.02;

  private static final long SHORT_WALK_REFERENCES = 2_000_000;
  private static final long REFERENCES_PER_FRAME = 400;

  // The more objects have a node of their own, the shorter the paths and the slower the walk.
  private static final long SMALL_HEAP_OBJECTS = 1_000_000;
  private static final int SMALL_HEAP_CROWD = 32_768;
  private static final int LARGE_HEAP_CROWD = 1_024;

  private static final long NANOS_PER_OBJECT = 400;
  private static final long FROM_CLASSES = -1;

  // One thread owns a search.
  private final List<? extends Reference<?>> targets;
  private final SearchBudget budget;
  private final int crowd;
  private final Map<Integer, RootPath> paths = new HashMap<>();
  private String whyMissing =
      "they died during the search, or only the JVM's own fields of a Class or an object that"
          + " awaits finalization holds them";
  private long references;
  private boolean grouped;

  private HolderSearch(List<? extends Reference<?>> targets, SearchBudget budget, int crowd) {
    this.targets = targets;
    this.budget = budget;
    this.crowd = crowd;
  }

  /**
   * Searches for the referents of weak references, on the calling thread. It never throws. Searches
   * take turns, so that the budget of memory holds for the process.
   *
   * @param heapObjects about how many objects the heap holds
   */
  public static synchronized Result find(
      List<? extends Reference<?>> targets,
      long heapObjects,
      Duration pause,
      long nativeMemoryBytes) {
    HolderSearch search =
        new HolderSearch(
            targets,
            new SearchBudget(pause, nativeMemoryBytes, Jvm.heapBytesInUse(), heapObjects),
            heapObjects < SMALL_HEAP_OBJECTS ? SMALL_HEAP_CROWD : LARGE_HEAP_CROWD);
    try {
      Ending ending = targets.isEmpty() ? Ending.COMPLETE : search.run();
      if (ending == Ending.COMPLETE) {
        return new Result(search.paths, List.of(), search.whyMissing);
      }
      return search.cutShort(
          "The holder search stopped early, at its budget of "
              + (ending == Ending.OUT_OF_TIME
                  ? pause.toMillis() + " ms of pause"
                  : nativeMemoryBytes + " bytes of native memory")
              + ", with holders for "
              + search.paths.size()
              + " of "
              + targets.size()
              + " live samples; those marked soft may be strongly held too."
              + " SamplerOptions.withHolderBudget raises the budget, as do the agent's"
              + " holders-pause= and holders-memory=.");
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      return search.cutShort(
          "The holder search failed: " + (e.getMessage() == null ? e : e.getMessage()));
    }
  }

  /** Returns about how long a search pauses a heap of so many objects. */
  public static long expectedNanos(long heapObjects) {
    return heapObjects * NANOS_PER_OBJECT;
  }

  private Result cutShort(String note) {
    return new Result(paths, List.of(note), "the search ended before it came to them");
  }

  private Ending run() {
    Ending ending = walk(select(path -> true), FROM_CLASSES, /* followSoft= */ true);
    int unexplained = select(path -> path == null || !path.rooted()).length;
    if (ending != Ending.COMPLETE || unexplained + soft().length == 0) {
      return ending;
    }
    long frames;
    try (HeapWalk walk = new HeapWalk(0)) {
      frames = walk.frameCount();
    }
    boolean sawLocals = unexplained > 0 && isWorthwhile(unexplained, frames) && budget.fits(frames);
    if (sawLocals) {
      int[] open = select(path -> path == null || !path.rooted() || path.soft());
      ending = walk(open, frames, /* followSoft= */ true);
    } else {
      whyMissing =
          "no static field or thread leads to them. Local variables and native code were not searched"
              + (budget.fits(frames)
                  ? ", since so little is not worth a second pause"
                  : ", since the threads' " + frames + " frames would not fit the budget");
    }
    // A group that was first reached softly hides its members' strong holders.
    if (ending == Ending.COMPLETE
        && (grouped || (!sawLocals && budget.fits(frames)))
        && isWorthwhile(soft().length, frames)) {
      return walk(soft(), budget.fits(frames) ? frames : FROM_CLASSES, /* followSoft= */ false);
    }
    return ending;
  }

  private boolean isWorthwhile(int samples, long frames) {
    return samples > 0
        && (samples >= WORTHWHILE_SHARE * targets.size()
            || references + frames * REFERENCES_PER_FRAME < SHORT_WALK_REFERENCES);
  }

  private int[] soft() {
    return select(path -> path != null && path.soft());
  }

  /** Returns the indexes of the targets that are still there, and whose path so far passes. */
  private int[] select(Predicate<@Nullable RootPath> test) {
    return IntStream.range(0, targets.size())
        .filter(index -> !targets.get(index).refersTo(null) && test.test(paths.get(index)))
        .toArray();
  }

  /** Walks from the JVM's roots, given how many frames there are, or {@link #FROM_CLASSES}. */
  private Ending walk(int[] indexes, long frames, boolean followSoft) {
    long pauseNanos = budget.walkNanos(Math.max(0, frames));
    if (pauseNanos <= 0) {
      return Ending.OUT_OF_TIME;
    }
    try (HeapWalk walk = new HeapWalk(budget.walkBytes(Math.max(0, frames)))) {
      HeapTypes types = new HeapTypes(walk.loadedClasses(), walk::fieldNames);
      if (!walk.start(types, crowd)) {
        return Ending.OUT_OF_MEMORY;
      }
      Thread[] threads = walk.threads();
      Map<Integer, String> threadNames = new HashMap<>();
      for (Thread thread : threads) {
        threadNames.put(walk.nodeOf(thread), thread.getName());
      }
      int[] nodes = IntStream.of(indexes).map(index -> nodeOf(walk, index)).toArray();
      Object[] starts = frames == FROM_CLASSES ? starts(types, threads) : null;
      long startNanos = System.nanoTime();
      Ending ending;
      Stops.begin();
      try {
        ending = walk.run(starts, pauseNanos, followSoft);
      } finally {
        Stops.end();
      }
      budget.spend(System.nanoTime() - startNanos);
      grouped = walk.grouped();
      references = walk.referenceCount();

      HeapGraph graph = walk.graph();
      LinkNames names = new LinkNames(walk, types, threadNames);
      ShortestPaths.search(graph, types, names::isProgramsLocal);
      PathReader reader = new PathReader(graph, types, names);
      for (int i = 0; i < nodes.length; i++) {
        RootPath path = nodes[i] == 0 ? null : reader.pathTo(nodes[i]);
        if (path != null && (path.rooted() || !paths.containsKey(indexes[i]))) {
          paths.put(indexes[i], path);
        }
      }
      return ending;
    }
  }

  /** Puts the most telling roots last, so that they are the first to claim a shared group. */
  private static Object[] starts(HeapTypes types, Thread[] threads) {
    List<Object> unloadable = new ArrayList<>();
    List<Object> jdk = new ArrayList<>();
    List<Object> program = new ArrayList<>();
    for (int type = 1; type <= types.count(); type++) {
      Class<?> loaded = types.classOf(type);
      (types.isUnloadable(type) ? unloadable : HeapTypes.isJdk(loaded) ? jdk : program).add(loaded);
    }
    return Stream.of(unloadable, Arrays.asList(threads), jdk, program)
        .flatMap(List::stream)
        .toArray();
  }

  private int nodeOf(HeapWalk walk, int index) {
    Object target = targets.get(index).get();
    return target == null ? 0 : walk.nodeOf(target);
  }
}
