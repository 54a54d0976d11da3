package dev.statmem.sampler.holders;

import static dev.statmem.sampler.holders.HeapGraph.ROOTS;

import java.nio.IntBuffer;
import org.agrona.collections.Int2IntHashMap;
import org.agrona.collections.IntArrayList;

/**
 * Finds for each node the cuts that every way to it crosses, for all cuts in one pass. A node
 * starts with those on its shortest path, and loses each that some edge to it goes round.
 */
final class Retention {
  static final int MAX_CUTS = 31;

  /** Each node has these in the scratch memory. {@link Cuts} borrows the last two first. */
  static final int WORDS = 3;

  private static final int CUTS = 0;
  static final int OTHER_NODE = 1;
  static final int OTHER_EDGE = 2;

  private static final int QUEUED = 1 << MAX_CUTS;

  private final Survey survey;
  private final HeapGraph graph;
  private final IntBuffer words;

  /** The cuts that are a node's own edge from its parent. */
  private final Int2IntHashMap ownCuts = new Int2IntHashMap(0);

  /** The top of a stack through the graph. */
  private int top;

  Retention(Survey survey, IntBuffer words) {
    this.survey = survey;
    this.graph = survey.graph;
    this.words = words;
  }

  /** Adds a cut, which is the edges from these nodes' parents. Returns the nodes behind it. */
  int add(int cut, IntArrayList nodes) {
    int bit = 1 << cut;
    nodes.forEachInt(
        node -> {
          ownCuts.put(node, ownCuts.get(node) | bit);
          change(node, cuts(node) | bit);
        });
    int count = 0;
    for (; top != 0; count++) {
      int from = pop();
      for (int edge = graph.firstEdge(from); edge != 0; edge = graph.nextEdge(edge)) {
        int to = graph.to(edge);
        if (graph.isReached(to) && graph.parent(to) == from && (cuts(to) & bit) == 0) {
          change(to, cuts(to) | bit);
        }
      }
    }
    return count;
  }

  /** Comes after all cuts have been added. */
  void settle() {
    for (int node = ROOTS; node < graph.nodeCount(); node++) {
      if (survey.types.isRoot(node) || (graph.isReached(node) && !survey.types.isStart(node))) {
        relax(node);
      }
      while (top != 0) {
        relax(pop());
      }
    }
  }

  private void relax(int from) {
    boolean start = survey.types.isStart(from);
    for (int edge = graph.firstEdge(from); edge != 0; edge = graph.nextEdge(edge)) {
      int to = graph.to(edge);
      int label = graph.label(edge);
      int lost = cuts(to) & ~cuts(from);
      if (lost != 0 && graph.parent(to) == from && graph.parentLabel(to) == label) {
        lost &= ~ownCuts.get(to);
      }
      if (lost != 0 && holds(from, label, to, start ? 0 : graph.rank(from))) {
        if (!isShared(to)) {
          boolean inherits = isShared(from);
          words.put(to * WORDS + OTHER_NODE, inherits ? otherNode(from) + 1 : from + 1);
          words.put(to * WORDS + OTHER_EDGE, inherits ? otherEdge(from) : edge);
        }
        change(to, cuts(to) & ~lost);
      }
    }
  }

  /** A weaker way than the path does not count, nor does any to a thread, which runs by itself. */
  private boolean holds(int from, int label, int to, int fromRank) {
    return Math.max(fromRank, ShortestPaths.rank(graph, survey.types, from, label, to))
            <= graph.rank(to)
        && graph.parentLabel(to) != HeapGraph.THREAD
        && (label > HeapGraph.FIRST_LOCAL || survey.names.isProgramsLocal(label));
  }

  /** Returns the cuts as bits: those on the node's path, or once settled, those that free it. */
  int cuts(int node) {
    return words.get(node * WORDS + CUTS) & ~QUEUED;
  }

  private boolean isShared(int node) {
    return otherNode(node) >= 0;
  }

  /** Of a node that has lost a cut, returns where the way round comes from. */
  int otherNode(int node) {
    return words.get(node * WORDS + OTHER_NODE) - 1;
  }

  int otherEdge(int node) {
    return words.get(node * WORDS + OTHER_EDGE);
  }

  private void change(int node, int cuts) {
    if ((words.get(node * WORDS + CUTS) & QUEUED) == 0) {
      graph.setNext(node, top);
      top = node;
    }
    words.put(node * WORDS + CUTS, cuts | QUEUED);
  }

  private int pop() {
    int node = top;
    top = graph.next(node);
    words.put(node * WORDS + CUTS, cuts(node));
    return node;
  }
}
