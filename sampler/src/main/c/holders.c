/* The native methods of HeapWalk.java, which documents them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "copy.h"
#include "heap_walk.h"

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_dev_statmem_sampler_holders_HeapWalk_##name

static Walk *walk_of(jlong handle) { return (Walk *)(intptr_t)handle; }

static bool succeeded(JNIEnv *jni, const char *call, jvmtiError error) {
  if (error == JVMTI_ERROR_NONE) {
    return true;
  }
  char message[96];
  snprintf(message, sizeof message, "%s gave JVMTI error %d", call, (int)error);
  jclass failure = (*jni)->FindClass(jni, "java/lang/IllegalStateException");
  if (failure != NULL) {
    (*jni)->ThrowNew(jni, failure, message);
  }
  return false;
}

static void release(jvmtiEnv *jvmti, void *memory) { (*jvmti)->Deallocate(jvmti, memory); }

NATIVE(void, dispose)(JNIEnv *jni, jclass self, jlong handle) {
  (void)jni;
  (void)self;
  Walk *walk = walk_of(handle);
  if (walk->jvmti != NULL) {
    (*walk->jvmti)->DisposeEnvironment(walk->jvmti); /* drops the tags too */
  }
  if (walk->copy_id > 0) {
    copy_poll(walk->copy_id, true);
  }
  copy_unshare(walk->in_copy, sizeof(Walk));
  graph_free(&walk->graph);
  free(walk->scratch);
  free(walk->host_methods);
  free(walk->types);
  free(walk);
}

NATIVE(jlong, create)(JNIEnv *jni, jclass self) {
  Walk *walk = calloc(1, sizeof(Walk));
  if (walk == NULL) {
    succeeded(jni, "calloc", JVMTI_ERROR_OUT_OF_MEMORY);
    return 0;
  }
  jlong handle = (jlong)(intptr_t)walk;
  JavaVM *vm;
  jvmtiCapabilities wanted = {.can_tag_objects = 1};
  jvmtiError error = JVMTI_ERROR_NOT_AVAILABLE;
  if ((*jni)->GetJavaVM(jni, &vm) == JNI_OK &&
      (*vm)->GetEnv(vm, (void **)&walk->jvmti, JVMTI_VERSION_1_2) == JNI_OK) {
    error = (*walk->jvmti)->AddCapabilities(walk->jvmti, &wanted);
  }
  if (!succeeded(jni, "Asking for can_tag_objects", error)) {
    Java_dev_statmem_sampler_holders_HeapWalk_dispose(jni, self, handle);
    return 0;
  }
  return handle;
}

/* Moves the local references that JVMTI has listed into a new array, and frees the list. */
static jobjectArray array_of(JNIEnv *jni, jvmtiEnv *jvmti, const char *type, jobject *objects,
                             jint count) {
  /* -Xcheck:jni warns of local references beyond the capacity, which is capped. A frame hides them. */
  jobjectArray array = NULL;
  if ((*jni)->PushLocalFrame(jni, 2) == JNI_OK) {
    jclass element = (*jni)->FindClass(jni, type);
    array = element == NULL ? NULL : (*jni)->NewObjectArray(jni, count, element, NULL);
    for (jint i = 0; array != NULL && i < count && !(*jni)->ExceptionCheck(jni); i++) {
      (*jni)->SetObjectArrayElement(jni, array, i, objects[i]);
    }
    for (jint i = 0; i < count; i++) {
      (*jni)->DeleteLocalRef(jni, objects[i]);
    }
    array = (*jni)->PopLocalFrame(jni, array);
  }
  release(jvmti, objects);
  return array;
}

NATIVE(jobjectArray, loadedClasses)(JNIEnv *jni, jclass self, jlong handle) {
  (void)self;
  jvmtiEnv *jvmti = walk_of(handle)->jvmti;
  jint count;
  jclass *classes;
  return succeeded(jni, "GetLoadedClasses", (*jvmti)->GetLoadedClasses(jvmti, &count, &classes))
             ? array_of(jni, jvmti, "java/lang/Class", classes, count)
             : NULL;
}

NATIVE(jobjectArray, threads)(JNIEnv *jni, jclass self, jlong handle) {
  (void)self;
  jvmtiEnv *jvmti = walk_of(handle)->jvmti;
  jint count;
  jthread *threads;
  return succeeded(jni, "GetAllThreads", (*jvmti)->GetAllThreads(jvmti, &count, &threads))
             ? array_of(jni, jvmti, "java/lang/Thread", threads, count)
             : NULL;
}

NATIVE(jint, frameCount)(JNIEnv *jni, jclass self, jlong handle, jthread thread) {
  (void)jni;
  (void)self;
  jvmtiEnv *jvmti = walk_of(handle)->jvmti;
  /* Not GetFrameCount, which corrupts JDK 17's memory if the thread is ending. */
  enum { BATCH = 1024 };
  jvmtiFrameInfo *frames = malloc(BATCH * sizeof *frames);
  jint total = 0, count = BATCH;
  while (frames != NULL && count == BATCH &&
         (*jvmti)->GetStackTrace(jvmti, thread, total, BATCH, frames, &count) == JVMTI_ERROR_NONE) {
    total += count;
  }
  free(frames);
  return total;
}

NATIVE(jboolean, limit)(JNIEnv *jni, jclass self, jlong handle, jlong max_bytes, jboolean copies,
                       jboolean spares_frames) {
  (void)self;
  Walk *walk = walk_of(handle);
  walk->graph.max_bytes = max_bytes;
  walk->spares_frames = spares_frames;
  return !copies || (copy_prepare(jni) && graph_share(&walk->graph) &&
                     (walk->in_copy = copy_share(sizeof(Walk))) != NULL);
}

NATIVE(void, pick)
(JNIEnv *jni, jclass self, jlong handle, jint address_word, jlong interval_bytes, jint most, jlong seed) {
  (void)jni;
  (void)self;
  walk_of(handle)->address_word = address_word;
  walk_of(handle)->picker = (Picker){(uint64_t)seed, interval_bytes, most};
}

static void find_class_fields(Walk *walk, jclass class_class) {
  enum { STATIC = 8 };
  jvmtiEnv *jvmti = walk->jvmti;
  jint count = 0, found = 0, modifiers;
  jfieldID *fields = NULL;
  char *type;
  (*jvmti)->GetClassFields(jvmti, class_class, &count, &fields);
  for (jint i = 0; i < count && found < MAX_CLASS_FIELDS; i++) {
    if ((*jvmti)->GetFieldModifiers(jvmti, class_class, fields[i], &modifiers) == JVMTI_ERROR_NONE &&
        (*jvmti)->GetFieldName(jvmti, class_class, fields[i], NULL, &type, NULL) == JVMTI_ERROR_NONE) {
      if ((modifiers & STATIC) == 0 && (type[0] == 'L' || type[0] == '[')) {
        walk->class_fields[found++] = fields[i];
      }
      release(jvmti, type);
    }
  }
  release(jvmti, fields);
}

/* Has the JVM give each method an id now. One that it makes in a copy would crash the host. */
static void note_methods(Walk *walk, jclass type) {
  jint count = 0;
  jmethodID *methods = NULL;
  (*walk->jvmti)->GetClassMethods(walk->jvmti, type, &count, &methods);
  size_t all = walk->host_method_count + count;
  jmethodID *room = count == 0 ? NULL : realloc(walk->host_methods, all * sizeof(jmethodID));
  if (room != NULL) {
    memcpy(room + walk->host_method_count, methods, count * sizeof(jmethodID));
    walk->host_methods = room;
    walk->host_method_count = all;
  }
  release(walk->jvmti, methods);
}

NATIVE(jint, readClass)(JNIEnv *jni, jclass self, jlong handle, jclass type, jobjectArray into) {
  Walk *walk = walk_of(handle);
  if (walk->class_fields[0] == NULL) {
    find_class_fields(walk, (*jni)->GetObjectClass(jni, self));
  }
  if (walk->in_copy != NULL) {
    note_methods(walk, type);
  }
  jint count = 0;
  for (jfieldID *field = walk->class_fields; *field != NULL && !(*jni)->ExceptionCheck(jni); field++) {
    jobject value = (*jni)->GetObjectField(jni, type, *field);
    if (value != NULL) {
      (*jni)->SetObjectArrayElement(jni, into, count++, value);
      (*jni)->DeleteLocalRef(jni, value);
    }
  }
  return count;
}

NATIVE(jboolean, reserve)(JNIEnv *jni, jclass self, jlong handle, jint class_count, jint crowd) {
  (void)jni;
  (void)self;
  Walk *walk = walk_of(handle);
  Graph *graph = &walk->graph;
  if (graph_charge(graph, (class_count + 1) * sizeof(Type))) {
    walk->types = calloc(class_count + 1, sizeof(Type));
  }
  if (walk->types == NULL) {
    return false;
  }
  walk->class_count = class_count;
  walk->crowd = crowd;
  walk->types[0].kind = KIND_IGNORED;
  /* Node 0 is the roots, and edge 0 ends each list of edges. */
  graph_add_node(graph, (Node){0});
  if (!graph->full) {
    graph_add_edge(graph, 0, 0, 0);
  }
  return !graph->full;
}

NATIVE(jint, tag)(JNIEnv *jni, jclass self, jlong handle, jobject object) {
  (void)self;
  Walk *walk = walk_of(handle);
  jvmtiEnv *jvmti = walk->jvmti;
  jlong tag = 0;
  if (succeeded(jni, "GetTag", (*jvmti)->GetTag(jvmti, object, &tag)) && tag == 0 &&
      graph_charge(&walk->graph, TAG_BYTES)) {
    tag = graph_add_node(&walk->graph, (Node){0});
    succeeded(jni, "SetTag", (*jvmti)->SetTag(jvmti, object, tag));
  }
  return (jint)tag;
}

NATIVE(void, describe)
(JNIEnv *jni, jclass self, jlong handle, jint type, jint kind, jboolean array, jboolean unloadable,
 jint referent, jint discovered) {
  (void)jni;
  (void)self;
  walk_of(handle)->types[type] = (Type){.kind = kind,
                                        .array = array,
                                        .unloadable = unloadable,
                                        .referent = referent,
                                        .discovered = discovered};
}

NATIVE(void, follow)
(JNIEnv *jni, jclass self, jlong handle, jobject starts, jint last_thread, jboolean from_roots,
 jlong limit_nanos, jboolean follow_soft) {
  (void)self;
  Walk *walk = walk_of(handle);
  walk->follow_soft = follow_soft;
  walk->last_thread = last_thread;
  jobject global = (*jni)->NewGlobalRef(jni, starts);
  if (succeeded(jni, "SetTag", (*walk->jvmti)->SetTag(walk->jvmti, global, START_TAG))) {
    succeeded(jni, "FollowReferences", walk_heap(walk, from_roots ? NULL : global, limit_nanos));
  }
  (*jni)->DeleteGlobalRef(jni, global);
}

NATIVE(jint, ending)(JNIEnv *jni, jclass self, jlong handle) {
  (void)jni;
  (void)self;
  return walk_ending(walk_of(handle));
}

NATIVE(jlong, pickIntervalBytes)(JNIEnv *jni, jclass self, jlong handle) {
  (void)jni;
  (void)self;
  return walk_of(handle)->picker.interval_bytes;
}

NATIVE(jlong, referenceCount)(JNIEnv *jni, jclass self, jlong handle) {
  (void)jni;
  (void)self;
  return walk_of(handle)->reference_count;
}

NATIVE(jboolean, grouped)(JNIEnv *jni, jclass self, jlong handle) {
  (void)jni;
  (void)self;
  return walk_of(handle)->grouped;
}

/* Returns NULL past the end. */
NATIVE(jobject, view)(JNIEnv *jni, jclass self, jlong handle, jint which, jint first, jint most) {
  (void)self;
  Graph *graph = &walk_of(handle)->graph;
  const Array *array = (const Array *[]){&graph->nodes, &graph->edges, &graph->picks}[which];
  size_t item_bytes = (size_t[]){sizeof(Node), sizeof(Edge), sizeof(Pick)}[which];
  jint count = array->count - first < most ? array->count - first : most;
  return count <= 0 ? NULL
                    : (*jni)->NewDirectByteBuffer(jni, (char *)array->items + first * item_bytes,
                                                  count * item_bytes);
}

NATIVE(jobject, scratch)(JNIEnv *jni, jclass self, jlong handle, jlong bytes) {
  (void)self;
  Walk *walk = walk_of(handle);
  walk->scratch = graph_charge(&walk->graph, bytes) ? calloc(1, bytes) : NULL;
  return walk->scratch == NULL ? NULL : (*jni)->NewDirectByteBuffer(jni, walk->scratch, bytes);
}

static jmethodID method_at(const Walk *walk, jint index) {
  return ((jmethodID *)walk->graph.methods.items)[index];
}

NATIVE(jclass, methodOwner)(JNIEnv *jni, jclass self, jlong handle, jint index) {
  (void)jni;
  (void)self;
  Walk *walk = walk_of(handle);
  jclass owner;
  jvmtiError error =
      (*walk->jvmti)->GetMethodDeclaringClass(walk->jvmti, method_at(walk, index), &owner);
  return error == JVMTI_ERROR_NONE ? owner : NULL;
}

NATIVE(jstring, methodName)(JNIEnv *jni, jclass self, jlong handle, jint index) {
  (void)self;
  Walk *walk = walk_of(handle);
  jvmtiEnv *jvmti = walk->jvmti;
  char *name;
  if ((*jvmti)->GetMethodName(jvmti, method_at(walk, index), &name, NULL, NULL) !=
      JVMTI_ERROR_NONE) {
    return NULL;
  }
  jstring text = (*jni)->NewStringUTF(jni, name);
  release(jvmti, name);
  return text;
}

NATIVE(jobjectArray, fieldNames)(JNIEnv *jni, jclass self, jlong handle, jclass type) {
  (void)self;
  jvmtiEnv *jvmti = walk_of(handle)->jvmti;
  jint count = 0;
  jfieldID *fields = NULL;
  if ((*jvmti)->GetClassFields(jvmti, type, &count, &fields) != JVMTI_ERROR_NONE) {
    return NULL;
  }
  jclass string_class = (*jni)->FindClass(jni, "java/lang/String");
  jobjectArray names =
      string_class == NULL ? NULL : (*jni)->NewObjectArray(jni, count, string_class, NULL);
  for (jint i = 0; i < count && !(*jni)->ExceptionCheck(jni); i++) {
    char *name;
    if (succeeded(jni, "GetFieldName",
                  (*jvmti)->GetFieldName(jvmti, type, fields[i], &name, NULL, NULL))) {
      jstring text = (*jni)->NewStringUTF(jni, name);
      release(jvmti, name);
      if (text != NULL) {
        (*jni)->SetObjectArrayElement(jni, names, i, text);
        (*jni)->DeleteLocalRef(jni, text);
      }
    }
  }
  release(jvmti, fields);
  return names;
}
