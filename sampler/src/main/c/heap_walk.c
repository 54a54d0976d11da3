/*
 * Records who refers to whom, from FollowReferences.
 *
 * The JVM walks depth first, so its own paths are long; Java searches the recorded graph breadth
 * first. Where there is room, each object gets a node, some 50 bytes in all. Otherwise only the first
 * instances of each class do, and once a class is crowded the rest are merged into groups: the elements of one array, the values of one field of a group,
 * the links of one chain. Every member was reached by its group's path, so a path through a group
 * is true, though a member's other holders go unseen.
 *
 * An object with a node is known again by its address, which HotSpot keeps beside the tag that it
 * lends us. Should that turn out wrong, the walk ends as misread, and the next one uses tags.
 *
 * A member needs a tag only until it is visited. Most need none at all: each class has one open
 * group, to which its untagged instances belong.
 *
 * This relies on two habits of HotSpot. An object's references are reported together, the one to
 * its class first. And objects wait on a stack, so when one is visited, all that were pushed after
 * it are done.
 */
#include "heap_walk.h"

#include <stdlib.h>

#include "copy.h"
#include "platform.h"

enum {
  TIGHT_CROWD = 256,      /* a class is crowded from here once the budget is tight */
  KEYED_CROWD = 65536,    /* a ThreadLocal's entry or a cleaner needs a node, to be tied to its key */
  OPENING_MEMBERS = 1024, /* so that a small group does not take the place of a large one */
  MAX_CROWDED_RUN = 4,
  MAX_CYCLE_NODES = 32,
  PENDING_BYTES = 24, /* an entry of the JVM's stack, while that is copied to one twice as long */
  CLOCKED_WORK = 1024,
  SLOT_NANOS = 3, /* the JVM passes over an array's nulls without a call, so it can't be stopped */
};

/* What a reference leads to. */
typedef struct {
  jlong *tag;
  uint64_t address; /* or 0 */
  int64_t size_bytes;
  int32_t type;
  int32_t id; /* its node or its group, or 0 */
} Object;

static Node *node(const Walk *walk, int32_t id) { return graph_node(&walk->graph, id); }

/* Has the JVM visit the object later. It does so at most once, so `pending` errs upwards. */
static jint push(Walk *walk) {
  if (++walk->pending > walk->most_pending) {
    walk->most_pending++;
    graph_charge(&walk->graph, PENDING_BYTES);
  }
  return JVMTI_VISIT_OBJECTS;
}

/*
 * Pushes an object that has a node of its own. What a root pushed lies at the bottom of the stack,
 * and is pushed once more when the heap refers to it: static fields then claim shared groups first.
 */
static jint push_single(Walk *walk, int32_t id, bool by_root) {
  Node *single = node(walk, id);
  if (single->pushed || (by_root && single->pushed_as_root)) {
    return 0;
  }
  /* A class's visit may bring no callback. */
  if (!single->pushed_as_root && id > walk->class_count) {
    single->awaited = true;
    walk->unvisited++;
  }
  single->pushed = !by_root;
  single->pushed_as_root |= by_root;
  return push(walk);
}

static int32_t id_of(Walk *walk, jlong tag, uint64_t address, int32_t type) {
  int32_t id = tag != 0 || address == 0 ? 0 : graph_find(&walk->graph, address);
  walk->misread |= id != 0 && node(walk, id)->type != type;
  return tag != 0 ? (int32_t)tag : node(walk, id)->stub ? 0 : id;
}

static void begin_visit(Walk *walk, jlong *tag, int32_t type) {
  /* No size lies between a referrer's address and its tag. */
  int32_t id = id_of(walk, *tag, walk->address_word == 0 ? 0 : tag[walk->address_word + 1], type);
  walk->pending--;
  if (id == 0) {
    walk->misread |= !walk->grouped;
    walk->visiting = walk->types[type].open_group;
    walk->types[type].open_pending--;
    return;
  }
  walk->visiting = id;
  Node *visited = node(walk, id);
  walk->unvisited -= visited->awaited;
  visited->awaited = false;
  if (visited->group) {
    *tag = 0;
    walk->graph.used_bytes -= TAG_BYTES;
  } else if (id >= walk->first_found && !visited->older_than_push &&
             !(visited->pushed && visited->pushed_as_root)) {
    /* It was pushed just once, when its node was made, so groups opened since have no one left. */
    while (walk->last_opened != 0 && walk->types[walk->last_opened].opened_at > id) {
      walk->types[walk->last_opened].open_group = 0;
      walk->last_opened = walk->types[walk->last_opened].opened_before;
    }
  }
}

static bool is_soft(const Walk *walk, int32_t from, int32_t label) {
  const Type *type = &walk->types[node(walk, from)->type];
  return type->kind == KIND_SOFT && label == type->referent;
}

/* Returns the group that this edge leads back to in a recursive structure, or 0. */
static int32_t enclosing_group(const Walk *walk, int32_t from, int32_t label, int32_t type) {
  if (is_soft(walk, from, label)) {
    return 0;
  }
  if (node(walk, from)->group && node(walk, from)->type == type) {
    return from;
  }
  /* A map within a map is no recursion yet, so a longer cycle must have come round twice. */
  int32_t nearest = 0;
  int32_t id = from;
  for (int steps = 0; steps < MAX_CYCLE_NODES && node(walk, id)->group; steps++) {
    const Node *group = node(walk, id);
    if (group->type == type && group->label == label &&
        node(walk, group->parent)->type == node(walk, from)->type) {
      if (nearest != 0) {
        return nearest;
      }
      nearest = id;
    }
    if (is_soft(walk, group->parent, group->label)) {
      break;
    }
    id = group->parent;
  }
  return 0;
}

static jint join_group(Walk *walk, int32_t from, int32_t label, int32_t type, jlong *tag) {
  Graph *graph = &walk->graph;
  Shortcut *shortcut = graph_shortcut(graph, from, label, -type);
  if (shortcut == NULL) {
    return 0;
  }
  if (shortcut->to == 0) {
    Node group = {.type = type, .parent = from, .label = label, .group = true};
    int32_t enclosing = enclosing_group(walk, from, label, type);
    shortcut->to = enclosing != 0 ? enclosing : graph_add_node(graph, group);
    if (shortcut->to == 0) {
      return 0;
    }
    graph_add_edge(graph, from, label, shortcut->to);
    walk->grouped = true;
  }
  Type *members = &walk->types[type];
  Node *joined = node(walk, shortcut->to);
  if (joined->tagged_count < OPENING_MEMBERS) {
    joined->tagged_count++;
  } else if (members->open_group == 0) {
    members->open_group = shortcut->to;
    members->open_pending = 0;
    members->opened_at = graph->nodes.count;
    members->opened_before = walk->last_opened;
    walk->last_opened = type;
  } else if (members->open_pending == 0) {
    members->open_group = shortcut->to; /* as when a sample has cut a chain in two */
  }
  if (members->open_group == shortcut->to) {
    members->open_pending++;
  } else {
    graph_charge(graph, TAG_BYTES);
    *tag = shortcut->to;
  }
  return push(walk);
}

static bool is_tight(const Walk *walk) {
  const Graph *graph = &walk->graph;
  return graph->used_bytes > graph->max_bytes / (walk->crowd == INT32_MAX ? 2 : 4) ||
         graph->edges.count > MAX_ITEMS / 3 * 2;
}

/* Returns the object's new node, or 0. */
static int32_t add_single(Walk *walk, Object *object, Node single) {
  Graph *graph = &walk->graph;
  single.type = object->type;
  bool fits = object->address != 0 || graph_charge(graph, TAG_BYTES);
  object->id = fits ? graph_add_node(graph, single) : 0;
  if (object->address == 0) {
    *object->tag = object->id;
  } else if (object->id != 0) {
    graph_place(graph, object->id, object->address);
  }
  return object->id;
}

/* Returns whether the object may have a node of its own, and then how crowded the way to it is. */
static bool admits_single(const Walk *walk, int32_t from, int32_t label, int32_t type, Node *single) {
  bool tight = is_tight(walk);
  bool keyed = walk->types[type].kind >= KIND_KEYED && walk->crowd < KEYED_CROWD;
  if (walk->types[type].single_count < (tight ? TIGHT_CROWD : keyed ? KEYED_CROWD : walk->crowd)) {
    return true;
  }
  /* A list in the field of a single object still gets its own node, however common lists are. */
  const Node *parent = node(walk, from);
  single->crowded_run = parent->crowded_run < MAX_CROWDED_RUN ? parent->crowded_run + 1 : MAX_CROWDED_RUN;
  return !parent->group && label != LABEL_ELEMENT && label != LABEL_CLASS_PART &&
         parent->crowded_run < (tight ? 1 : MAX_CROWDED_RUN);
}

static bool is_new_edge(Walk *walk, int32_t from, int32_t label, int32_t to) {
  if (node(walk, from)->group) {
    Shortcut *shortcut = graph_shortcut(&walk->graph, from, label, to);
    if (shortcut == NULL || shortcut->to != 0) {
      return false;
    }
    shortcut->to = to;
  } else if (label == LABEL_ELEMENT) {
    if (node(walk, to)->last_array == from) {
      return false;
    }
    node(walk, to)->last_array = from;
  }
  return true;
}

/* Paths start at a class that lasts, so only one that can be unloaded needs edges to it. */
static jint reach_class(Walk *walk, int32_t from, int32_t label, int32_t to) {
  if (walk->types[to].kind == KIND_IGNORED) {
    return 0;
  }
  if (walk->types[to].unloadable) {
    if (is_new_edge(walk, from, label, to)) {
      graph_add_edge(&walk->graph, from, label, to);
    }
  }
  return push_single(walk, to, from == 0);
}

static void meet(Walk *walk, int32_t from, int32_t label, Object *object, float coarsest_bytes) {
  int32_t to = object->id;
  node(walk, to)->type = object->type; /* a target has none until now */
  node(walk, to)->met = true;
  if (coarsest_bytes > 0) {
    picks_add(&walk->picker, &walk->graph, (Pick){object->size_bytes, to, coarsest_bytes});
  }
  if (is_new_edge(walk, from, label, to)) {
    graph_add_edge(&walk->graph, from, label, to);
  }
}

static jint reach(Walk *walk, int32_t from, int32_t label, Object *object) {
  Kind kind = walk->types[object->type].kind;
  if (object->id != 0 && object->id <= walk->class_count) {
    return reach_class(walk, from, label, object->id);
  } else if (object->id == 0 ? kind == KIND_IGNORED : node(walk, object->id)->group) {
    return 0;
  }
  bool draws = object->address != 0 && (object->id == 0 || !node(walk, object->id)->met);
  float coarsest_bytes = draws ? picks_draw(&walk->picker, object->address, object->size_bytes) : 0;
  if (coarsest_bytes > 0 && object->id == 0 && graph_find(&walk->graph, object->address) != 0) {
    coarsest_bytes = 0; /* it has a stub */
  }
  if (object->id == 0) {
    Node single = {0};
    bool admitted = kind != KIND_LEAF && admits_single(walk, from, label, object->type, &single);
    single.stub = !admitted && kind != KIND_LEAF;
    if (admitted || coarsest_bytes > 0) {
      add_single(walk, object, single);
      walk->types[object->type].single_count += admitted;
    }
    if (single.stub) {
      if (object->id != 0) {
        meet(walk, from, label, object, coarsest_bytes);
      }
      object->id = 0;
      return join_group(walk, from, label, object->type, object->tag);
    } else if (object->id == 0) {
      return 0;
    }
  }
  meet(walk, from, label, object, coarsest_bytes);
  return kind == KIND_IGNORED || kind == KIND_LEAF ? 0 : push_single(walk, object->id, from == 0);
}

/* Ties a ThreadLocal's entry or a cleaner to its referent. Only a strong reference will push that. */
static void note_key(Walk *walk, int32_t reference, Kind kind, Object *key) {
  if (node(walk, reference)->group ||
      (key->id == 0 && add_single(walk, key, (Node){.older_than_push = true}) == 0)) {
    return;
  } else if (kind == KIND_KEYED) {
    graph_add_edge(&walk->graph, reference, LABEL_KEY, key->id);
  } else if (key->id > walk->class_count) {
    graph_add_edge(&walk->graph, key->id, LABEL_CLEANER, reference);
  }
}

static int32_t local_label(Walk *walk, jmethodID method) {
  Array *methods = &walk->graph.methods;
  if (methods->count == 0 || ((jmethodID *)methods->items)[methods->count - 1] != method) {
    jmethodID *room = graph_append(&walk->graph, methods, sizeof(jmethodID));
    if (room == NULL) {
      return LABEL_JVM;
    }
    *room = method;
  }
  return LABEL_FIRST_LOCAL - (methods->count - 1);
}

static int32_t root_label(Walk *walk, jvmtiHeapReferenceKind kind,
                          const jvmtiHeapReferenceInfo *info) {
  switch (kind) {
    case JVMTI_HEAP_REFERENCE_STACK_LOCAL:
      return local_label(walk, info->stack_local.method);
    case JVMTI_HEAP_REFERENCE_JNI_LOCAL:
      return local_label(walk, info->jni_local.method);
    case JVMTI_HEAP_REFERENCE_THREAD:
      return LABEL_THREAD;
    case JVMTI_HEAP_REFERENCE_JNI_GLOBAL:
      return LABEL_JNI_GLOBAL;
    default:
      return LABEL_JVM;
  }
}

static jint reach_field(Walk *walk, const Type *owner, int32_t field, Object *object) {
  if (owner->kind >= KIND_WEAK) {
    if (field == owner->referent && owner->kind >= KIND_KEYED) {
      note_key(walk, walk->visiting, owner->kind, object);
    }
    bool followed = owner->kind == KIND_SOFT && walk->follow_soft;
    /* The second is the collector's own list of references. */
    if ((field == owner->referent && !followed) || field == owner->discovered) {
      return 0;
    }
  }
  return reach(walk, walk->visiting, field, object);
}

/* A class that was loaded after the listing has no tag, or that of an ordinary object. */
static int32_t type_of(const Walk *walk, jlong class_tag) {
  return class_tag <= walk->class_count ? (int32_t)class_tag : 0;
}

/* Returns whether the walk must end now, so that its longest array would still end in time. */
static bool is_late(Walk *walk, int64_t work) {
  walk->unclocked_work += work;
  if (walk->unclocked_work >= CLOCKED_WORK) {
    walk->unclocked_work = 0;
    walk->out_of_time |=
        platform_nanos() + (int64_t)walk->longest_array * SLOT_NANOS >= walk->deadline_nanos;
  }
  return walk->out_of_time;
}

/* Returns whether there is time to pass over an array of references. */
static bool admits_array(Walk *walk, int32_t length) {
  if (length > walk->longest_array) {
    if (platform_nanos() + 2 * (int64_t)length * SLOT_NANOS >= walk->deadline_nanos) {
      walk->skipped_array = true;
      return false;
    }
    walk->longest_array = length;
  }
  return true;
}

static jint follow(Walk *walk, jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                   Object *object, int32_t owner, jlong *referrer_tag) {
  switch (kind) {
    case JVMTI_HEAP_REFERENCE_CLASS:
      begin_visit(walk, referrer_tag, owner);
      if (walk->types[owner].array && is_late(walk, walk->longest_array)) {
        return JVMTI_VISIT_ABORT;
      }
      return walk->visiting != 0 ? reach_class(walk, walk->visiting, LABEL_CLASS, owner) : 0;
    case JVMTI_HEAP_REFERENCE_FIELD:
      return walk->visiting != 0
                 ? reach_field(walk, &walk->types[owner], info->field.index, object)
                 : 0;
    case JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT:
      return walk->visiting != 0 ? reach(walk, walk->visiting, LABEL_ELEMENT, object) : 0;
    default: {
      int32_t from = type_of(walk, *referrer_tag);
      bool to_loader = kind == JVMTI_HEAP_REFERENCE_CLASS_LOADER && walk->types[from].unloadable;
      int32_t label = kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD ? info->field.index
                      : to_loader                               ? LABEL_LOADER
                                                                : LABEL_CLASS_PART;
      jint visit = from != 0 ? reach(walk, from, label, object) : 0;
      /* A loader's own list lacks its hidden classes, and those of arrays. */
      if (to_loader && object->id != 0 && !node(walk, object->id)->group) {
        graph_add_edge(&walk->graph, object->id, LABEL_LOADER, from);
      }
      return visit;
    }
  }
}

static jint reach_start(Walk *walk, Object *object) {
  if (object->id == 0 || object->id > walk->last_thread) {
    return reach(walk, walk->last_start, LABEL_CLASS_PART, object);
  } else if (object->id > walk->class_count) {
    return reach(walk, 0, LABEL_THREAD, object);
  }
  walk->last_start = object->id;
  return walk->types[object->id].kind == KIND_IGNORED ? 0 : push_single(walk, object->id, true);
}

static jint record(Walk *walk, jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                   Object *object, int32_t owner, jlong *referrer_tag) {
  if (referrer_tag == object->tag) {
    return 0;
  } else if (*object->tag == START_TAG) {
    /* Globals come after the locals, so it lies above those on the JVM's stack. */
    return kind == JVMTI_HEAP_REFERENCE_JNI_GLOBAL ? JVMTI_VISIT_OBJECTS : 0;
  }
  object->id = id_of(walk, *object->tag, object->address, object->type);
  return referrer_tag == NULL         ? reach(walk, 0, root_label(walk, kind, info), object)
         : *referrer_tag == START_TAG ? reach_start(walk, object)
                                      : follow(walk, kind, info, object, owner, referrer_tag);
}

/* In a copy, the walk that is under way. */
static Walk *copied;

/* A group's member may have been visited before it gets a node, so there the count errs. */
static bool copy_has_ended(void) {
  return copied->unvisited == 0 || copied->grouped || copied->skipped_array;
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind, const jvmtiHeapReferenceInfo *, jlong, jlong,
                                 jlong, jlong *, jlong *, jint, void *);

static const jvmtiHeapCallbacks CALLBACKS = {.heap_reference_callback = on_reference};

/*
 * A walk that is only for tagged objects leaves compiled frames alone. It begins at a thread, which
 * has a tag, and the copy then has the JVM report everything after all.
 */
static void lift_filter(void) {
  struct {
    jint valid, filter;
    const void *type, *callbacks;
  } *context = (void *)((uintptr_t)copy_find_in_jvm(&CALLBACKS) - 2 * sizeof(void *));
  /* If this is wrong, only the copy crashes. */
  if (context->filter != JVMTI_HEAP_FILTER_UNTAGGED || context->type != NULL) {
    __builtin_trap();
  }
  context->filter = 0;
}

/* Returns whether this is the copy. */
static bool fork_walk(Walk *walk) {
  /* Beside the graph, the JVM needs a bit for each word of the heap. */
  size_t memory_bytes = 4 * (size_t)walk->graph.max_bytes + ((size_t)4 << 30);
  *(copied = walk->in_copy) = *walk;
  walk->copy_id = copy_fork(walk->deadline_nanos - platform_nanos(), memory_bytes, copy_has_ended);
  walk->is_copy = walk->copy_id == 0;
  if (walk->is_copy && walk->spares_frames) {
    lift_filter();
  }
  return walk->is_copy;
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *data) {
  Walk *host = data;
  if (host->in_copy != NULL && !host->is_copy && (host->copy_id != 0 || !fork_walk(host))) {
    return JVMTI_VISIT_ABORT;
  }
  Walk *walk = host->is_copy ? host->in_copy : host;
  walk->reference_count++;
  Object object = {tag, walk->address_word == 0 ? 0 : tag[walk->address_word], size,
                   type_of(walk, class_tag), 0};
  walk->misread |= walk->address_word != 0 && (object.address == 0 || tag[-1] != size);
  jint visit = is_late(walk, 1) || walk->graph.full || walk->misread
                   ? JVMTI_VISIT_ABORT
                   : record(walk, kind, info, &object, type_of(walk, referrer_class_tag), referrer_tag);
  if (visit == JVMTI_VISIT_ABORT && host->is_copy) {
    copy_finish();
  }
  bool pushes_array = visit == JVMTI_VISIT_OBJECTS && walk->types[object.type].array;
  return pushes_array && !admits_array(walk, length) ? 0 : visit;
}

jvmtiError walk_heap(Walk *walk, jobject starts, int64_t limit_nanos) {
  int64_t now = platform_nanos();
  walk->deadline_nanos = limit_nanos > INT64_MAX / 2 - now ? INT64_MAX / 2 : now + limit_nanos;
  walk->first_found = walk->graph.nodes.count;
  walk->unclocked_work = CLOCKED_WORK;
  jint filter = walk->spares_frames ? JVMTI_HEAP_FILTER_UNTAGGED : 0;
  return (*walk->jvmti)->FollowReferences(walk->jvmti, filter, NULL, starts, &CALLBACKS, walk);
}

static int compare_methods(const void *one, const void *other) {
  uintptr_t first = *(const uintptr_t *)one, second = *(const uintptr_t *)other;
  return (first > second) - (first < second);
}

/* Takes over all but the copy's pointers to its own memory. */
static void take_over(Walk *walk) {
  *walk = *walk->in_copy;
  walk->graph.buckets = NULL;
  walk->graph.shortcuts = NULL;
  qsort(walk->host_methods, walk->host_method_count, sizeof(jmethodID), compare_methods);
  jmethodID *methods = walk->graph.methods.items;
  for (int32_t i = 0; i < walk->graph.methods.count; i++) {
    if (!bsearch(&methods[i], walk->host_methods, walk->host_method_count, sizeof(jmethodID),
                 compare_methods)) {
      methods[i] = NULL;
    }
  }
}

Ending walk_ending(Walk *walk) {
  if (walk->in_copy != NULL) {
    if (walk->copy_id <= 0) {
      return ENDING_NO_COPY;
    }
    copy_state state = copy_poll(walk->copy_id, false);
    if (state == COPY_RUNS) {
      return ENDING_UNDER_WAY;
    }
    walk->copy_id = 0;
    /* After the walk, the JVM may wait for a thread before it reads the clock. */
    const Walk *theirs = walk->in_copy;
    if (state == COPY_BLOCKED ? theirs->unvisited != 0 || theirs->last_start == 0 : state == COPY_LOST) {
      return state == COPY_BLOCKED ? ENDING_BLOCKED : theirs->reference_count == 0 ? ENDING_NO_COPY : ENDING_LOST;
    }
    take_over(walk);
  }
  graph_seal(&walk->graph);
  return walk->misread                              ? ENDING_MISREAD
         : walk->graph.full                         ? ENDING_OUT_OF_MEMORY
         : walk->out_of_time || walk->skipped_array ? ENDING_OUT_OF_TIME
                                                    : ENDING_COMPLETE;
}
