package dev.statmem.sampler.holders;

import static dev.statmem.sampler.holders.HeapGraph.CLASS_PART;
import static dev.statmem.sampler.holders.HeapGraph.FIRST_LOCAL;
import static dev.statmem.sampler.holders.HeapGraph.JNI_GLOBAL;
import static dev.statmem.sampler.holders.HeapGraph.JVM;
import static dev.statmem.sampler.holders.HeapGraph.KEY;
import static dev.statmem.sampler.holders.HeapGraph.LOADER;
import static dev.statmem.sampler.holders.HeapGraph.ROOTS;
import static dev.statmem.sampler.holders.HeapGraph.THREAD;

import java.util.function.IntPredicate;

/**
 * Gives each node of a graph its parent on a shortest path from the most telling kind of root that
 * reaches it: a breadth-first search for each kind in turn.
 */
final class ShortestPaths {
  private final HeapGraph graph;
  private final HeapTypes types;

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

  private void search(IntPredicate isProgramsLocal) {
    // A running thread is a root, whoever else refers to it. Mark these, to be searched later.
    for (int edge = graph.firstEdge(ROOTS); edge != 0; edge = graph.nextEdge(edge)) {
      if (graph.label(edge) == THREAD) {
        graph.reach(graph.to(edge), ROOTS, THREAD);
      }
    }
    followClasses(/* jdk= */ false, label -> label != CLASS_PART);
    followClasses(/* jdk= */ true, label -> label != CLASS_PART);
    expand(/* soft= */ false);

    for (int edge = graph.firstEdge(ROOTS); edge != 0; edge = graph.nextEdge(edge)) {
      if (graph.label(edge) == THREAD) {
        followStrong(graph.to(edge));
      }
    }
    expand(/* soft= */ false);

    follow(ROOTS, label -> label <= FIRST_LOCAL && isProgramsLocal.test(label));
    expand(/* soft= */ false);

    followClasses(/* jdk= */ false, label -> label == CLASS_PART);
    followClasses(/* jdk= */ true, label -> label == CLASS_PART);
    follow(ROOTS, label -> label == JNI_GLOBAL || label == JVM);
    expand(/* soft= */ false);

    // Go through all of them again: only soft edges can lead anywhere new.
    lastExpanded = ROOTS;
    expand(/* soft= */ true);

    // Whatever holds these loaders has not been seen. What their classes hold can still be told.
    for (int type = 1; type <= types.count(); type++) {
      if (types.isUnloadable(type) && !HeapTypes.isOwn(types.classOf(type))) {
        reach(type, ROOTS, LOADER);
      }
    }
    expand(/* soft= */ true);
  }

  private void followClasses(boolean jdk, IntPredicate labels) {
    for (int type = 1; type <= types.count(); type++) {
      Class<?> loaded = types.classOf(type);
      if (HeapTypes.isJdk(loaded) == jdk && !HeapTypes.isOwn(loaded) && !types.isUnloadable(type)) {
        follow(type, labels);
      }
    }
  }

  private void expand(boolean soft) {
    while (lastExpanded != last) {
      lastExpanded = graph.next(lastExpanded);
      if (soft) {
        follow(lastExpanded, label -> true);
      } else {
        followStrong(lastExpanded);
      }
    }
  }

  private void followStrong(int node) {
    int type = graph.type(node);
    for (int edge = graph.firstEdge(node); edge != 0; edge = graph.nextEdge(edge)) {
      if (!types.isSoft(type, graph.label(edge))) {
        reach(graph.to(edge), node, graph.label(edge));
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
    if (!graph.isReached(node) && label != KEY) {
      graph.reach(node, parent, label);
      graph.setNext(last, node);
      last = node;
    }
  }
}
