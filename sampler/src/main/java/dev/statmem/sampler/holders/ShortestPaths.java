package dev.statmem.sampler.holders;

import static dev.statmem.sampler.holders.HeapGraph.CLASS_PART;
import static dev.statmem.sampler.holders.HeapGraph.CLEANER;
import static dev.statmem.sampler.holders.HeapGraph.FIRST_LOCAL;
import static dev.statmem.sampler.holders.HeapGraph.JNI_GLOBAL;
import static dev.statmem.sampler.holders.HeapGraph.JVM;
import static dev.statmem.sampler.holders.HeapGraph.KEY;
import static dev.statmem.sampler.holders.HeapGraph.LOADER;
import static dev.statmem.sampler.holders.HeapGraph.ROOTS;
import static dev.statmem.sampler.holders.HeapGraph.THREAD;

import dev.statmem.sampler.holders.HeapTypes.Kind;
import java.util.function.IntPredicate;

/**
 * Gives each node of a graph its parent on a shortest path from the most telling kind of root that
 * reaches it: a breadth-first search for each kind in turn.
 */
final class ShortestPaths {
  // How weak a way is. The JDK's lists of cleaners hold each only until its object has gone.
  private static final int STRONG = 0;
  private static final int LISTED = 1;
  private static final int SOFT = 2;
  private static final int UNROOTED = 3;
  private static final int NONE = 4;

  private final HeapGraph graph;
  private final HeapTypes types;
  private int rank;

  // The nodes reached so far, in order, as a list through the graph. Its head is ROOTS.
  private int last = ROOTS;
  private int lastExpanded = ROOTS;

  private ShortestPaths(HeapGraph graph, HeapTypes types) {
    this.graph = graph;
    this.types = types;
  }

  static void search(HeapGraph graph, HeapTypes types, IntPredicate isProgramsLocal) {
    new ShortestPaths(graph, types).search(isProgramsLocal);
  }

  /** Returns how weak an edge is. */
  static int rank(HeapGraph graph, HeapTypes types, int from, int label, int to) {
    // Of two classes of one loader, the path through the loader tells more.
    if (label == KEY || (label == CLASS_PART && types.haveOneLoader(from, to))) {
      return NONE;
    } else if (types.isSoft(graph.type(from), label)) {
      return SOFT;
    }
    return label != CLEANER && types.kind(graph.type(to)) == Kind.CLEANER ? LISTED : STRONG;
  }

  private void search(IntPredicate isProgramsLocal) {
    // A running thread is a root, whoever else refers to it. Mark these, to be searched later.
    for (int edge = graph.firstEdge(ROOTS); edge != 0; edge = graph.nextEdge(edge)) {
      if (graph.label(edge) == THREAD) {
        graph.reach(graph.to(edge), ROOTS, THREAD, STRONG);
      }
    }
    for (rank = STRONG; rank < UNROOTED; rank++) {
      // Go through all of them again: only the weaker edges can lead anywhere new.
      lastExpanded = ROOTS;
      searchFromRoots(isProgramsLocal);
    }
    // Whatever holds these loaders has not been seen. What their classes hold can still be told.
    for (int type = 1; type <= types.count(); type++) {
      if (types.isUnloadable(type) && !HeapTypes.isOwn(types.classOf(type))) {
        reach(type, ROOTS, LOADER);
      }
    }
    expand();
  }

  private void searchFromRoots(IntPredicate isProgramsLocal) {
    followClasses(label -> label != CLASS_PART);
    expand();

    for (int edge = graph.firstEdge(ROOTS); edge != 0; edge = graph.nextEdge(edge)) {
      if (graph.label(edge) == THREAD) {
        follow(graph.to(edge), label -> true);
      }
    }
    expand();

    follow(ROOTS, label -> label <= FIRST_LOCAL && isProgramsLocal.test(label));
    expand();

    followClasses(label -> label == CLASS_PART);
    follow(ROOTS, label -> label == JNI_GLOBAL || label == JVM);
    expand();
  }

  /** The program's come before the JDK's. */
  private void followClasses(IntPredicate labels) {
    for (boolean jdk : new boolean[] {false, true}) {
      for (int type = 1; type <= types.count(); type++) {
        if (HeapTypes.isJdk(types.classOf(type)) == jdk && types.isRoot(type)) {
          follow(type, labels);
        }
      }
    }
  }

  private void expand() {
    while (lastExpanded != last) {
      lastExpanded = graph.next(lastExpanded);
      for (int edge = graph.firstEdge(lastExpanded); edge != 0; edge = graph.nextEdge(edge)) {
        reach(graph.to(edge), lastExpanded, graph.label(edge));
      }
    }
  }

  private void follow(int node, IntPredicate labels) {
    for (int edge = graph.firstEdge(node); edge != 0; edge = graph.nextEdge(edge)) {
      if (!graph.isReached(graph.to(edge)) && labels.test(graph.label(edge))) {
        reach(graph.to(edge), node, graph.label(edge));
      }
    }
  }

  private void reach(int node, int parent, int label) {
    int edgeRank = graph.isReached(node) ? NONE : rank(graph, types, parent, label, node);
    if (edgeRank <= rank) {
      // A cleaner's neighbour in the list has nothing to do with it.
      boolean listed = edgeRank == LISTED;
      graph.reach(node, listed ? ROOTS : parent, listed ? CLEANER : label, rank);
      graph.setNext(last, node);
      last = node;
    }
  }
}
