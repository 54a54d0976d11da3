/*
 * The native half of the JVMTI engine: takes the JVM's allocation events, thins them to the wanted
 * interval, and calls NativeSampler.onSample.
 *
 * The JVM draws a thread's next gap just before it posts an event, with the interval of that
 * moment. So each event must be weighed by the interval that its thread noted one event earlier.
 */
#include <jvmti.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "policy.h"

#define NATIVE(type, name) \
  JNIEXPORT type JNICALL Java_dev_statmem_sampler_jvmti_NativeSampler_##name

#define PAUSED (-1)
#define ARRAY_HEADER_BYTES 16
#define JUNK_PIECE_BYTES 496
#define LARGE_JUNK_BYTES (16 * 1024)
#define SMALL_TLAB_BYTES (256 * 1024)
#define MAX_PRIMING_BYTES (256 * 1024 * 1024)
#define MAX_SKIPPED_DRAWS 256

/* A gap drawn at some interval is shorter than this many of them, 399 times in 400. */
#define LONGEST_GAP_INTERVALS 6

/* In the order of NativeSampler.Statistic. */
enum { EVENTS, FINE_EVENTS, FAILURES, SKIPPED_CLONES, JUNK_BYTES, COUNTERS };

/* Belongs to one OS thread, so to the carrier of a virtual one. It outlives a run, as gaps do. */
typedef struct {
  uint64_t random;
  int64_t armed_bytes;        /* the interval that drew the gap now running */
  int64_t maybe_armed_bytes;  /* a finer one that may have drawn it instead */
  int64_t doubt_position;     /* the thread's allocated bytes when that doubt arose, or 0 */
  int64_t primed_events;
  int run;
  bool known;
  bool ignored;
  bool priming;
  bool may_be_overdue;
  policy_thread policy;
} thread_state;

static _Thread_local thread_state current_thread;

/* Written by start, before it enables events. Weak, so that our class loader can go after close. */
static jvmtiEnv *jvmti;
static jweak sampler_class, own_thread_class, thread_death_class;
static jmethodID on_sample, allocated_bytes, clone_method;
static jfieldID thread_id_field, backtrace_field;
static bool exact_counting, skip_clones;

static _Atomic int run;
static _Atomic bool running;
static _Atomic int64_t wanted_bytes = PAUSED;
static _Atomic uint64_t seeds;
static _Atomic int64_t counters[COUNTERS];

/* Held while the JVM's interval and our copy of it change. */
static atomic_flag changing = ATOMIC_FLAG_INIT;
static _Atomic int64_t jvm_bytes = COARSEST_BYTES;

static void count(int counter, int64_t amount) {
  atomic_fetch_add_explicit(&counters[counter], amount, memory_order_relaxed);
}

/* SplitMix64. */
static uint64_t next_random(uint64_t *state) {
  uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15);
  z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
  z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
  return z ^ (z >> 31);
}

static double chance(int64_t size_bytes, int64_t interval_bytes) {
  return interval_bytes == 0 ? 1 : -expm1(-(double)size_bytes / (double)interval_bytes);
}

static int64_t due_interval(void) {
  int64_t wanted = wanted_bytes;
  return wanted == PAUSED ? COARSEST_BYTES : policy_interval(wanted);
}

/* Returns false if another thread is at it. That thread looks again before it leaves. */
static bool update_interval(void) {
  while (due_interval() != jvm_bytes) {
    if (atomic_flag_test_and_set(&changing)) {
      return false;
    }
    int64_t due = due_interval();
    (*jvmti)->SetHeapSamplingInterval(jvmti, (jint)due);
    jvm_bytes = due;
    atomic_flag_clear(&changing);
  }
  return true;
}

/* An exception left pending would be thrown at the application's `new`. Only its own may stay. */
static bool contain_exception(JNIEnv *jni) {
  if (!(*jni)->ExceptionCheck(jni)) {
    return false;
  }
  jthrowable thrown = (*jni)->ExceptionOccurred(jni);
  (*jni)->ExceptionClear(jni);
  if (thread_death_class != NULL && (*jni)->IsInstanceOf(jni, thrown, thread_death_class)) {
    (*jni)->Throw(jni, thrown);
  } else {
    count(FAILURES, 1);
  }
  return true;
}

static bool allocate_junk(JNIEnv *jni, int64_t length) {
  jbyteArray junk = (*jni)->NewByteArray(jni, (jsize)length);
  if (contain_exception(jni)) {
    return false;
  }
  (*jni)->DeleteLocalRef(jni, junk);
  count(JUNK_BYTES, length + ARRAY_HEADER_BYTES);
  return true;
}

/* Allocates junk until that many events have come, and discards them. */
static void use_up_gaps(JNIEnv *jni, thread_state *self, int64_t events, int64_t piece_bytes) {
  self->priming = true;
  self->primed_events = 0;
  int64_t spent_bytes = 0;
  while (self->primed_events < events && spent_bytes < MAX_PRIMING_BYTES && running &&
         allocate_junk(jni, piece_bytes)) {
    spent_bytes += piece_bytes + ARRAY_HEADER_BYTES;
  }
  self->priming = false;
}

static void prime(JNIEnv *jni, thread_state *self) {
  use_up_gaps(jni, self, 1, JUNK_PIECE_BYTES);
  if (!exact_counting && jvm_bytes < COARSEST_BYTES / 8) {
    /* An event outside the TLAB leaves the TLAB's old mark standing. Empty arrays land inside. */
    use_up_gaps(jni, self, 1, 0);
  }
}

static thread_state *state_of(JNIEnv *jni, jthread thread) {
  thread_state *self = &current_thread;
  if (self->run != run) {
    self->run = run;
    uint64_t seed = atomic_fetch_add(&seeds, 1);
    self->random = next_random(&seed);
    self->armed_bytes = self->known ? self->armed_bytes : COARSEST_BYTES;
    self->known = true;
    self->doubt_position = 0;
    self->may_be_overdue = exact_counting;
    self->ignored = thread != NULL && (*jni)->IsInstanceOf(jni, thread, own_thread_class);
    memset(&self->policy, 0, sizeof self->policy);
  }
  return self;
}

static int64_t thread_position(JNIEnv *jni) {
  jlong position = (*jni)->CallStaticLongMethod(jni, sampler_class, allocated_bytes);
  return contain_exception(jni) ? 0 : position;
}

/* Returns the interval that drew the gap that has just ended. */
static int64_t ended_interval(JNIEnv *jni, thread_state *self, int64_t size_bytes) {
  if (self->doubt_position <= 0) {
    return self->armed_bytes;
  }
  int64_t gap_bytes = thread_position(jni) - size_bytes - self->doubt_position;
  self->doubt_position = 0;
  bool short_gap = gap_bytes <= LONGEST_GAP_INTERVALS * self->maybe_armed_bytes;
  return short_gap ? self->maybe_armed_bytes : self->armed_bytes;
}

/*
 * The two functions below make sure that the next gap is what the thread has noted. Two things can
 * spoil it. The callback's own allocations run into it. And if the interval has just got coarser
 * than finest_bytes, the draw may have come first: a short gap weighed as a long one invents bytes.
 */
static void settle_since_25(JNIEnv *jni, thread_state *self, int64_t finest_bytes, bool allocated) {
  /* If the callback's bytes ended the gap, this takes the event that the program would have got. */
  if (allocated && self->armed_bytes > 0 && !allocate_junk(jni, 0)) {
    return;
  }
  int64_t now_bytes = jvm_bytes;
  if (now_bytes > finest_bytes) {
    /* Ends a fine gap. A coarse one has no memory, so shortening it does no harm. */
    int64_t left_bytes = LONGEST_GAP_INTERVALS * finest_bytes;
    while (left_bytes > LARGE_JUNK_BYTES && allocate_junk(jni, LARGE_JUNK_BYTES)) {
      left_bytes -= LARGE_JUNK_BYTES;
    }
    if (left_bytes <= LARGE_JUNK_BYTES) {
      allocate_junk(jni, left_bytes);
    }
    self->armed_bytes = now_bytes;
  }
}

static void settle_before_25(JNIEnv *jni, thread_state *self, int64_t finest_bytes, bool allocated) {
  /*
   * After a TLAB refill in the callback, the gap must first outlast the rest of the callback and is
   * then run again in full. That matters only where TLABs and gaps are about as small as a stack.
   */
  bool fine = wanted_bytes > 0 && wanted_bytes <= LARGE_JUNK_BYTES / 2;
  if (allocated && fine && self->armed_bytes <= wanted_bytes &&
      self->policy.tlab_bytes < SMALL_TLAB_BYTES && !allocate_junk(jni, 4 * self->armed_bytes)) {
    return;
  }
  if (self->armed_bytes > 64 * finest_bytes) {
    /* Without a refill, junk in a callback ends no gap. But the gap's length will tell. */
    self->maybe_armed_bytes = finest_bytes;
    self->doubt_position = thread_position(jni);
  }
}

static bool is_cloned_instance(jclass type) {
  jmethodID method = NULL;
  jlocation location;
  jboolean array = JNI_TRUE;
  (*jvmti)->IsArrayClass(jvmti, type, &array);
  return !array &&
         (*jvmti)->GetFrameLocation(jvmti, NULL, 0, &method, &location) == JVMTI_ERROR_NONE &&
         method == clone_method;
}

static void JNICALL on_event(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object,
                             jclass type, jlong size_bytes) {
  (void)env;
  int64_t drawn_bytes = jvm_bytes;
  thread_state *self = state_of(jni, thread);
  bool may_be_overdue = self->may_be_overdue;
  self->may_be_overdue = false;
  bool skipped = skip_clones && is_cloned_instance(type);
  if (skipped || self->priming || self->ignored || thread == NULL || (*jni)->ExceptionCheck(jni)) {
    if (skipped) {
      count(SKIPPED_CLONES, 1);
    }
    self->primed_events++;
    self->armed_bytes = drawn_bytes;
    self->doubt_position = 0;
    return;
  }
  int64_t ended_bytes = ended_interval(jni, self, size_bytes);
  self->armed_bytes = drawn_bytes;
  int64_t wanted = wanted_bytes;
  bool kept = false;
  if (wanted != PAUSED && !(*jni)->ExceptionCheck(jni)) {
    double picked = chance(size_bytes, ended_bytes);
    double uniform = (double)(next_random(&self->random) >> 11) * 0x1p-53;
    kept = wanted <= ended_bytes || uniform * picked < chance(size_bytes, wanted);
    count(EVENTS, 1);
    if (ended_bytes < wanted && ended_bytes < COARSEST_BYTES) {
      count(FINE_EVENTS, 1);
    }
    policy_on_event(&self->policy, size_bytes, (int64_t)((double)size_bytes / picked));
  }
  if (kept) {
    jlong overdue_id = may_be_overdue ? (*jni)->GetLongField(jni, thread, thread_id_field) : 0;
    jvalue arguments[] = {{.l = object},
                          {.l = type},
                          {.j = size_bytes},
                          {.j = wanted > ended_bytes ? wanted : ended_bytes},
                          {.j = overdue_id}};
    (*jni)->CallStaticVoidMethodA(jni, sampler_class, on_sample, arguments);
    if (contain_exception(jni)) {
      return;
    }
  }
  if (!(*jni)->ExceptionCheck(jni)) {
    update_interval();
    int64_t finest_bytes = ended_bytes < drawn_bytes ? ended_bytes : drawn_bytes;
    (exact_counting ? settle_since_25 : settle_before_25)(jni, self, finest_bytes, kept);
  }
}

/*
 * Each new thread reseeds the JVM's one generator from its address, and addresses are reused, so
 * short threads would all get the same few gaps. Skipping a random number of draws scatters them.
 */
static void JNICALL on_thread_start(jvmtiEnv *env, JNIEnv *jni, jthread thread) {
  (void)env;
  thread_state *self = state_of(jni, thread);
  self->armed_bytes = jvm_bytes;
  self->may_be_overdue = false;
  if (self->ignored || wanted_bytes == PAUSED) {
    return;
  }
  if (wanted_bytes == 0) {
    prime(jni, self);
  } else if (policy_on_thread_start()) {
    update_interval();
    int64_t draws = 1 + (int64_t)(next_random(&self->random) % MAX_SKIPPED_DRAWS);
    use_up_gaps(jni, self, draws, JUNK_PIECE_BYTES);
  }
}

static void JNICALL on_collection(jvmtiEnv *env) {
  (void)env;
  policy_on_collection();
}

static jweak weak_class(JNIEnv *jni, const char *name) {
  jclass found = (*jni)->FindClass(jni, name);
  (*jni)->ExceptionClear(jni);
  return found == NULL ? NULL : (*jni)->NewWeakGlobalRef(jni, found);
}

static bool look_up(JNIEnv *jni, jclass sampler) {
  jclass object = (*jni)->FindClass(jni, "java/lang/Object");
  sampler_class = (*jni)->NewWeakGlobalRef(jni, sampler);
  thread_death_class = weak_class(jni, "java/lang/ThreadDeath");
  own_thread_class = weak_class(jni, "dev/statmem/sampler/engine/OwnThread");
  return own_thread_class != NULL &&
         (thread_id_field = (*jni)->GetFieldID(jni, own_thread_class, "tid", "J")) &&
         (clone_method = (*jni)->GetMethodID(jni, object, "clone", "()Ljava/lang/Object;")) &&
         (allocated_bytes = (*jni)->GetStaticMethodID(jni, sampler, "allocatedBytes", "()J")) &&
         (on_sample = (*jni)->GetStaticMethodID(jni, sampler, "onSample",
                                                "(Ljava/lang/Object;Ljava/lang/Class;JJJ)V"));
}

static jvmtiCapabilities capabilities(void) {
  jvmtiCapabilities needed;
  memset(&needed, 0, sizeof needed);
  needed.can_generate_sampled_object_alloc_events = 1;
  needed.can_generate_garbage_collection_events = 1;
  return needed;
}

static jvmtiError set_events(jvmtiEventMode mode) {
  jvmtiError error =
      (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
  (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_THREAD_START, NULL);
  if (!exact_counting) {
    (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, NULL);
  }
  return error;
}

NATIVE(void, setWantedInterval)(JNIEnv *jni, jclass sampler, jlong interval_bytes) {
  (void)jni, (void)sampler;
  wanted_bytes = interval_bytes;
  while (!update_interval()) {
    /* The other thread holds the flag for one JVMTI call. */
  }
}

/* The environment stays, since a callback on another thread may still be using it. */
NATIVE(void, stop)(JNIEnv *jni, jclass sampler) {
  running = false;
  Java_dev_statmem_sampler_jvmti_NativeSampler_setWantedInterval(jni, sampler, PAUSED);
  set_events(JVMTI_DISABLE);
  jvmtiCapabilities held = capabilities();
  (*jvmti)->RelinquishCapabilities(jvmti, &held);
}

NATIVE(jint, start)(JNIEnv *jni, jclass sampler, jlong max_tlab_bytes, jboolean skip, jlong seed) {
  JavaVM *vm;
  if (jvmti == NULL && (!look_up(jni, sampler) || (*jni)->GetJavaVM(jni, &vm) != JNI_OK ||
                        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11) != JNI_OK)) {
    (*jni)->ExceptionClear(jni);
    return JVMTI_ERROR_INVALID_ENVIRONMENT;
  }
  jvmtiCapabilities needed = capabilities();
  jvmtiError error = (*jvmti)->AddCapabilities(jvmti, &needed);
  if (error != JVMTI_ERROR_NONE) {
    return error;
  }
  exact_counting = max_tlab_bytes == 0;
  skip_clones = skip;
  seeds = (uint64_t)seed;
  for (int counter = 0; counter < COUNTERS; counter++) {
    counters[counter] = 0;
  }
  policy_reset(max_tlab_bytes);
  run++;
  running = true;
  (*jvmti)->SetHeapSamplingInterval(jvmti, COARSEST_BYTES);
  jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = on_event,
                                   .ThreadStart = on_thread_start,
                                   .GarbageCollectionFinish = on_collection};
  error = (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  error = error != JVMTI_ERROR_NONE ? error : set_events(JVMTI_ENABLE);
  if (error != JVMTI_ERROR_NONE) {
    Java_dev_statmem_sampler_jvmti_NativeSampler_stop(jni, sampler);
  }
  return error;
}

NATIVE(void, prime)(JNIEnv *jni, jclass sampler, jthread thread) {
  (void)sampler;
  bool unseen = current_thread.run != run;
  thread_state *self = state_of(jni, thread);
  int64_t wanted = wanted_bytes;
  if (!self->ignored && (unseen || (wanted != PAUSED && self->armed_bytes > wanted))) {
    prime(jni, self);
  }
}

NATIVE(void, readStatistics)(JNIEnv *jni, jclass sampler, jlongArray into) {
  (void)sampler;
  jlong values[COUNTERS + 3] = {[COUNTERS] = jvm_bytes,
                                [COUNTERS + 1] = policy_suspect_bytes(),
                                [COUNTERS + 2] = policy_thread_starts()};
  for (int counter = 0; counter < COUNTERS; counter++) {
    values[counter] = counters[counter];
  }
  (*jni)->SetLongArrayRegion(jni, into, 0, COUNTERS + 3, values);
}

/* Returns a Throwable's private backtrace, or null where this JVM has no such field. */
JNIEXPORT jobject JNICALL Java_dev_statmem_sampler_shim_Backtraces_read(JNIEnv *jni, jclass caller,
                                                                        jthrowable throwable) {
  (void)caller;
  if (backtrace_field == NULL) {
    jclass type = (*jni)->GetObjectClass(jni, throwable);
    backtrace_field = (*jni)->GetFieldID(jni, type, "backtrace", "Ljava/lang/Object;");
    (*jni)->ExceptionClear(jni);
  }
  return backtrace_field == NULL ? NULL : (*jni)->GetObjectField(jni, throwable, backtrace_field);
}
