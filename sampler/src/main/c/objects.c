/* What Java can't ask for: a Throwable's raw stack, and a weak reference off the heap. */
#include <jni.h>
#include <stdint.h>

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_dev_statmem_sampler_shim_##name

static jfieldID backtrace_field;

NATIVE(jobject, Backtraces_read)(JNIEnv *jni, jclass caller, jthrowable throwable) {
  (void)caller;
  if (backtrace_field == NULL) {
    jclass type = (*jni)->GetObjectClass(jni, throwable);
    backtrace_field = (*jni)->GetFieldID(jni, type, "backtrace", "Ljava/lang/Object;");
    (*jni)->ExceptionClear(jni);
  }
  return backtrace_field == NULL ? NULL : (*jni)->GetObjectField(jni, throwable, backtrace_field);
}

NATIVE(jlong, WeakHandles_create)(JNIEnv *jni, jclass caller, jobject object) {
  (void)caller;
  return (intptr_t)(*jni)->NewWeakGlobalRef(jni, object);
}

/* Unlike resolving the handle, this does not keep the object alive through a concurrent cycle. */
NATIVE(jboolean, WeakHandles_isCleared)(JNIEnv *jni, jclass caller, jlong handle) {
  (void)caller;
  return (*jni)->IsSameObject(jni, (jweak)(intptr_t)handle, NULL);
}

NATIVE(jobject, WeakHandles_resolve)(JNIEnv *jni, jclass caller, jlong handle) {
  (void)caller;
  return (*jni)->NewLocalRef(jni, (jweak)(intptr_t)handle);
}

/* HotSpot's handle is the address of the reference, with a tag in its low bits. */
NATIVE(jlong, WeakHandles_place)(JNIEnv *jni, jclass caller, jlong handle) {
  (void)jni, (void)caller;
  return *(const volatile intptr_t *)((intptr_t)handle & ~(intptr_t)3);
}

NATIVE(void, WeakHandles_delete)(JNIEnv *jni, jclass caller, jlong handle) {
  (void)caller;
  (*jni)->DeleteWeakGlobalRef(jni, (jweak)(intptr_t)handle);
}
