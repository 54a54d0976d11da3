package dev.statmem.sampler.holders;

import java.nio.ByteBuffer;

/**
 * The graph that the shim recorded, as {@code heap_graph.h} lays it out. The search keeps its state
 * in the nodes too, since a leaking program has little heap to spare.
 */
final class HeapGraph {
  /** The node whose edges are the JVM's roots. As the next node or edge, 0 ends a list. */
  static final int ROOTS = 0;

  // An edge's label is a field's index, or one of these.
  static final int ELEMENT = -1;
  static final int CLASS_PART = -2;
  static final int THREAD = -3;
  static final int JNI_GLOBAL = -4;
  static final int JVM = -5;
  static final int CLASS = -6;
  static final int LOADER = -7;
  static final int KEY = -8;
  static final int CLEANER = -9;
  static final int FIRST_LOCAL = -10;

  private static final int NODE_BYTES = 28;
  private static final int TYPE = 0;
  private static final int FIRST_EDGE = 4;
  private static final int PARENT = 8;
  private static final int PARENT_LABEL = 12;
  private static final int NEXT_NODE = 16;
  private static final int PATH = 20;
  private static final int RANK = 24;
  private static final int GROUP = 25;

  private static final int EDGE_BYTES = 12;
  private static final int TO = 0;
  private static final int LABEL = 4;
  private static final int NEXT_EDGE = 8;

  private static final int PICK_BYTES = 16;
  private static final int PICKED_NODE = 8;

  private static final int UNREACHED = 0;
  private static final int UNNAMED = -1;

  /** The items in one buffer, which spans at most 2 GiB. */
  static final int CHUNK = 1 << 25;

  private final ByteBuffer[] nodes;
  private final ByteBuffer[] edges;
  private final ByteBuffer[] picks;

  HeapGraph(ByteBuffer[] nodes, ByteBuffer[] edges, ByteBuffer[] picks) {
    this.nodes = nodes;
    this.edges = edges;
    this.picks = picks;
  }

  int nodeCount() {
    return (nodes.length - 1) * CHUNK + nodes[nodes.length - 1].capacity() / NODE_BYTES;
  }

  int pickCount() {
    return picks.length == 0 ? 0 : picks[0].capacity() / PICK_BYTES;
  }

  int pickedNode(int pick) {
    return picks[0].getInt(pick * PICK_BYTES + PICKED_NODE);
  }

  long pickedBytes(int pick) {
    return picks[0].getLong(pick * PICK_BYTES);
  }

  int type(int node) {
    return get(node, TYPE);
  }

  boolean isGroup(int node) {
    return nodes[node / CHUNK].get(node % CHUNK * NODE_BYTES + GROUP) != 0;
  }

  int firstEdge(int node) {
    return get(node, FIRST_EDGE);
  }

  int nextEdge(int edge) {
    return edges[edge / CHUNK].getInt(edge % CHUNK * EDGE_BYTES + NEXT_EDGE);
  }

  int to(int edge) {
    return edges[edge / CHUNK].getInt(edge % CHUNK * EDGE_BYTES + TO);
  }

  int label(int edge) {
    return edges[edge / CHUNK].getInt(edge % CHUNK * EDGE_BYTES + LABEL);
  }

  /** Returns where the node's edge with this label leads, or 0. */
  int find(int node, int label) {
    for (int edge = firstEdge(node); edge != 0; edge = nextEdge(edge)) {
      if (label(edge) == label) {
        return to(edge);
      }
    }
    return 0;
  }

  boolean isReached(int node) {
    return get(node, PATH) != UNREACHED;
  }

  /** Of a node that is reached, returns how weak its path is. */
  int rank(int node) {
    return nodes[node / CHUNK].get(node % CHUNK * NODE_BYTES + RANK);
  }

  void reach(int node, int parent, int label, int rank) {
    nodes[node / CHUNK].put(node % CHUNK * NODE_BYTES + RANK, (byte) rank);
    set(node, PARENT, parent);
    set(node, PARENT_LABEL, label);
    set(node, PATH, UNNAMED);
  }

  int parent(int node) {
    return get(node, PARENT);
  }

  int parentLabel(int node) {
    return get(node, PARENT_LABEL);
  }

  /** Returns the node after this one, in whichever list it was last put. */
  int next(int node) {
    return get(node, NEXT_NODE);
  }

  void setNext(int node, int next) {
    set(node, NEXT_NODE, next);
  }

  boolean hasPath(int node) {
    return path(node) > 0;
  }

  int path(int node) {
    return get(node, PATH);
  }

  void setPath(int node, int positiveId) {
    set(node, PATH, positiveId);
  }

  private int get(int node, int offset) {
    return nodes[node / CHUNK].getInt(node % CHUNK * NODE_BYTES + offset);
  }

  private void set(int node, int offset, int value) {
    nodes[node / CHUNK].putInt(node % CHUNK * NODE_BYTES + offset, value);
  }
}
