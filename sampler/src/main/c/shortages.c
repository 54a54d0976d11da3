#include "shortages.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "frame_text.h"
#include "vm_tables.h"

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_dev_statmem_sampler_shim_Shortages_##name

enum { MAX_FRAMES = 64, MAX_THREAD_BYTES = 65536, SEARCHED_WORDS = 128 };
enum { EMPTY, WRITING, FILLED };

/* Whoever changes the state from EMPTY owns the rest. */
static _Atomic int state;
static char text[16384];

/*
 * The event has no size. But HotSpot's allocator for an array lies just above it on the stack, and
 * is known by its thread and by a length that fits its size. Returns 0 for anything else.
 */
static int64_t array_bytes(JNIEnv *jni, const volatile uintptr_t *above) {
  enum { THREAD, TYPE, WORDS, LENGTH };
  for (const volatile uintptr_t *at = above; at < above + SEARCHED_WORDS; at++) {
    uint64_t bytes = at[WORDS] * sizeof(void *), length = (uint32_t)at[LENGTH];
    for (uint64_t element = 1; element <= 8; element *= 2) {
      if ((uintptr_t)jni - at[THREAD] < MAX_THREAD_BYTES && at[TYPE] > UINT16_MAX && length > 0 &&
          at[WORDS] <= INT32_MAX + UINT64_C(8) && bytes - length * element - 8 < 24) {
        return (int64_t)bytes;
      }
    }
  }
  return 0;
}

void shortages_note(jvmtiEnv *jvmti, JNIEnv *jni, jint flags, const char *description,
                    const void *callers_stack) {
  if (!atomic_compare_exchange_strong(&state, &(int){EMPTY}, WRITING)) {
    return;
  }
  static jvmtiFrameInfo frames[MAX_FRAMES];
  jint count = 0;
  (*jvmti)->GetStackTrace(jvmti, NULL, 0, MAX_FRAMES, frames, &count);
  int64_t bytes = flags & JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP ? array_bytes(jni, callers_stack) : 0;
  int used = snprintf(text, sizeof text, "%.200s\n%d\n%lld\n", description == NULL ? "" : description,
                      (flags & JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP) != 0, (long long)bytes);
  frame_text(jvmti, jni, frames, count, text + used, sizeof text - used);
  state = FILLED;
}

NATIVE(jstring, peek)(JNIEnv *jni, jclass caller) {
  (void)caller;
  return state == FILLED ? (*jni)->NewStringUTF(jni, text) : NULL;
}

NATIVE(void, clear)(JNIEnv *jni, jclass caller) {
  (void)jni, (void)caller;
  atomic_compare_exchange_strong(&state, &(int){FILLED}, EMPTY);
}

NATIVE(void, setMetaspaceLimit)(JNIEnv *jni, jclass caller, jlong expected_bytes, jlong bytes) {
  (void)caller;
  size_t *limit = vm_flag(jni, "MaxMetaspaceSize");
  if (limit != NULL && *limit == (size_t)expected_bytes) {
    *limit = (size_t)bytes;
  }
}
