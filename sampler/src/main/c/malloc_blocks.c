#define _GNU_SOURCE
#ifdef __linux__
#include "malloc_blocks.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "code.h"
#include "collections.h"
#include "frame_text.h"
#include "known.h"
#include "vm_tables.h"

enum { MAX_BLOCKS = 1 << 17, STACK_SLOTS = 1 << 14, ALL_FRAMES = 1 << 19, TEXT_BYTES = 1 << 16 };
enum { THREAD_IN_NATIVE = 4 };

/* These agree with Mallocs.java. */
enum { STACK_FRAMES = 128, NO_STACK = 0, UNKEPT_STACK = -1 };
enum { ID, CHANGES, SIZE, INTERVAL, STACK, LIBRARY, PATH, WORDS };
enum { TAKEN = 1, FREED = 2, LOST = 4 };

typedef struct {
  void *address;
  int64_t size_bytes, interval_bytes;
  int32_t stack, library, path;
  int32_t next;         /* in its bucket, or among the spare ones */
  int32_t next_changed; /* while it has changes */
  int32_t changes;
} block;

typedef struct {
  uint64_t hash;
  int32_t first, count;
} stack;

/* Written by blocks_prepare. */
static JavaVM *vm;
static jvmtiEnv *jvmti;
static int64_t state_from_environment;
static bool reads_regions;

/* All under the lock, but a bucket may be read without it. Block 0 and stack 0 stand for none. */
static atomic_flag locked = ATOMIC_FLAG_INIT;
_Atomic int32_t block_buckets[1 << BLOCK_BUCKET_BITS];
static block blocks[MAX_BLOCKS];
static int32_t used_blocks, spare, changed;
static double lost_bytes;
static stack stacks[STACK_SLOTS];
static jvmtiFrameInfo all_frames[ALL_FRAMES];
static int32_t used_stacks, used_frames;

void blocks_lock(void) {
  while (atomic_flag_test_and_set_explicit(&locked, memory_order_acquire)) {
    sched_yield();
  }
}

void blocks_unlock(void) { atomic_flag_clear_explicit(&locked, memory_order_release); }

bool blocks_prepare(JNIEnv *jni, jobject current, bool checks_jni) {
  int64_t environment = vm_environment_offset(jni, current);
  int64_t state = vm_offset(jni, "JavaThread", "_thread_state");
  if (jvmti == NULL && (environment | state) >= 0 && (*jni)->GetJavaVM(jni, &vm) == JNI_OK &&
      (jvmti = collections_environment(jni)) != NULL) {
    frame_text_prepare(jvmti);
    state_from_environment = state - environment;
    /* Those calls are harmless in a critical section, but would be warned of. */
    reads_regions = !checks_jni;
  }
  return jvmti != NULL;
}

static int32_t stack_id(const jvmtiFrameInfo *frames, jint count, uint64_t hash) {
  int32_t id = (int32_t)(hash >> 33) % (STACK_SLOTS - 1) + 1;
  while (stacks[id].count != 0 && stacks[id].hash != hash) {
    id = id % (STACK_SLOTS - 1) + 1;
  }
  if (stacks[id].count == 0) {
    if (used_stacks >= STACK_SLOTS / 2 || used_frames + count > ALL_FRAMES) {
      return UNKEPT_STACK;
    }
    memcpy(&all_frames[used_frames], frames, count * sizeof *frames);
    stacks[id] = (stack){hash, used_frames, count};
    used_frames += count;
    used_stacks++;
  }
  return id;
}

/* Returns the environment of a Java thread that may call the JVM now, or NULL. */
static JNIEnv *environment_in_native(void) {
  JNIEnv *jni;
  return (*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_8) == JNI_OK &&
                 *(volatile int32_t *)((char *)jni + state_from_environment) == THREAD_IN_NATIVE
             ? jni
             : NULL;
}

static int32_t regions_of(JNIEnv *jni) {
  jthread thread;
  if (!reads_regions || (*jvmti)->GetCurrentThread(jvmti, &thread) != JVMTI_ERROR_NONE ||
      thread == NULL) {
    return 0;
  }
  int64_t path = known_region_path(jni, thread, NULL);
  (*jni)->DeleteLocalRef(jni, thread);
  return path < 0 ? 0 : (int32_t)path;
}

static void note_change(int32_t id, int32_t change) {
  if (blocks[id].changes == 0) {
    blocks[id].next_changed = changed;
    changed = id;
  }
  blocks[id].changes |= change;
}

static void unlink_block(void *address) {
  _Atomic int32_t *bucket = block_bucket(address);
  for (int32_t id = *bucket, before = 0; id != 0; before = id, id = blocks[id].next) {
    if (blocks[id].address == address) {
      if (before == 0) {
        *bucket = blocks[id].next;
      } else {
        blocks[before].next = blocks[id].next;
      }
      note_change(id, FREED);
      return;
    }
  }
}

/* It runs no Java code and allocates no object, so a critical section does no harm. */
void blocks_add(void *address, int64_t size_bytes, int64_t interval_bytes, int32_t library) {
  jvmtiFrameInfo frames[STACK_FRAMES];
  jint count = 0;
  JNIEnv *jni = environment_in_native();
  if (jni != NULL &&
      (*jvmti)->GetStackTrace(jvmti, NULL, 0, STACK_FRAMES, frames, &count) != JVMTI_ERROR_NONE) {
    count = 0;
  }
  uint64_t hash = 0;
  for (jint i = 0; i < count; i++) {
    hash = hash_mix(hash_mix(hash, (uintptr_t)frames[i].method), (uint64_t)frames[i].location);
  }
  int32_t path = count == 0 ? 0 : regions_of(jni);
  blocks_lock();
  unlink_block(address); /* It may have been freed where we can't see. */
  int32_t id = spare != 0 ? spare : used_blocks + 1 < MAX_BLOCKS ? ++used_blocks : 0;
  if (id == 0) {
    lost_bytes += (double)size_bytes /
                  (interval_bytes == 0 ? 1 : -expm1(-(double)size_bytes / (double)interval_bytes));
  } else {
    spare = id == spare ? blocks[id].next : 0;
    blocks[id] = (block){address, size_bytes, interval_bytes,
                         count == 0 ? NO_STACK : stack_id(frames, count, hash), library, path,
                         .next = *block_bucket(address)};
    *block_bucket(address) = id;
    note_change(id, TAKEN);
  }
  blocks_unlock();
}

void blocks_free(void *address) {
  blocks_lock();
  unlink_block(address);
  blocks_unlock();
}

/* Returns false if there is nothing more. */
static bool next_change(jlong *words) {
  blocks_lock();
  int32_t id = changed;
  block *next = &blocks[id];
  jlong found[WORDS] = {id,          next->changes, next->size_bytes, next->interval_bytes,
                        next->stack, next->library, next->path};
  if (id != 0) {
    changed = next->next_changed;
    if (next->changes & FREED) {
      next->next = spare;
      spare = id;
    }
    next->changes = 0;
  } else if (lost_bytes > 0) {
    found[CHANGES] = LOST;
    found[SIZE] = (jlong)lost_bytes;
    lost_bytes = 0;
  }
  blocks_unlock();
  memcpy(words, found, sizeof found);
  return words[CHANGES] != 0;
}

jint blocks_drain(JNIEnv *jni, jlongArray into) {
  jlong words[WORDS];
  jint used = 0;
  for (jsize room = (*jni)->GetArrayLength(jni, into); used + WORDS <= room && next_change(words);
       used += WORDS) {
    (*jni)->SetLongArrayRegion(jni, into, used, WORDS, words);
  }
  return used;
}

jstring blocks_stack(JNIEnv *jni, jint id) {
  char *text = malloc(TEXT_BYTES);
  if (text != NULL) {
    frame_text(jvmti, jni, &all_frames[stacks[id].first], stacks[id].count, text, TEXT_BYTES);
  }
  jstring result = (*jni)->NewStringUTF(jni, text == NULL ? "" : text);
  free(text);
  return result;
}
#endif
