/*
 * The native half of the JVMTI engine: takes the JVM's allocation events, thins them to the wanted
 * interval, and calls NativeSampler.onSample.
 */
#include <jvmti.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "calibration.h"
#include "engine.h"
#include "gaps.h"
#include "policy.h"

#define NATIVE(type, name) \
  JNIEXPORT type JNICALL Java_dev_statmem_sampler_jvmti_NativeSampler_##name

#define MAX_SKIPPED_DRAWS 256

/* Belongs to one OS thread, so to the carrier of a virtual one. It outlives a run, as gaps do. */
typedef struct {
  uint64_t random;
  int run;
  bool known;
  bool ignored;
  bool may_be_overdue;
  thread_gaps gaps;
  calibration_account account;
  policy_thread policy;
} thread_state;

static _Thread_local thread_state current_thread;

/* Written by start, before it enables events. Weak, so that our class loader can go after close. */
static jweak own_thread_class;
static jmethodID on_sample, clone_method;
static jfieldID thread_id_field, backtrace_field;
static bool skip_clones;

static _Atomic int run;
static _Atomic uint64_t seeds;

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

static thread_state *state_of(JNIEnv *jni, jthread thread) {
  thread_state *self = &current_thread;
  if (self->run != run) {
    self->run = run;
    uint64_t seed = atomic_fetch_add(&seeds, 1);
    self->random = next_random(&seed);
    self->gaps.armed_bytes = self->known ? self->gaps.armed_bytes : COARSEST_BYTES;
    self->known = true;
    self->gaps.doubt_position = 0;
    self->account.open = false;
    self->may_be_overdue = exact_counting;
    self->ignored = thread != NULL && (*jni)->IsInstanceOf(jni, thread, own_thread_class);
    memset(&self->policy, 0, sizeof self->policy);
  }
  return self;
}

/* Closes a young thread's account, which needs the JVM's count to be switched on. */
static void close_account(JNIEnv *jni, thread_state *self) {
  int64_t position = thread_position(jni);
  calibration_close(&self->account, position > 0 ? position - self->gaps.own_bytes : INT64_MIN);
}

/* Returns false if the call left an exception. */
static bool take_sample(JNIEnv *jni, thread_state *self, const jvalue *arguments) {
  int64_t before = self->account.open ? thread_position(jni) : 0;
  if (!self->account.open || !(*jni)->ExceptionCheck(jni)) {
    (*jni)->CallStaticVoidMethodA(jni, sampler_class, on_sample, arguments);
  }
  if (contain_exception(jni)) {
    self->account.open = false;
    return false;
  }
  if (before > 0) {
    int64_t after = thread_position(jni);
    self->gaps.own_bytes += after > before ? after - before : 0;
  }
  return true;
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
  if (skipped || self->gaps.priming || self->ignored || thread == NULL ||
      (*jni)->ExceptionCheck(jni)) {
    if (skipped) {
      count(SKIPPED_CLONES, 1);
    }
    self->gaps.primed_events++;
    self->gaps.armed_bytes = drawn_bytes;
    self->gaps.doubt_position = 0;
    return;
  }
  int64_t ended_bytes = gaps_ended_interval(jni, &self->gaps, size_bytes);
  self->gaps.armed_bytes = drawn_bytes;
  int64_t wanted = wanted_bytes;
  int64_t picked_bytes = self->account.open ? calibration_correct(ended_bytes) : ended_bytes;
  bool kept = false;
  bool grown_up = false;
  if (wanted != PAUSED && !(*jni)->ExceptionCheck(jni)) {
    double picked = chance(size_bytes, ended_bytes);
    int64_t estimated_bytes = (int64_t)((double)size_bytes / picked);
    if (self->account.open) {
      grown_up = calibration_book(&self->account, estimated_bytes);
      picked = chance(size_bytes, picked_bytes);
    }
    double uniform = (double)(next_random(&self->random) >> 11) * 0x1p-53;
    kept = wanted <= picked_bytes || uniform * picked < chance(size_bytes, wanted);
    count(EVENTS, 1);
    if (ended_bytes < wanted && ended_bytes < COARSEST_BYTES) {
      count(FINE_EVENTS, 1);
    }
    policy_on_event(&self->policy, size_bytes, estimated_bytes);
  }
  if (kept) {
    jlong overdue_id = may_be_overdue ? (*jni)->GetLongField(jni, thread, thread_id_field) : 0;
    jvalue arguments[] = {{.l = object},
                          {.l = type},
                          {.j = size_bytes},
                          {.j = wanted > picked_bytes ? wanted : picked_bytes},
                          {.j = overdue_id}};
    if (!take_sample(jni, self, arguments)) {
      return;
    }
  }
  if (grown_up && !(*jni)->ExceptionCheck(jni)) {
    close_account(jni, self);
  }
  if (!(*jni)->ExceptionCheck(jni)) {
    update_interval();
    int64_t finest_bytes = ended_bytes < drawn_bytes ? ended_bytes : drawn_bytes;
    gaps_settle(jni, &self->gaps, self->policy.tlab_bytes, finest_bytes, kept);
  }
}

/*
 * Each new thread reseeds the JVM's one generator from its address, and addresses are reused, so
 * short threads would all get the same few gaps. Skipping a random number of draws scatters them.
 */
static void JNICALL on_thread_start(jvmtiEnv *env, JNIEnv *jni, jthread thread) {
  (void)env;
  thread_state *self = state_of(jni, thread);
  self->gaps.armed_bytes = jvm_bytes;
  self->may_be_overdue = false;
  if (self->ignored || wanted_bytes == PAUSED) {
    return;
  }
  if (wanted_bytes == 0) {
    gaps_prime(jni, &self->gaps);
  } else if (policy_on_thread_start()) {
    update_interval();
    int64_t draws = 1 + (int64_t)(next_random(&self->random) % MAX_SKIPPED_DRAWS);
    gaps_skip(jni, &self->gaps, draws);
    if (!(*jni)->ExceptionCheck(jni)) {
      calibration_open(&self->account, thread_position(jni) - self->gaps.own_bytes);
    }
  }
}

static void JNICALL on_thread_end(jvmtiEnv *env, JNIEnv *jni, jthread thread) {
  (void)env, (void)thread;
  thread_state *self = &current_thread;
  if (self->run == run && self->account.open && !(*jni)->ExceptionCheck(jni)) {
    close_account(jni, self);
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
  (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_THREAD_END, NULL);
  if (!exact_counting) {
    (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, NULL);
  }
  return error;
}

NATIVE(void, setWantedInterval)(JNIEnv *jni, jclass sampler, jlong interval_bytes) {
  (void)jni, (void)sampler;
  wanted_bytes = interval_bytes;
  if (interval_bytes == PAUSED) {
    calibration_on_pause();
  }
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
  calibration_reset();
  run++;
  running = true;
  (*jvmti)->SetHeapSamplingInterval(jvmti, COARSEST_BYTES);
  jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = on_event,
                                   .ThreadStart = on_thread_start,
                                   .ThreadEnd = on_thread_end,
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
  if (!self->ignored && (unseen || (wanted != PAUSED && self->gaps.armed_bytes > wanted))) {
    gaps_prime(jni, &self->gaps);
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
