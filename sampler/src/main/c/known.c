#include "known.h"

#include <math.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

#include "code.h"
#include "collections.h"
#include "frames.h"

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_dev_statmem_sampler_shim_KnownStacks_##name

/* These agree with KnownStacks.java. */
#define SETS 16384
#define WAYS 4
#define RING_SLOTS 4096
#define BOARD_SLOTS 1024
#define BOARD_STRIDE 8
enum { KEY, HANDLE, SIZE, INTERVAL, EPOCH, SAMPLE_WORDS };
enum { SAMPLES, BYTES, OBJECTS, BYTES_VARIANCE, OBJECTS_VARIANCE, INTERVAL_MOMENT, SUMS };

#define REGION_PACKAGE "dev/statmem/sampler/intake/region/"
#define CACHE_LINE 64
#define GAP_BITS 20

/* Only the aggregator writes one. Its intervals are that of its samples, then that of its gaps. */
typedef struct {
  _Atomic uint64_t key, intervals;
} entry;

typedef struct {
  /* Its position in the ring plus one, once it is filled; the complement of that, once emptied. */
  _Alignas(CACHE_LINE) _Atomic uint64_t mark;
  int run; /* 0 for a pick that was thinned away */
  jlong words[SAMPLE_WORDS];
  _Atomic(jobject) entry; /* A global reference, which belongs to whoever takes it out. */
} slot;

static _Alignas(CACHE_LINE) entry table[SETS][WAYS];
static slot ring[RING_SLOTS];

/* What a sample reads, together since it finds its caches cold. */
static _Alignas(CACHE_LINE) struct {
  _Atomic int run; /* 0 while stacks are not walked */
  _Atomic bool direct, follows;
  _Atomic uint64_t salt, compared_share;
  _Atomic uint64_t epoch; /* and in the low half the pauses before it began */
  _Atomic int64_t pinning_bytes, waking_bytes;
  jvmtiEnv *jvmti;
  jweak board, cells;
  jfieldID posted_field, entry_field, lender_field, end_field, sampled_field, outer_field;
  _Atomic(jfieldID) thread_id_field;
} shared;

/* What a sample writes. */
static _Alignas(CACHE_LINE) struct {
  _Atomic uint64_t random, tail, head;
  _Atomic int64_t large_bytes;
  _Atomic double sums[SUMS];
} busy;

static uint64_t next_random(void) {
  uint64_t state = atomic_fetch_add(&busy.random, UINT64_C(0x9e3779b97f4a7c15));
  return hash_mix(0, hash_mix(0, hash_mix(0, state)));
}

/*
 * By the name, since the classes in JDK 17's shared archive have the very identity hashes that the
 * main thread hands out first.
 */
static bool hash_type(jclass type, uint64_t *hash) {
  char *name;
  if ((*shared.jvmti)->GetClassSignature(shared.jvmti, type, &name, NULL) != JVMTI_ERROR_NONE) {
    return false;
  }
  for (const char *next = name; *next != 0; next++) {
    *hash = hash_mix(*hash, (unsigned char)*next);
  }
  (*shared.jvmti)->Deallocate(shared.jvmti, (unsigned char *)name);
  return true;
}

static uint64_t hash_stack(JNIEnv *jni, jthread thread, jclass type) {
  uint64_t frames = shared.run == 0 ? 0 : frames_hash(jni, thread), type_hash = 0;
  if (frames == 0 || (type != NULL && !hash_type(type, &type_hash))) {
    return 0;
  }
  uint64_t stack = hash_mix(hash_mix(frames, type_hash), shared.salt);
  return (stack & ~(uint64_t)KNOWN_FLAGS) |
         (next_random() <= shared.compared_share ? KNOWN_COMPARE : 0);
}

static entry *set_of(uint64_t key) { return table[(key >> 32) % SETS]; }

static bool find(uint64_t key, uint64_t *intervals) {
  for (entry *way = set_of(key); way < set_of(key) + WAYS; way++) {
    if (way->key == key) {
      *intervals = way->intervals;
      return way->key == key;
    }
  }
  return false;
}

int64_t known_region_path(JNIEnv *jni, jthread thread, jobject *entry) {
  if (shared.board == NULL || shared.thread_id_field == NULL) {
    return -1;
  }
  uint32_t id = (uint32_t)(*jni)->GetLongField(jni, thread, shared.thread_id_field);
  jlong posted = 0;
  (*jni)->GetLongArrayRegion(jni, shared.board, id % BOARD_SLOTS * BOARD_STRIDE, 1, &posted);
  int64_t path = posted == 0 || (uint64_t)posted >> 32 == id ? (int64_t)(uint32_t)posted : -1;
  if (path <= 0) {
    return path;
  }
  jobject cell = (*jni)->GetObjectArrayElement(jni, shared.cells, id % BOARD_SLOTS), lender = NULL;
  if (cell == NULL || (*jni)->GetLongField(jni, cell, shared.posted_field) != posted) {
    path = entry == NULL ? path : -1;
  } else if ((lender = (*jni)->GetObjectField(jni, cell, shared.lender_field)) != NULL &&
             (*jni)->GetLongField(jni, lender, shared.end_field) != 0) {
    path = -1; /* The entry that the thread was started in has closed. */
  } else if (entry != NULL) {
    *entry = (*jni)->GetObjectField(jni, cell, shared.entry_field);
  }
  (*jni)->DeleteLocalRef(jni, lender);
  (*jni)->DeleteLocalRef(jni, cell);
  return path;
}

/* As EntryContext.noteSample. */
static void note_sample(JNIEnv *jni, jobject entry) {
  while (entry != NULL && !(*jni)->GetBooleanField(jni, entry, shared.sampled_field)) {
    (*jni)->SetBooleanField(jni, entry, shared.sampled_field, JNI_TRUE);
    jobject outer = (*jni)->GetObjectField(jni, entry, shared.outer_field);
    (*jni)->DeleteLocalRef(jni, entry);
    entry = outer;
  }
}

/* An entry would keep our class loader alive, so none stays in the ring after its run. */
static void drop_entry(JNIEnv *jni, slot *from) {
  jobject entry = atomic_exchange(&from->entry, NULL);
  if (entry != NULL) {
    (*jni)->DeleteGlobalRef(jni, entry);
  }
}

static bool claim(uint64_t *position) {
  do {
    /* The head first, so that it can't have passed the tail that is read. */
    uint64_t head = busy.head;
    *position = busy.tail;
    if (*position - head >= RING_SLOTS) {
      return false;
    }
  } while (!atomic_compare_exchange_weak(&busy.tail, position, *position + 1));
  return true;
}

static double chance(int64_t size_bytes, int64_t interval_bytes) {
  return interval_bytes == 0 ? 1 : -expm1(-(double)size_bytes / (double)interval_bytes);
}

static void add(int sum, double amount) {
  double old = busy.sums[sum];
  while (!atomic_compare_exchange_weak(&busy.sums[sum], &old, old + amount)) {
  }
}

/* As AtomicTally.add. */
static void tally(double size_bytes, double picked_chance, double interval_bytes) {
  double count = 1 / picked_chance;
  double count_variance = (1 - picked_chance) * count * count;
  add(BYTES, size_bytes * count);
  add(OBJECTS, count);
  add(BYTES_VARIANCE, count_variance * size_bytes * size_bytes);
  add(OBJECTS_VARIANCE, count_variance);
  add(INTERVAL_MOMENT, size_bytes * count * interval_bytes);
  add(SAMPLES, 1);
}

uint64_t known_take(JNIEnv *jni, const allocation *picked, int64_t picked_at_bytes,
                    int64_t *gap_bytes) {
  int run = shared.run;
  uint64_t stack = hash_stack(jni, picked->thread, picked->type);
  if (stack == 0 || (stack & KNOWN_COMPARE) || !shared.direct || picked->object == NULL) {
    return stack;
  }
  jobject entry = NULL;
  int64_t path = known_region_path(jni, picked->thread, &entry);
  uint64_t key = hash_mix(stack, (uint64_t)path << 32), intervals, epoch = shared.epoch;
  /* After a pause only Java can tell whether the epoch has ended. */
  if (path < 0 || !find(key, &intervals) || (uint32_t)epoch != (uint32_t)collections_pauses ||
      *gap_bytes < (int64_t)(intervals % (1 << GAP_BITS))) {
    return stack;
  }
  int64_t size_bytes = picked->size_bytes;
  uint64_t position;
  if ((size_bytes >= shared.pinning_bytes && (busy.large_bytes += size_bytes) >= shared.waking_bytes) ||
      !claim(&position)) {
    return stack | KNOWN_URGENT;
  }
  /* Thinning comes last, or Java would thin the pick a second time. */
  int64_t interval_bytes = (int64_t)(intervals >> GAP_BITS);
  interval_bytes = interval_bytes > picked_at_bytes ? interval_bytes : picked_at_bytes;
  double kept_chance = chance(size_bytes, interval_bytes);
  bool kept = interval_bytes == picked_at_bytes ||
              (double)(next_random() >> 11) * 0x1p-53 * chance(size_bytes, picked_at_bytes) <
                  kept_chance;
  jweak handle = kept && shared.follows ? (*jni)->NewWeakGlobalRef(jni, picked->object) : NULL;
  slot *claimed = &ring[position % RING_SLOTS];
  claimed->run = kept ? run : 0;
  claimed->words[KEY] = (jlong)key;
  claimed->words[HANDLE] = (intptr_t)handle;
  claimed->words[SIZE] = size_bytes;
  claimed->words[INTERVAL] = interval_bytes;
  claimed->words[EPOCH] = (jlong)(epoch >> 32);
  if (kept && entry != NULL) {
    claimed->entry = (*jni)->NewGlobalRef(jni, entry);
    note_sample(jni, entry);
    if (shared.run != run) {
      drop_entry(jni, claimed);
    }
  }
  atomic_store_explicit(&claimed->mark, position + 1, memory_order_release);
  if (kept) {
    tally((double)size_bytes, kept_chance, (double)interval_bytes);
  }
  *gap_bytes = (int64_t)(intervals % (1 << GAP_BITS));
  return KNOWN_TAKEN;
}

NATIVE(jlong, take)(JNIEnv *jni, jclass caller, jthread thread, jobject object, jclass type,
                    jlong size_bytes, jlong picked_at_bytes) {
  (void)caller;
  int64_t gap_bytes = INT64_MAX;
  allocation picked = {thread, object, type, size_bytes};
  return (jlong)known_take(jni, &picked, picked_at_bytes, &gap_bytes);
}

NATIVE(jlong, hash)(JNIEnv *jni, jclass caller, jthread thread, jclass type) {
  (void)caller;
  return (jlong)hash_stack(jni, thread, type);
}

NATIVE(jboolean, has)(JNIEnv *jni, jclass caller, jlong key) {
  (void)jni, (void)caller;
  uint64_t intervals;
  return find((uint64_t)key, &intervals);
}

NATIVE(jlong, learn)(JNIEnv *jni, jclass caller, jlong key, jlong interval_bytes, jlong gap_bytes) {
  (void)jni, (void)caller;
  entry *set = set_of((uint64_t)key), *chosen = &set[next_random() % WAYS];
  for (entry *way = set; way < set + WAYS; way++) {
    chosen = way->key == 0 ? way : chosen;
  }
  uint64_t displaced = atomic_exchange(&chosen->key, 0);
  chosen->intervals = (uint64_t)interval_bytes << GAP_BITS | (uint64_t)gap_bytes;
  chosen->key = (uint64_t)key;
  return (jlong)displaced;
}

NATIVE(void, forget)(JNIEnv *jni, jclass caller, jlong key) {
  (void)jni, (void)caller;
  for (entry *way = set_of((uint64_t)key); way < set_of((uint64_t)key) + WAYS; way++) {
    if (way->key == (uint64_t)key) {
      way->key = 0;
    }
  }
}

/* A slot that is claimed and not yet filled is passed over, and keeps the head from moving on. */
NATIVE(jint, drain)(JNIEnv *jni, jclass caller, jint run, jlongArray into, jobjectArray entries) {
  (void)caller;
  busy.large_bytes = 0;
  jsize room = (*jni)->GetArrayLength(jni, into), used = 0;
  uint64_t head = busy.head, tail = busy.tail;
  for (uint64_t position = head; position < tail && used < room; position++) {
    slot *next = &ring[position % RING_SLOTS];
    uint64_t mark = atomic_load_explicit(&next->mark, memory_order_acquire);
    if (mark == position + 1) {
      jobject entry = atomic_exchange(&next->entry, NULL);
      if (next->run == run) {
        (*jni)->SetObjectArrayElement(jni, entries, used / SAMPLE_WORDS, entry);
        (*jni)->SetLongArrayRegion(jni, into, used, SAMPLE_WORDS, next->words);
        used += SAMPLE_WORDS;
      } else if (next->words[HANDLE] != 0) {
        (*jni)->DeleteWeakGlobalRef(jni, (jweak)(intptr_t)next->words[HANDLE]);
      }
      (*jni)->DeleteGlobalRef(jni, entry);
      atomic_store_explicit(&next->mark, mark = ~mark, memory_order_relaxed);
    }
    head += position == head && mark == ~(position + 1);
  }
  busy.head = head;
  return used;
}

NATIVE(void, readSums)(JNIEnv *jni, jclass caller, jdoubleArray into) {
  (void)caller;
  jdouble sums[SUMS];
  for (int sum = 0; sum < SUMS; sum++) {
    sums[sum] = busy.sums[sum];
  }
  (*jni)->SetDoubleArrayRegion(jni, into, 0, SUMS, sums);
}

NATIVE(void, postEpoch)(JNIEnv *jni, jclass caller, jint run, jlong number, jlong pauses) {
  (void)jni, (void)caller;
  uint64_t next = (uint64_t)number << 32 | (uint32_t)pauses, old = shared.epoch;
  while (run == shared.run && next > old &&
         !atomic_compare_exchange_weak(&shared.epoch, &old, next)) {
  }
}

NATIVE(void, setDirect)(JNIEnv *jni, jclass caller, jboolean direct) {
  (void)jni, (void)caller;
  shared.direct = direct;
}

NATIVE(void, setComparedShare)(JNIEnv *jni, jclass caller, jint one_in) {
  (void)jni, (void)caller;
  shared.compared_share = UINT64_MAX / (uint64_t)one_in;
}

NATIVE(void, renew)(JNIEnv *jni, jclass caller) {
  (void)jni, (void)caller;
  shared.salt++;
}

NATIVE(jlong, idOf)(JNIEnv *jni, jclass caller, jthread thread) {
  (void)caller;
  if (shared.thread_id_field == NULL) {
    jclass type = (*jni)->FindClass(jni, "java/lang/Thread");
    shared.thread_id_field = type == NULL ? NULL : (*jni)->GetFieldID(jni, type, "tid", "J");
    (*jni)->ExceptionClear(jni);
  }
  jfieldID field = shared.thread_id_field;
  return field == NULL ? 0 : (*jni)->GetLongField(jni, thread, field);
}

static bool find_fields(JNIEnv *jni) {
  const char *type = "L" REGION_PACKAGE "EntryContext;";
  jclass cell = (*jni)->FindClass(jni, REGION_PACKAGE "ThreadCell");
  jclass entry = cell == NULL ? NULL : (*jni)->FindClass(jni, REGION_PACKAGE "EntryContext");
  return entry != NULL && (shared.end_field = (*jni)->GetFieldID(jni, entry, "endNanoTime", "J")) &&
         (shared.sampled_field = (*jni)->GetFieldID(jni, entry, "sampled", "Z")) &&
         (shared.outer_field = (*jni)->GetFieldID(jni, entry, "outer", type)) &&
         (shared.posted_field = (*jni)->GetFieldID(jni, cell, "posted", "J")) &&
         (shared.entry_field = (*jni)->GetFieldID(jni, cell, "entry", type)) &&
         (shared.lender_field = (*jni)->GetFieldID(jni, cell, "lender", type));
}

NATIVE(jboolean, prove)(JNIEnv *jni, jclass caller, jthread current, jlongArray board,
                        jobjectArray cells, jstring management_library, jboolean checks_jni) {
  (void)caller;
  if (!find_fields(jni) || (shared.cells = (*jni)->NewWeakGlobalRef(jni, cells)) == NULL) {
    return false;
  }
  shared.jvmti = collections_environment(jni);
  shared.board = (*jni)->NewWeakGlobalRef(jni, board);
  const char *path = shared.jvmti == NULL || shared.board == NULL
                         ? NULL
                         : (*jni)->GetStringUTFChars(jni, management_library, NULL);
  if (path == NULL) {
    return false;
  }
  bool proved = frames_prove(jni, shared.jvmti, current, path, !checks_jni);
  (*jni)->ReleaseStringUTFChars(jni, management_library, path);
  return proved;
}

NATIVE(jint, open)(JNIEnv *jni, jclass caller, jboolean follows, jlong pinning_bytes,
                   jlong waking_bytes, jlong seed) {
  (void)jni, (void)caller;
  static int runs;
  for (int sum = 0; sum < SUMS; sum++) {
    busy.sums[sum] = 0;
  }
  busy.random = (uint64_t)seed;
  shared.follows = follows;
  shared.pinning_bytes = follows ? pinning_bytes : INT64_MAX;
  shared.waking_bytes = waking_bytes;
  shared.epoch = UINT32_MAX; /* No count of pauses is that high. */
  shared.salt++;
  return shared.run = ++runs;
}

NATIVE(void, close)(JNIEnv *jni, jclass caller, jint run) {
  (void)caller;
  if (atomic_compare_exchange_strong(&shared.run, &(int){run}, 0)) {
    for (slot *next = ring; next < ring + RING_SLOTS; next++) {
      drop_entry(jni, next);
    }
  }
}
