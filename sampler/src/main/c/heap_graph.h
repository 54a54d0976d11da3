/*
 * The graph that a heap walk records. HeapGraph.java reads nodes and edges in place, so the two
 * files must agree on their layout and on the labels.
 *
 * A node is one object, or a group of objects of one class that were reached in the same way.
 * Node 0 stands for the JVM's roots. Nodes 1 to class_count are the loaded classes, and a class's
 * node is also the type of its instances.
 */
#ifndef STATMEM_HEAP_GRAPH_H
#define STATMEM_HEAP_GRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An edge's label is a field's index, or one of these. */
enum {
  LABEL_ELEMENT = -1,
  LABEL_CLASS_PART = -2, /* a class's constant, signer or own field, or a loader that lasts */
  LABEL_THREAD = -3,
  LABEL_JNI_GLOBAL = -4,
  LABEL_JVM = -5,
  LABEL_CLASS = -6,  /* from an instance to a class that can be unloaded */
  LABEL_LOADER = -7, /* between such a class and its loader, either way */
  LABEL_KEY = -8,    /* from a thread's entry to its ThreadLocal, which it does not keep alive */
  LABEL_CLEANER = -9, /* from an object to what will clean up after it, and lasts until then */
  LABEL_FIRST_LOCAL = -10, /* minus the method's index */
};

typedef struct {
  int32_t type;
  int32_t first_edge;    /* 0 for none */
  int32_t parent, label; /* how a group was first reached, or the halves of an object's address */
  union {
    int32_t last_array;   /* of one object: the latest array seen to hold it */
    int32_t tagged_count; /* of a group: the members that it has tagged, up to a limit */
  };
  int32_t path;          /* the next node in its bucket; 0 once sealed, for the Java side */
  uint8_t crowded_run;   /* how many nodes in a row, up to this one, are of crowded classes */
  bool group;
  bool met : 1, pushed : 1, pushed_as_root : 1, awaited : 1, older_than_push : 1;
  bool stub : 1; /* it stands for a pick, whose references are its group's */
} Node;

typedef struct {
  int32_t to, label, next;
} Edge;

/* Finds an edge of a group again. The key is the node at its end, or minus that node's type. */
typedef struct {
  int32_t from, label, key, to;
} Shortcut;

/* Java's scratch memory for so many nodes still fits one ByteBuffer. */
enum { MAX_ITEMS = 178000000 };

typedef struct {
  void *items;
  int32_t count, capacity;
} Array;

typedef struct {
  Array nodes, edges, methods, picks;
  size_t shared_bytes; /* reserved for each of those, if a copy of the process fills them */
  int32_t *buckets;    /* the nodes that are known by their addresses */
  size_t placed_count, bucket_count;
  Shortcut *shortcuts;
  size_t shortcut_count, shortcut_capacity;
  int64_t used_bytes, max_bytes;
  bool full; /* set once something did not fit */
} Graph;

static inline Node *graph_node(const Graph *graph, int32_t id) {
  return (Node *)graph->nodes.items + id;
}

static inline uint64_t graph_mix(uint64_t value) {
  uint64_t mixed = value * UINT64_C(0x9e3779b97f4a7c15);
  return mixed ^ (mixed >> 29);
}

/* Has an empty graph kept in memory that a copy will share, and returns whether it could. */
bool graph_share(Graph *graph);

/* Counts memory against the budget, and returns whether it fits. */
bool graph_charge(Graph *graph, int64_t bytes);

/* Returns room for one more item, or NULL. Pointers to earlier items become invalid. */
void *graph_append(Graph *graph, Array *array, size_t item_bytes);

/* Returns the new node, or 0. */
int32_t graph_add_node(Graph *graph, Node node);

void graph_add_edge(Graph *graph, int32_t from, int32_t label, int32_t to);

/* Returns the shortcut, whose `to` is 0 if it is new, or NULL. Valid until the next such call. */
Shortcut *graph_shortcut(Graph *graph, int32_t from, int32_t label, int32_t key);

/* Returns the node of the object at an address, or 0. */
int32_t graph_find(const Graph *graph, uint64_t address);

void graph_place(Graph *graph, int32_t id, uint64_t address);

/* Ends the recording, and frees what only that needed. */
void graph_seal(Graph *graph);

void graph_free(Graph *graph);

#endif
