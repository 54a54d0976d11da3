#include "clones.h"

#include <stddef.h>

#include "hotspot.h"
#include "platform.h"

/* Both are written before the wrapper is bound, and stay for any call that is under way. */
static jobject(JNICALL *jvm_clone)(JNIEnv *, jobject);
static clone_handler *on_clone;

static jobject JNICALL clone_unseen(JNIEnv *jni, jobject original) {
  int64_t countdown_bytes = hotspot_countdown(jni);
  int64_t tlab = hotspot_tlab_state(jni);
  hotspot_set_countdown(jni, OUT_OF_REACH);
  jobject copy = jvm_clone(jni, original);
  /* A countdown that was out of reach already is that of a sample which is being taken. */
  if (copy == NULL || countdown_bytes == OUT_OF_REACH) {
    hotspot_set_countdown(jni, countdown_bytes);
  } else {
    on_clone(jni, copy, countdown_bytes, hotspot_tlab_state(jni) != tlab);
  }
  return copy;
}

bool clones_bind(JNIEnv *jni, clone_handler *handler) {
  if (handler != NULL) {
    on_clone = handler;
    jvm_clone = (jobject(JNICALL *)(JNIEnv *, jobject))platform_symbol((void *)(*jni)->GetVersion,
                                                                       "JVM_Clone");
  }
  JNINativeMethod method = {"clone", "()Ljava/lang/Object;",
                            handler == NULL ? (void *)jvm_clone : (void *)clone_unseen};
  jclass object = jvm_clone == NULL ? NULL : (*jni)->FindClass(jni, "java/lang/Object");
  bool bound = object != NULL && (*jni)->RegisterNatives(jni, object, &method, 1) == JNI_OK;
  (*jni)->ExceptionClear(jni);
  return bound;
}
