/*
 * Records who refers to whom, from FollowReferences.
 *
 * The JVM walks depth first, so its own paths are long; Java searches the recorded graph breadth
 * first. An object is known again only by its tag, and tags for ten million objects would take
 * over 700 MB, and every tag slows the JVM's lookup of the others. So the first instances of each class get a node each, and once a class is crowded
 * the rest are merged into groups: the elements of one array, the values of one field of a group,
 * the links of one chain. Every member was reached by its group's path, so a path through a group
 * is true, though a member's other holders go unseen.
 *
 * A member needs its tag only until it is visited. Most need none at all: each class has one open
 * group, to which its untagged instances belong.
 *
 * This relies on two habits of HotSpot. An object's references are reported together, the one to
 * its class first. And objects wait on a stack, so when one is visited, all that were pushed after
 * it are done.
 */
#include "heap_walk.h"

#include "platform.h"

enum {
  TIGHT_CROWD = 256,      /* a class is crowded from here once a quarter of the budget is spent */
  KEYED_CROWD = 65536,    /* each entry of a ThreadLocal needs a node, to be named by its key */
  OPENING_MEMBERS = 1024, /* so that a small group does not take the place of a large one */
  MAX_CROWDED_RUN = 4,
  MAX_CYCLE_NODES = 32,
  PENDING_BYTES = 24, /* an entry of the JVM's stack, while that is copied to one twice as long */
  CLOCKED_WORK = 1024,
  SLOT_NANOS = 3, /* the JVM passes over an array's nulls without a call, so it can't be stopped */
};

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
  bool *done = by_root ? &single->pushed_as_root : &single->pushed;
  if (*done || single->pushed) {
    return 0;
  }
  *done = true;
  return push(walk);
}

static void begin_visit(Walk *walk, jlong *tag, int32_t type) {
  walk->pending--;
  if (*tag == 0) {
    walk->visiting = walk->types[type].open_group;
    walk->types[type].open_pending--;
    return;
  }
  int32_t id = walk->visiting = (int32_t)*tag;
  const Node *visited = node(walk, id);
  if (visited->group) {
    *tag = 0;
    walk->graph.used_bytes -= TAG_BYTES;
  } else if (id >= walk->first_found && !(visited->pushed && visited->pushed_as_root)) {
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

static jint reach_untagged(Walk *walk, int32_t from, int32_t label, int32_t type, jlong *tag) {
  Graph *graph = &walk->graph;
  bool tight = graph->used_bytes > graph->max_bytes / 4;
  Node single = {.type = type, .parent = from, .label = label};
  int32_t crowd = walk->types[type].kind == KIND_KEYED ? KEYED_CROWD : walk->crowd;
  if (walk->types[type].single_count >= (tight ? TIGHT_CROWD : crowd)) {
    /* A list in the field of a single object still gets its own node, however common lists are. */
    const Node *parent = node(walk, from);
    if (parent->group || label == LABEL_ELEMENT || label == LABEL_CLASS_PART ||
        parent->crowded_run >= (tight ? 1 : MAX_CROWDED_RUN)) {
      return join_group(walk, from, label, type, tag);
    }
    single.crowded_run = parent->crowded_run + 1;
  }
  int32_t id = graph_charge(graph, TAG_BYTES) ? graph_add_node(graph, single) : 0;
  if (id == 0) {
    return 0;
  }
  *tag = id;
  walk->types[type].single_count++;
  graph_add_edge(graph, from, label, id);
  return push_single(walk, id, from == 0);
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
    if (label == LABEL_CLASS_PART) {
      return 0; /* the path through the loader tells more */
    }
    if (is_new_edge(walk, from, label, to)) {
      graph_add_edge(&walk->graph, from, label, to);
    }
  }
  return push_single(walk, to, from == 0);
}

static jint reach(Walk *walk, int32_t from, int32_t label, int32_t type, jlong *tag) {
  int32_t to = (int32_t)*tag;
  Kind kind = walk->types[type].kind;
  if (to == 0) {
    bool skipped = kind == KIND_LEAF || kind == KIND_IGNORED;
    return skipped ? 0 : reach_untagged(walk, from, label, type, tag);
  }
  if (to <= walk->class_count) {
    return reach_class(walk, from, label, to);
  }
  if (node(walk, to)->group) {
    return 0;
  }
  node(walk, to)->type = type; /* a target has none until now */
  if (is_new_edge(walk, from, label, to)) {
    graph_add_edge(&walk->graph, from, label, to);
  }
  return kind == KIND_IGNORED ? 0 : push_single(walk, to, from == 0);
}

/* Notes which ThreadLocal an entry belongs to. Only a strong reference will push it. */
static void note_key(Walk *walk, int32_t entry, int32_t type, jlong *tag) {
  Graph *graph = &walk->graph;
  if (node(walk, entry)->group) {
    return;
  }
  if (*tag == 0 && graph_charge(graph, TAG_BYTES)) {
    /* The flag tells begin_visit that the node is older than its push. */
    *tag = graph_add_node(graph, (Node){.type = type, .pushed_as_root = true});
  }
  if (*tag != 0) {
    graph_add_edge(graph, entry, LABEL_KEY, (int32_t)*tag);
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

static jint reach_field(Walk *walk, const Type *owner, int32_t field, int32_t type, jlong *tag) {
  if (owner->kind == KIND_WEAK || owner->kind == KIND_SOFT || owner->kind == KIND_KEYED) {
    if (field == owner->referent && owner->kind == KIND_KEYED) {
      note_key(walk, walk->visiting, type, tag);
    }
    bool followed = owner->kind == KIND_SOFT && walk->follow_soft;
    /* The second is the collector's own list of references. */
    if ((field == owner->referent && !followed) || field == owner->discovered) {
      return 0;
    }
  }
  return reach(walk, walk->visiting, field, type, tag);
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
                   int32_t type, int32_t owner, jlong *tag, jlong *referrer_tag) {
  switch (kind) {
    case JVMTI_HEAP_REFERENCE_CLASS:
      begin_visit(walk, referrer_tag, owner);
      if (walk->types[owner].array && is_late(walk, walk->longest_array)) {
        return JVMTI_VISIT_ABORT;
      }
      return walk->visiting != 0 ? reach_class(walk, walk->visiting, LABEL_CLASS, owner) : 0;
    case JVMTI_HEAP_REFERENCE_FIELD:
      return walk->visiting != 0
                 ? reach_field(walk, &walk->types[owner], info->field.index, type, tag)
                 : 0;
    case JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT:
      return walk->visiting != 0 ? reach(walk, walk->visiting, LABEL_ELEMENT, type, tag) : 0;
    default: {
      int32_t from = type_of(walk, *referrer_tag);
      bool to_loader = kind == JVMTI_HEAP_REFERENCE_CLASS_LOADER && walk->types[from].unloadable;
      int32_t label = kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD ? info->field.index
                      : to_loader                               ? LABEL_LOADER
                                                                : LABEL_CLASS_PART;
      return from != 0 ? reach(walk, from, label, type, tag) : 0;
    }
  }
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *data) {
  (void)size;
  Walk *walk = data;
  walk->reference_count++;
  if (is_late(walk, 1) || walk->graph.full) {
    return JVMTI_VISIT_ABORT;
  }
  int32_t type = type_of(walk, class_tag);
  if (referrer_tag == tag || *tag == START_TAG) {
    return 0;
  }
  jint visit;
  if (referrer_tag == NULL) {
    visit = reach(walk, 0, root_label(walk, kind, info), type, tag);
  } else if (*referrer_tag != START_TAG) {
    visit = follow(walk, kind, info, type, type_of(walk, referrer_class_tag), tag, referrer_tag);
  } else if (type_of(walk, *tag) != 0) {
    visit = walk->types[*tag].kind == KIND_IGNORED ? 0 : push_single(walk, (int32_t)*tag, true);
  } else {
    visit = reach(walk, 0, LABEL_THREAD, type, tag);
  }
  bool pushes_array = visit == JVMTI_VISIT_OBJECTS && walk->types[type].array;
  return pushes_array && !admits_array(walk, length) ? 0 : visit;
}

jvmtiError walk_heap(Walk *walk, jobject starts, int64_t pause_nanos) {
  int64_t now = platform_nanos();
  walk->deadline_nanos = pause_nanos > INT64_MAX / 2 - now ? INT64_MAX / 2 : now + pause_nanos;
  walk->first_found = walk->graph.nodes.count;
  walk->unclocked_work = CLOCKED_WORK;
  jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference};
  return (*walk->jvmti)->FollowReferences(walk->jvmti, 0, NULL, starts, &callbacks, walk);
}
