package dev.statmem.sampler.holders;

import static dev.statmem.sampler.holders.HeapGraph.ROOTS;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads folded paths off a searched graph. Each node is folded once, however many share it. */
final class PathReader {
  /** Past this many distinct steps, paths end in a gap. It bounds what we take of the heap. */
  private static final int MAX_STEPS = 50_000;

  private record Step(int path, Link link) {}

  private final HeapGraph graph;
  private final HeapTypes types;
  private final LinkNames names;

  // A path's id is its index plus one.
  private final List<FoldedPath> paths = new ArrayList<>();
  private final Map<FoldedPath, Integer> ids = new HashMap<>();
  private final Map<Step, Integer> steps = new HashMap<>();
  private final Map<Integer, RootPath> results = new HashMap<>();
  private int maxSteps = MAX_STEPS;

  PathReader(HeapGraph graph, HeapTypes types, LinkNames names) {
    this.graph = graph;
    this.types = types;
    this.names = names;
  }

  /** Leaves later paths fewer steps if the heap has little room. */
  void spareTheHeap() {
    long spare = 2 * SearchBudget.pathsWithRoom();
    maxSteps = (int) Math.min(maxSteps, steps.size() + spare);
  }

  /** Returns the path to a node, or null if no root reaches it. */
  @Nullable RootPath pathTo(int target) {
    if (types.isStart(target)) {
      return new RootPath(List.of(names.ofClass(target, HeapGraph.CLASS_PART).text()), false, true);
    }
    if (!graph.isReached(target)) {
      return null;
    }
    fold(target);
    return result(graph.path(target));
  }

  /** Returns the path that ends with an edge from a node that is reached. */
  RootPath pathBy(int from, int edge) {
    fold(from);
    return result(arrival(from, graph.label(edge), graph.to(edge)));
  }

  private void fold(int target) {
    // Climb to a node whose path is known, listing the way back. Chains are too long to recurse.
    int below = 0;
    for (int node = target; !types.isStart(node) && !graph.hasPath(node); ) {
      graph.setNext(node, below);
      below = node;
      node = graph.parent(node);
    }
    for (int node = below; node != 0; node = graph.next(node)) {
      int arrival = arrival(graph.parent(node), graph.parentLabel(node), node);
      graph.setPath(node, withOwnLinks(node, arrival));
    }
  }

  private RootPath result(int path) {
    return results.computeIfAbsent(
        path,
        id ->
            new RootPath(
                path(id).texts(),
                path(id).soft(),
                path(id).links().get(0).role() != Link.Role.LOADER));
  }

  private int arrival(int parent, int label, int node) {
    Link link = link(parent, label, node);
    if (types.isStart(parent)) {
      return idOf(FoldedPath.EMPTY.then(link));
    }
    int from = graph.path(parent);
    return step(types.isClass(parent) ? step(from, names.ofLoaderOf(parent)) : from, link);
  }

  /** Names the last reference on the path to a node. */
  Link linkTo(int node) {
    return link(graph.parent(node), graph.parentLabel(node), node);
  }

  boolean isThreadLocalEntry(int node) {
    return types.kind(graph.type(node)) == HeapTypes.Kind.KEYED;
  }

  private Link link(int parent, int label, int node) {
    if (!isThreadLocalEntry(parent)) {
      return plainLink(parent, label, node);
    }
    int key = graph.find(parent, HeapGraph.KEY);
    boolean known = key != 0 && graph.isReached(key);
    return LinkNames.ofThreadLocal(
        known ? plainLink(graph.parent(key), graph.parentLabel(key), key) : null);
  }

  private Link plainLink(int parent, int label, int node) {
    if (parent == ROOTS) {
      return names.ofRoot(node, label);
    }
    int type = graph.type(parent);
    return types.isClass(parent)
        ? names.ofClass(parent, label)
        : names.ofInstance(type, label, type == graph.type(node));
  }

  /** Adds the fields by which a group's members lead to one another. */
  private int withOwnLinks(int node, int arrival) {
    int path = arrival;
    if (graph.isGroup(node)) {
      for (int edge = graph.firstEdge(node); edge != 0; edge = graph.nextEdge(edge)) {
        if (graph.to(edge) == node) {
          path = step(path, names.ofInstance(graph.type(node), graph.label(edge), true));
        }
      }
    }
    return path;
  }

  private int step(int from, Link link) {
    Step step = new Step(from, link);
    Integer to = steps.get(step);
    if (to == null) {
      if (steps.size() >= maxSteps && link.role() != Link.Role.SOFT) {
        return idOf(path(from).then(FoldedPath.GAP));
      }
      to = idOf(path(from).then(link));
      steps.put(step, to);
    }
    return to;
  }

  private FoldedPath path(int id) {
    return paths.get(id - 1);
  }

  private int idOf(FoldedPath path) {
    return ids.computeIfAbsent(
        path,
        added -> {
          paths.add(added);
          return paths.size();
        });
  }
}
