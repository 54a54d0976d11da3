/* One walk of the heap. Its caller owns it, and lends it to the JVM's thread during the walk. */
#ifndef STATMEM_HEAP_WALK_H
#define STATMEM_HEAP_WALK_H

#include <jvmti.h>

#include "heap_graph.h"
#include "heap_picks.h"

/* What the JVM's table takes for one tag: an entry, a weak handle and a share of the buckets. */
enum { TAG_BYTES = 72 };

/* The tag of the array that a walk starts from. Every other tag is a node. */
enum { START_TAG = -1 };

/* The ordinals of HeapTypes.Kind. */
typedef enum {
  KIND_PLAIN,
  KIND_LEAF,
  KIND_IGNORED,
  KIND_WEAK, /* this and the rest are references */
  KIND_SOFT,
  KIND_KEYED,
  KIND_CLEANER
} Kind;

/* The ordinals of HeapWalk.Ending. */
typedef enum {
  ENDING_COMPLETE,
  ENDING_OUT_OF_TIME,
  ENDING_OUT_OF_MEMORY,
  ENDING_MISREAD,
  ENDING_UNDER_WAY,
  ENDING_BLOCKED,
  ENDING_LOST,
  ENDING_NO_COPY
} Ending;

enum { MAX_CLASS_FIELDS = 32 };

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

typedef struct Walk {
  jvmtiEnv *jvmti;
  Graph graph;
  Picker picker;
  void *scratch; /* for the Java side */
  jfieldID class_fields[MAX_CLASS_FIELDS + 1]; /* of java.lang.Class, up to a NULL */
  int32_t address_word; /* where the JVM keeps an object's address, from its tag; or 0 */
  struct Walk *in_copy; /* shared memory in which a copy of the process goes on, or NULL */
  int copy_id;          /* until it is reaped; -1 if there could be none */
  bool is_copy;
  bool spares_frames; /* only a copy can: the JVM then does not undo escape analysis */
  jmethodID *host_methods; /* those that had an id before the copy was made */
  size_t host_method_count;
  Type *types; /* by class node; entry 0 serves classes that were loaded too late */
  int32_t class_count;
  int32_t last_thread; /* the threads' nodes follow those of the classes */
  int32_t last_start;  /* the class to which the next of the starts belongs */
  int32_t first_found; /* nodes below it were tagged before the walk */
  int32_t visiting;    /* the node whose fields are being reported */
  int32_t last_opened; /* the top of the stack of open groups, as a type */
  int64_t pending, most_pending;
  int64_t unvisited; /* objects with a node of their own that wait on the JVM's stack */
  int32_t crowd;         /* the instances that make a class crowded; INT32_MAX for no groups */
  int32_t longest_array; /* of references, among those that were pushed */
  int64_t deadline_nanos;
  int64_t reference_count;
  int64_t unclocked_work; /* references and array slots since the clock was read */
  bool follow_soft, grouped, skipped_array, out_of_time, misread;
} Walk;

/*
 * Stops the world, and adds to the graph what the starts reach. With NULL it walks from the JVM's
 * roots, and the starts must be a JNI global. They are an array with START_TAG, of threads and of
 * classes, each followed by the values of its own fields, which the JVM doesn't report.
 */
jvmtiError walk_heap(Walk *walk, jobject starts, int64_t limit_nanos);

/* Returns how the walk has ended. That of a copy is then the walk's own. */
Ending walk_ending(Walk *walk);

#endif
