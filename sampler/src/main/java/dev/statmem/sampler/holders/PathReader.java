package dev.statmem.sampler.holders;

import static dev.statmem.sampler.holders.HeapGraph.ROOTS;

import dev.statmem.sampler.holders.HolderSearch.RootPath;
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

  PathReader(HeapGraph graph, HeapTypes types, LinkNames names) {
    this.graph = graph;
    this.types = types;
    this.names = names;
  }

  /** Returns the path to a node, or null if no root reaches it. */
  @Nullable RootPath pathTo(int target) {
    if (isClass(target)) {
      return new RootPath(List.of(names.ofClass(target, HeapGraph.CLASS_PART).text()), false);
    }
    if (!graph.isReached(target)) {
      return null;
    }
    // Climb to a node whose path is known, listing the way back. Chains are too long to recurse.
    int below = 0;
    for (int node = target; node > types.count() && !graph.hasPath(node); ) {
      graph.setNext(node, below);
      below = node;
      node = graph.parent(node);
    }
    for (int node = below; node != 0; node = graph.next(node)) {
      graph.setPath(node, withOwnLinks(node, arrival(node)));
    }
    return results.computeIfAbsent(
        graph.path(target), id -> new RootPath(path(id).texts(), path(id).soft()));
  }

  private boolean isClass(int node) {
    return node != ROOTS && node <= types.count();
  }

  private int arrival(int node) {
    int parent = graph.parent(node);
    int label = graph.parentLabel(node);
    if (parent <= types.count()) {
      Link root = parent == ROOTS ? names.ofRoot(label) : names.ofClass(parent, label);
      return idOf(FoldedPath.EMPTY.then(root));
    }
    int type = graph.type(parent);
    return step(graph.path(parent), names.ofInstance(type, label, type == graph.type(node)));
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
      if (steps.size() >= MAX_STEPS && link.role() != Link.Role.SOFT) {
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
