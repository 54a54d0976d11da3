/* The native methods of GcEvents.java, which documents them. */
#include "collections.h"

#include <stdatomic.h>

#include "frame_text.h"
#include "shortages.h"

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_dev_statmem_sampler_shim_GcEvents_##name

_Atomic int64_t collections_pauses;
static _Atomic int64_t heap_errors, first_pause_nanos, last_pause_nanos;

static void JNICALL on_pause(jvmtiEnv *jvmti) {
  jlong now = 0;
  (*jvmti)->GetTime(jvmti, &now);
  atomic_compare_exchange_strong(&first_pause_nanos, &(int64_t){0}, now);
  last_pause_nanos = now;
  collections_pauses++;
}

static void JNICALL on_exhausted(jvmtiEnv *jvmti, JNIEnv *jni, jint flags, const void *reserved,
                                 const char *description) {
  (void)reserved;
  shortages_note(jvmti, jni, flags, description, __builtin_frame_address(0));
  heap_errors += (flags & JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP) != 0;
}

jvmtiEnv *collections_environment(JNIEnv *jni) {
  JavaVM *vm;
  jvmtiEnv *jvmti;
  return (*jni)->GetJavaVM(jni, &vm) == JNI_OK &&
                 (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK
             ? jvmti
             : NULL;
}

NATIVE(jlong, start)(JNIEnv *jni, jclass caller) {
  (void)caller;
  jvmtiEnv *jvmti = collections_environment(jni);
  jvmtiCapabilities wanted = {.can_generate_resource_exhaustion_heap_events = 1,
                              .can_generate_resource_exhaustion_threads_events = 1,
                              .can_generate_garbage_collection_events = 1};
  jvmtiEventCallbacks callbacks = {.GarbageCollectionFinish = on_pause,
                                   .ResourceExhausted = on_exhausted};
  if (jvmti != NULL && (*jvmti)->AddCapabilities(jvmti, &wanted) == JVMTI_ERROR_NONE &&
      (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE) {
    frame_text_prepare(jvmti);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_RESOURCE_EXHAUSTED, NULL);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
                                       NULL);
  }
  return (intptr_t)jvmti;
}

NATIVE(void, stop)(JNIEnv *jni, jclass caller, jlong handle) {
  (void)jni;
  (void)caller;
  jvmtiEnv *jvmti = (jvmtiEnv *)(intptr_t)handle;
  (*jvmti)->DisposeEnvironment(jvmti);
}

NATIVE(jlong, pauses)(JNIEnv *jni, jclass caller) {
  (void)jni;
  (void)caller;
  return collections_pauses;
}

NATIVE(jlong, takeFirstPauseNanos)(JNIEnv *jni, jclass caller) {
  (void)jni, (void)caller;
  return atomic_exchange(&first_pause_nanos, 0);
}

NATIVE(jlong, lastPauseNanos)(JNIEnv *jni, jclass caller) {
  (void)jni, (void)caller;
  return last_pause_nanos;
}

NATIVE(jlong, heapErrors)(JNIEnv *jni, jclass caller) {
  (void)jni;
  (void)caller;
  return heap_errors;
}

NATIVE(void, collect)(JNIEnv *jni, jclass caller) {
  (void)caller;
  jvmtiEnv *jvmti = collections_environment(jni);
  if (jvmti != NULL) {
    (*jvmti)->ForceGarbageCollection(jvmti);
    (*jvmti)->DisposeEnvironment(jvmti);
  }
}
