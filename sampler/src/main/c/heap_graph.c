/* Storage for the heap graph, within a budget of bytes. */
#include "heap_graph.h"

#include <stdlib.h>

#include "copy.h"

_Static_assert(sizeof(Node) == 28 && sizeof(Edge) == 12, "HeapGraph.java knows these sizes");

#define ARRAYS(graph) {&(graph)->nodes, &(graph)->edges, &(graph)->methods, &(graph)->picks, NULL}

bool graph_share(Graph *graph) {
  int64_t most_bytes = (int64_t)MAX_ITEMS * sizeof(Node);
  graph->shared_bytes = graph->max_bytes < most_bytes ? graph->max_bytes : most_bytes;
  for (Array **array = (Array *[])ARRAYS(graph); *array != NULL; array++) {
    if (((*array)->items = copy_share(graph->shared_bytes)) == NULL) {
      return false;
    }
  }
  return true;
}

bool graph_charge(Graph *graph, int64_t bytes) {
  if (bytes > graph->max_bytes - graph->used_bytes) {
    graph->full = true;
    return false;
  }
  graph->used_bytes += bytes;
  return true;
}

void *graph_append(Graph *graph, Array *array, size_t item_bytes) {
  if (array->count == array->capacity) {
    int32_t more = array->capacity / 8 + 1024;
    size_t bytes = ((size_t)array->capacity + more) * item_bytes;
    bool fits = array->capacity + more <= MAX_ITEMS && graph_charge(graph, more * item_bytes);
    void *items = !fits ? NULL : graph->shared_bytes > 0 ? array->items : realloc(array->items, bytes);
    if (items == NULL) {
      graph->full = true;
      return NULL;
    }
    array->items = items;
    array->capacity += more;
  }
  return (char *)array->items + array->count++ * item_bytes;
}

int32_t graph_add_node(Graph *graph, Node node) {
  Node *room = graph_append(graph, &graph->nodes, sizeof(Node));
  if (room == NULL) {
    return 0;
  }
  *room = node;
  return graph->nodes.count - 1;
}

void graph_add_edge(Graph *graph, int32_t from, int32_t label, int32_t to) {
  Edge *room = graph_append(graph, &graph->edges, sizeof(Edge));
  if (room != NULL) {
    Node *node = graph_node(graph, from);
    *room = (Edge){.to = to, .label = label, .next = node->first_edge};
    node->first_edge = graph->edges.count - 1;
  }
}

/* Linear probing. A slot whose key is 0 is free. */
static Shortcut *probe(Shortcut *table, size_t capacity, int32_t from, int32_t label, int32_t key) {
  const uint64_t golden = 0x9e3779b97f4a7c15u;
  uint64_t hash = (((uint32_t)from * golden + (uint32_t)label) * golden + (uint32_t)key) * golden;
  for (size_t i = hash >> 32;; i++) {
    Shortcut *slot = &table[i & (capacity - 1)];
    if (slot->key == 0 || (slot->from == from && slot->label == label && slot->key == key)) {
      return slot;
    }
  }
}

static bool grow_shortcuts(Graph *graph) {
  size_t capacity = graph->shortcut_capacity == 0 ? 1024 : 2 * graph->shortcut_capacity;
  bool fits = graph_charge(graph, capacity * sizeof(Shortcut));
  Shortcut *table = fits ? calloc(capacity, sizeof(Shortcut)) : NULL;
  if (table == NULL) {
    graph->full = true;
    return false;
  }
  for (size_t i = 0; i < graph->shortcut_capacity; i++) {
    Shortcut old = graph->shortcuts[i];
    if (old.key != 0) {
      *probe(table, capacity, old.from, old.label, old.key) = old;
    }
  }
  free(graph->shortcuts);
  graph->used_bytes -= graph->shortcut_capacity * sizeof(Shortcut);
  graph->shortcuts = table;
  graph->shortcut_capacity = capacity;
  return true;
}

Shortcut *graph_shortcut(Graph *graph, int32_t from, int32_t label, int32_t key) {
  if (4 * graph->shortcut_count >= 3 * graph->shortcut_capacity && !grow_shortcuts(graph)) {
    return NULL;
  }
  Shortcut *slot = probe(graph->shortcuts, graph->shortcut_capacity, from, label, key);
  if (slot->key == 0) {
    *slot = (Shortcut){.from = from, .label = label, .key = key};
    graph->shortcut_count++;
  }
  return slot;
}

static uint64_t address_of(const Node *node) {
  return (uint64_t)(uint32_t)node->parent << 32 | (uint32_t)node->label;
}

/* Neighbours in the heap get neighbouring buckets, which spares the processor's caches. */
static int32_t *bucket_of(const Graph *graph, uint64_t address) {
  return &graph->buckets[((address >> 4) + graph_mix(address >> 12)) & (graph->bucket_count - 1)];
}

static void link_node(Graph *graph, int32_t id) {
  Node *node = graph_node(graph, id);
  int32_t *bucket = bucket_of(graph, address_of(node));
  node->path = *bucket;
  *bucket = id;
}

int32_t graph_find(const Graph *graph, uint64_t address) {
  int32_t id = graph->buckets == NULL ? 0 : *bucket_of(graph, address);
  while (id != 0 && address_of(graph_node(graph, id)) != address) {
    id = graph_node(graph, id)->path;
  }
  return id;
}

static bool grow_buckets(Graph *graph) {
  size_t count = graph->bucket_count == 0 ? 1024 : 2 * graph->bucket_count;
  bool fits = graph_charge(graph, (count - graph->bucket_count) * sizeof(int32_t));
  free(graph->buckets);
  graph->buckets = fits ? calloc(count, sizeof(int32_t)) : NULL;
  graph->full |= graph->buckets == NULL;
  graph->bucket_count = count;
  for (int32_t id = 1; id < graph->nodes.count && !graph->full; id++) {
    if (!graph_node(graph, id)->group && address_of(graph_node(graph, id)) != 0) {
      link_node(graph, id);
    }
  }
  return !graph->full;
}

void graph_place(Graph *graph, int32_t id, uint64_t address) {
  if (!graph->full && (graph->placed_count++ < graph->bucket_count || grow_buckets(graph))) {
    graph_node(graph, id)->parent = (int32_t)(address >> 32);
    graph_node(graph, id)->label = (int32_t)address;
    link_node(graph, id);
  }
}

static void free_tables(Graph *graph) {
  free(graph->buckets);
  free(graph->shortcuts);
  graph->buckets = NULL;
  graph->shortcuts = NULL;
}

void graph_seal(Graph *graph) {
  free_tables(graph);
  for (int32_t id = 0; id < graph->nodes.count; id++) {
    graph_node(graph, id)->path = 0;
  }
}

void graph_free(Graph *graph) {
  free_tables(graph);
  for (Array **array = (Array *[])ARRAYS(graph); *array != NULL; array++) {
    if (graph->shared_bytes > 0) {
      copy_unshare((*array)->items, graph->shared_bytes);
    } else {
      free((*array)->items);
    }
  }
}
