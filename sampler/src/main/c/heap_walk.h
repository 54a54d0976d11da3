/* One walk of the heap. Its caller owns it, and lends it to the JVM's thread during the walk. */
#ifndef STATMEM_HEAP_WALK_H
#define STATMEM_HEAP_WALK_H

#include <jvmti.h>

#include "heap_graph.h"

/* What the JVM's table takes for one tag: an entry, a weak handle and a share of the buckets. */
enum { TAG_BYTES = 72 };

/* The tag of the array that a walk starts from. Every other tag is a node. */
enum { START_TAG = -1 };

/* The ordinals of HeapTypes.Kind. */
typedef enum { KIND_PLAIN, KIND_LEAF, KIND_IGNORED, KIND_WEAK, KIND_SOFT, KIND_KEYED } Kind;

/* The ordinals of HeapWalk.Ending. */
typedef enum { ENDING_COMPLETE, ENDING_OUT_OF_TIME, ENDING_OUT_OF_MEMORY } Ending;

typedef struct {
  Kind kind;
  bool array;                   /* of references */
  bool unloadable;              /* if not, the class is a root */
  int32_t referent, discovered; /* the indexes of these fields, in a Reference */
  int32_t single_count;         /* instances with a node of their own */
  int32_t open_group;           /* where its untagged instances belong, or 0 */
  int64_t open_pending;         /* how many of those may still wait to be visited */
  int32_t opened_at;            /* the node count when that group was opened */
  int32_t opened_before;        /* the type below it in the stack of open groups */
} Type;

typedef struct {
  jvmtiEnv *jvmti;
  Graph graph;
  Type *types; /* by class node; entry 0 serves classes that were loaded too late */
  int32_t class_count;
  int32_t first_found; /* nodes below it were tagged before the walk */
  int32_t visiting;    /* the node whose fields are being reported */
  int32_t last_opened; /* the top of the stack of open groups, as a type */
  int64_t pending, most_pending;
  int32_t crowd;         /* the instances that make a class crowded */
  int32_t longest_array; /* of references, among those that were pushed */
  int64_t deadline_nanos;
  int64_t reference_count;
  int64_t unclocked_work; /* references and array slots since the clock was read */
  bool follow_soft, grouped, skipped_array, out_of_time;
} Walk;

/*
 * Stops the world, and adds to the graph what an array of threads and classes reaches, or with NULL
 * what the JVM's roots do. The array must have START_TAG.
 */
jvmtiError walk_heap(Walk *walk, jobject starts, int64_t pause_nanos);

#endif
