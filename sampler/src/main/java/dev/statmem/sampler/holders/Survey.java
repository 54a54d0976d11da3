package dev.statmem.sampler.holders;

import dev.statmem.internal.model.LiveSample;
import dev.statmem.ledger.Poisson;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One walk's graph with its paths, the targets, and the walk's own sample of the heap. */
final class Survey {
  /** A prime above any number of picks. */
  private static final int STRIDE = 1_000_003;

  /** Is told of a sampled object that a root reaches. */
  interface Visitor {
    void visit(int node, RootPath path, LiveSample sample, @Nullable String kind);
  }

  final HeapGraph graph;
  final HeapTypes types;
  final LinkNames names;
  final PathReader reader;
  final long pickIntervalBytes;

  private final List<SearchTarget> targets;
  private final int[] nodes;

  /**
   * @param nodes of the targets, or 0
   */
  Survey(HeapWalk walk, HeapTypes types, LinkNames names, List<SearchTarget> targets, int[] nodes) {
    this.graph = walk.graph();
    this.types = types;
    this.names = names;
    this.reader = new PathReader(graph, types, names);
    this.pickIntervalBytes = walk.pickIntervalBytes();
    this.targets = targets;
    this.nodes = nodes;
    ShortestPaths.search(graph, types, names::isProgramsLocal);
  }

  @Nullable RootPath pathOfTarget(int index) {
    return nodes[index] == 0 ? null : reader.pathTo(nodes[index]);
  }

  void forEachTarget(Visitor visitor) {
    for (int i = 0; i < nodes.length; i++) {
      RootPath path = pathOfTarget(i);
      if (path != null && path.rooted()) {
        visitor.visit(nodes[i], path, targets.get(i).sample(), targets.get(i).kind());
      }
    }
  }

  /**
   * Goes across the heap, so that large holders have their paths before those reach their cap. It
   * leaves out Statmem's own objects.
   */
  void forEachPick(Visitor visitor) {
    reader.spareTheHeap();
    for (long i = 0; i < graph.pickCount(); i++) {
      int pick = (int) (i * STRIDE % graph.pickCount());
      RootPath path = reader.pathTo(graph.pickedNode(pick));
      if (path != null
          && path.rooted()
          && !HeapTypes.isOwn(types.classOf(graph.type(graph.pickedNode(pick))))) {
        long sizeBytes = graph.pickedBytes(pick);
        double chance = Poisson.chance(sizeBytes, pickIntervalBytes);
        LiveSample sample = new LiveSample(pick, sizeBytes, chance, pickIntervalBytes);
        visitor.visit(graph.pickedNode(pick), path, sample, null);
      }
    }
  }
}
