package dev.statmem.sampler.holders;

import dev.statmem.internal.model.Cut;
import dev.statmem.ledger.naming.HolderGroup;
import dev.statmem.sampler.holders.HeapWalk.Ending;
import dev.statmem.sampler.holders.ProcessCopy.Unavailable;
import dev.statmem.sampler.jvm.Stops;
import java.lang.ref.Reference;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Finds short paths from GC roots to objects, what else is in the heap, and what cuts would free.
 * One thread owns it until it is closed. Searches take turns, so that the budget of memory holds
 * for the process.
 */
public final class HolderSearch implements AutoCloseable {
  /** What the sampler knows. */
  public interface Samples {
    /** Returns the targets that have come since the last call. */
    List<SearchTarget> next();

    long intervalBytes();

    /** Returns how much of the heap may be older than sampling. */
    double mostPriorBytes();
  }

  private static final ReentrantLock TURN = new ReentrantLock();

  /** A walk without soft references is made for this share of the targets, or if it is short. */
  private static final double WORTHWHILE_SHARE = 0.02;

  private static final long SHORT_WALK_REFERENCES = 2_000_000;

  /** A copy may lack the thread that held one of the JVM's locks. The next is unlikely to. */
  private static final int MAX_COPIES = 4;

  private final Samples samples;
  private final SearchBudget budget;
  private final @Nullable ProcessCopy copy;
  private final List<SearchTarget> targets = new ArrayList<>();
  private final Map<Long, RootPath> paths = new HashMap<>();
  private final List<String> notes = new ArrayList<>();
  private List<PriorHeap.Part> prior = List.of();
  private @Nullable HeapWalk walk;
  private @Nullable Survey survey;
  private long frames;
  private boolean sawRoots;
  private boolean complete;
  private boolean exact;

  private HolderSearch(Samples samples, SearchBudget budget, @Nullable ProcessCopy copy) {
    this.samples = samples;
    this.budget = budget;
    this.copy = copy;
  }

  /**
   * Searches, on the calling thread. A failure in the process itself becomes a note.
   *
   * @param copy null to pause the program for the whole walk
   */
  public static HolderSearch run(Samples samples, SearchBudget budget, @Nullable ProcessCopy copy)
      throws Unavailable {
    HolderSearch search = new HolderSearch(samples, budget, copy);
    HolderSearch unfinished = search;
    TURN.lock();
    try {
      try {
        search.search();
      } catch (RuntimeException | LinkageError | VirtualMachineError e) {
        search.fail(e);
      }
      unfinished = null;
      return search;
    } finally {
      if (unfinished != null) {
        unfinished.close();
      }
    }
  }

  private void fail(Throwable e) {
    exact = false;
    closeWalk();
    notes.add("The holder search failed: " + (e.getMessage() == null ? e : e.getMessage()));
  }

  private void search() throws Unavailable {
    try (HeapWalk counter = new HeapWalk()) {
      frames = counter.frameCount();
    }
    sawRoots = copy != null || budget.fits(frames);
    Ending ending = walkUntilItEnds(/* followSoft= */ true);
    complete = ending == Ending.COMPLETE;
    if (complete) {
      HeapWalk first = Objects.requireNonNull(walk);
      boolean grouped = first.grouped();
      prior =
          PriorHeap.of(
              Objects.requireNonNull(survey), samples.intervalBytes(), samples.mostPriorBytes());
      exact = !grouped && sawRoots && HeapWalk.knowsAddresses();
      long soft = paths.values().stream().filter(RootPath::soft).count();
      // A group that was first reached softly hides its members' strong holders.
      if (grouped
          && soft > 0
          && (soft >= WORTHWHILE_SHARE * paths.size()
              || first.referenceCount() < SHORT_WALK_REFERENCES)) {
        ending = walkUntilItEnds(/* followSoft= */ false);
      }
    }
    if (ending != Ending.COMPLETE) {
      notes.add(
          "The holder search stopped early, at its budget of "
              + budget.describe(ending)
              + ", with holders for "
              + paths.size()
              + " of "
              + targets.size()
              + " samples; those marked soft may be strongly held too."
              + " SamplerOptions.withHolderBudget raises the budget, as do the agent's"
              + " holders-pause= and holders-memory=.");
    }
  }

  private Ending walkUntilItEnds(boolean followSoft) throws Unavailable {
    Ending ending = walk(followSoft);
    for (int copies = 1; ending == Ending.BLOCKED; copies++) {
      if (copies == MAX_COPIES) {
        throw new Unavailable("each of " + copies + " copies would have waited for a lock");
      }
      ending = walk(followSoft);
    }
    if (ending == Ending.MISREAD && HeapWalk.knowsAddresses()) {
      HeapWalk.forgetAddresses();
      return walkUntilItEnds(followSoft);
    } else if (ending == Ending.MISREAD) {
      throw new IllegalStateException("this JVM walks its heap in an unknown order");
    }
    return ending;
  }

  private Ending walk(boolean followSoft) throws Unavailable {
    closeWalk();
    boolean fromRoots = copy != null || budget.fits(frames);
    boolean sparesFrames = budget.sparesFrames(frames);
    long walkedFrames = fromRoots && !sparesFrames ? frames : 0;
    if (budget.walkNanos(walkedFrames) <= 0) {
      return Ending.OUT_OF_TIME;
    }
    HeapWalk current = new HeapWalk();
    walk = current;
    if (!current.limit(budget.walkBytes(walkedFrames), copy != null, sparesFrames)) {
      throw new Unavailable("the system refused memory to share with a copy");
    }
    HeapTypes types = new HeapTypes(current.loadedClasses(), current::fieldNames);
    if (!current.start(types, budget)) {
      return Ending.OUT_OF_MEMORY;
    }
    Thread[] threads = current.threads();
    Map<Integer, String> threadNames = new HashMap<>();
    for (Thread thread : threads) {
      threadNames.put(current.nodeOf(thread), thread.getName());
    }
    int lastThread = threadNames.keySet().stream().reduce(types.count(), Math::max);
    Object[] starts = current.starts(types, threads);
    int[] nodes = tagTargets(current);
    long limitNanos = copy != null ? copy.walkNanos() : budget.walkNanos(walkedFrames);
    long startNanos = System.nanoTime();
    Stops.begin();
    try {
      current.run(starts, lastThread, fromRoots, limitNanos, followSoft);
    } finally {
      Stops.end();
      // As a local of ours it waits under the starts, so a copy never takes a lull for the end.
      Reference.reachabilityFence(threads);
    }
    budget.spend(System.nanoTime() - startNanos);
    Ending ending = copy != null ? copy.await(current, TURN::hasQueuedThreads) : current.ending();
    if (ending != Ending.BLOCKED && ending != Ending.MISREAD) {
      survey =
          new Survey(current, types, new LinkNames(current, types, threadNames), targets, nodes);
      readPaths(survey, followSoft);
    }
    return ending;
  }

  /** Asks twice, so that next to nothing is allocated between the last sample and the walk. */
  private int[] tagTargets(HeapWalk current) {
    IntArrayList nodes = new IntArrayList();
    for (int round = 0; round < 2; round++) {
      targets.addAll(samples.next());
      for (SearchTarget target : targets.subList(nodes.size(), targets.size())) {
        nodes.addInt(nodeOf(current, target));
      }
    }
    return nodes.toIntArray();
  }

  /** A method of its own, so that no local of ours holds the last target during the walk. */
  private static int nodeOf(HeapWalk current, SearchTarget target) {
    Object referent = target.referent().get();
    return referent == null ? 0 : current.nodeOf(referent);
  }

  private void readPaths(Survey walked, boolean first) {
    for (int i = 0; i < targets.size(); i++) {
      long id = targets.get(i).sample().id();
      RootPath known = paths.get(id);
      RootPath path = first || (known != null && known.soft()) ? walked.pathOfTarget(i) : null;
      if (path != null && (first || path.rooted())) {
        paths.put(id, path);
      }
    }
  }

  public @Nullable RootPath pathOf(long sampleId) {
    return paths.get(sampleId);
  }

  public List<PriorHeap.Part> priorHeap() {
    return prior;
  }

  /** Returns whether it has seen all that the JVM's roots reach. */
  public boolean showsReachability() {
    return complete && sawRoots;
  }

  /** Returns sentences for the profile's health, such as why the search stopped early. */
  public List<String> notes() {
    return notes;
  }

  /** Returns a clause that says why a live target may have no path. */
  public String whyMissing() {
    if (!complete) {
      return "the search ended before it came to them";
    }
    return sawRoots
        ? "they have died since the last collection, await finalization, or only the JVM's own"
            + " tables hold them"
        : "no static field or thread leads to them. Local variables and native code were not"
            + " searched, since the threads' "
            + frames
            + " frames would not fit the budget";
  }

  /** Returns the cuts of the first holders, or none and adds a note. It may be called once. */
  public Map<HolderGroup, Cut> cuts(List<HolderGroup> holders) {
    try {
      IntBuffer words =
          exact && walk != null && survey != null
              ? walk.scratch(Retention.WORDS * (long) survey.graph.nodeCount())
              : null;
      if (words != null) {
        return Cuts.of(Objects.requireNonNull(survey), words, holders);
      }
    } catch (RuntimeException | VirtualMachineError e) {
      fail(e);
    }
    if (!holders.isEmpty() && survey != null) {
      notes.add(
          "What clearing a holder would free is left out, since "
              + (HeapWalk.knowsAddresses()
                  ? "that needs every reference in the heap, and they did not fit the search's"
                      + " budget."
                  : "this JVM gives a walk no addresses."));
    }
    return Map.of();
  }

  private void closeWalk() {
    HeapWalk open = walk;
    walk = null;
    survey = null;
    if (open != null) {
      open.close();
    }
  }

  @Override
  public void close() {
    try {
      closeWalk();
    } finally {
      TURN.unlock();
    }
  }
}
