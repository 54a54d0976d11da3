#include "shortages.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "frame_text.h"
#include "vm_tables.h"

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_dev_statmem_sampler_shim_Shortages_##name

enum { MAX_FRAMES = 64, MAX_THREAD_BYTES = 65536, SEARCHED_WORDS = 128 };
enum { EMPTY, WRITING, FILLED };

/* As in Shortages.java. Several, since our own threads run out too, and may come first. */
enum { SLOTS = 4 };

/* Whoever changes the state from EMPTY owns the rest. */
static struct slot {
  _Atomic int state;
  jvmtiFrameInfo frames[MAX_FRAMES];
  char text[16384];
} slots[SLOTS];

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
  struct slot *slot = slots;
  while (!atomic_compare_exchange_strong(&slot->state, &(int){EMPTY}, WRITING)) {
    if (++slot == slots + SLOTS) {
      return;
    }
  }
  jint count = 0;
  (*jvmti)->GetStackTrace(jvmti, NULL, 0, MAX_FRAMES, slot->frames, &count);
  int64_t bytes = flags & JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP ? array_bytes(jni, callers_stack) : 0;
  int used = snprintf(slot->text, sizeof slot->text, "%.200s\n%d\n%lld\n",
                      description == NULL ? "" : description,
                      (flags & JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP) != 0, (long long)bytes);
  frame_text(jvmti, jni, slot->frames, count, slot->text + used, sizeof slot->text - used);
  slot->state = FILLED;
}

NATIVE(jstring, peek)(JNIEnv *jni, jclass caller, jint slot) {
  (void)caller;
  return slots[slot].state == FILLED ? (*jni)->NewStringUTF(jni, slots[slot].text) : NULL;
}

NATIVE(void, clear)(JNIEnv *jni, jclass caller, jint slot) {
  (void)jni, (void)caller;
  atomic_compare_exchange_strong(&slots[slot].state, &(int){FILLED}, EMPTY);
}

NATIVE(void, setMetaspaceLimit)(JNIEnv *jni, jclass caller, jlong expected_bytes, jlong bytes) {
  (void)caller;
  size_t *limit = vm_flag(jni, "MaxMetaspaceSize");
  if (limit != NULL && *limit == (size_t)expected_bytes) {
    *limit = (size_t)bytes;
  }
}
