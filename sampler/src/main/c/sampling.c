/*
 * The native half of the JVMTI engine: turns the JVM's allocation events into samples. Those of
 * known stacks go to known.c, and the others to NativeSampler.onSample.
 *
 * When aiming, each thread has a target on its stream of bytes, drawn here, and the JVM's countdown
 * only says when to look. Otherwise the JVM draws the gaps, and each event is a sample.
 * docs/internals/estimates.md has the reasoning.
 */
#include <jvmti.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "clones.h"
#include "frames.h"
#include "hotspot.h"
#include "known.h"
#include "proof.h"

#define NATIVE(type, name) \
  JNIEXPORT type JNICALL Java_dev_statmem_sampler_engine_jvmti_NativeSampler_##name

#define PAUSED (-1)
#define DEFAULT_INTERVAL_BYTES (512 * 1024)
#define JUNK_PIECE_BYTES 2048
#define MAX_PRIMING_BYTES (256 * 1024 * 1024)
#define ARRAY_HEADER_BYTES 16
/* No gap is longer: 37 times the coarsest interval that IntervalControl asks for. */
#define MAX_GAP_BYTES (37 * 4 * 1024 * 1024)
/* A gap drawn at some interval is shorter than this many of them, 399 times in 400. */
#define LONG_GAP_INTERVALS 6

/* In the order of NativeSampler.Statistic. */
enum { EVENTS, AIMED, LATE, FAILURES, SKIPPED_CLONES, JUNK_BYTES, THREAD_STARTS, COUNTERS };

/* Belongs to one OS thread, so to the carrier of a virtual one. */
typedef struct {
  int run;                 /* in which the rest was set, or 0 */
  bool ignored, proving, priming;
  int64_t interval_bytes;  /* that drew the gap now running */
  int64_t finer_bytes;     /* a finer one that the thread had before, */
  int64_t coarser_from;    /* and the position at which it left that, or 0 */
  int64_t target;          /* the first object to end past this position is a sample */
  int64_t event_position;  /* of the last event */
  uint64_t random;
} thread_state;

static _Thread_local thread_state current_thread;

/* Written by open, before it enables events. Weak, so that our class loader can go after close. */
static jvmtiEnv *jvmti;
static jweak sampler_class, own_thread_class, thread_death_class;
static jmethodID on_sample, first_interval, allocated_bytes, is_on_carrier, clone_method;
static jfieldID thread_id_field;
static bool skip_clones, events_wait;

/* Written by begin, while paused. A new run makes every thread start afresh. */
static _Atomic bool aiming, counts_from_last_event;
static _Atomic int run = 1;

static _Atomic bool running;
/* The interval of new threads, or PAUSED; and our copy of the JVM's own. */
static _Atomic int64_t wanted_bytes = PAUSED, jvm_bytes = DEFAULT_INTERVAL_BYTES;
static _Atomic uint64_t seeds;
static _Atomic int64_t counters[COUNTERS];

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

static bool may_call_java(JNIEnv *jni) {
  return !(*jni)->ExceptionCheck(jni) && !frames_deoptimising(jni);
}

static bool allocate_junk(JNIEnv *jni, jsize length) {
  jbyteArray junk = (*jni)->NewByteArray(jni, length);
  if (contain_exception(jni)) {
    return false;
  }
  (*jni)->DeleteLocalRef(jni, junk);
  count(JUNK_BYTES, length + ARRAY_HEADER_BYTES);
  return true;
}

static void start_afresh(JNIEnv *jni, thread_state *self, jthread thread) {
  uint64_t seed = atomic_fetch_add(&seeds, 1);
  *self = (thread_state){
      .run = run,
      .ignored = thread != NULL && (*jni)->IsInstanceOf(jni, thread, own_thread_class),
      .interval_bytes = DEFAULT_INTERVAL_BYTES,
      .finer_bytes = -1,
      .random = next_random(&seed)};
}

/* Returns the interval of a thread that Java has not been asked about. */
static int64_t usual_interval(thread_state *self) {
  int64_t wanted = wanted_bytes;
  return wanted == PAUSED || self->ignored ? DEFAULT_INTERVAL_BYTES : wanted;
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

typedef struct {
  jthread thread;
  jobject object; /* NULL for a value object */
  jclass type;
  int64_t size_bytes;
  bool first_ever; /* the gap that it ends was drawn before we knew the thread */
} event;

/* Hands a picked object on, and returns the interval for the thread's next gap. */
static int64_t take_sample(JNIEnv *jni, thread_state *self, event *picked, int64_t interval_bytes) {
  if (picked->thread == NULL || !may_call_java(jni)) {
    return interval_bytes;
  }
  if (skip_clones && is_cloned_instance(picked->type)) {
    count(SKIPPED_CLONES, 1);
    return interval_bytes;
  }
  uint64_t stack = 0;
  if (!picked->first_ever) {
    allocation known = {picked->thread, picked->object, picked->type, picked->size_bytes};
    int64_t gap_bytes = wanted_bytes < interval_bytes ? wanted_bytes : interval_bytes;
    stack = known_take(jni, &known, interval_bytes, &gap_bytes);
    if (stack == KNOWN_TAKEN) {
      contain_exception(jni);
      return gap_bytes;
    }
  }
  jvalue arguments[] = {
      {.l = picked->object},
      {.l = picked->type},
      {.j = picked->size_bytes},
      {.j = interval_bytes},
      {.j = (jlong)stack},
      {.j = picked->first_ever ? (*jni)->GetLongField(jni, picked->thread, thread_id_field) : -1}};
  int64_t next_bytes = (*jni)->CallStaticLongMethodA(jni, sampler_class, on_sample, arguments);
  /* After a failure the old interval stands, so that an exact region stays exact. */
  return contain_exception(jni) ? self->interval_bytes : next_bytes;
}

static void draw_target(thread_state *self, int64_t position, int64_t interval_bytes) {
  if (self->interval_bytes == self->finer_bytes && interval_bytes > self->finer_bytes) {
    self->coarser_from = position;
  }
  double uniform = (double)((next_random(&self->random) >> 11) + 1) * 0x1p-53;
  self->target = position + (int64_t)(-log(uniform) * (double)interval_bytes);
  self->interval_bytes = interval_bytes;
}

static void aim(JNIEnv *jni, thread_state *self, int64_t position) {
  int64_t distance_bytes = self->target - position;
  if (counts_from_last_event) {
    hotspot_set_countdown(jni, self->target - self->event_position);
    return;
  }
  if (self->coarser_from > 0) {
    /*
     * The thread has left a finer region, and to enter it again it must allocate junk up to the
     * TLAB's mark. Keeping the mark near bounds that by a share of what it has allocated since.
     */
    int64_t leash_bytes = 2 * JUNK_PIECE_BYTES + (position - self->coarser_from) / 4;
    distance_bytes = distance_bytes < leash_bytes ? distance_bytes : leash_bytes;
  }
  hotspot_set_countdown(jni, hotspot_short_aim(jni, distance_bytes));
}

static bool carries_virtual_threads(JNIEnv *jni, event *seen) {
  if (seen->thread == NULL || !may_call_java(jni)) {
    return false;
  }
  bool carries = (*jni)->CallStaticBooleanMethod(jni, sampler_class, is_on_carrier);
  return !contain_exception(jni) && carries;
}

static void on_aimed_event(JNIEnv *jni, thread_state *self, event *seen, bool fresh, bool wanted) {
  int64_t position = hotspot_position(jni);
  /* A native thread that attaches again begins at 0. A target that far off would never be met. */
  fresh |= position < self->event_position || self->target - position > MAX_GAP_BYTES;
  self->event_position = position;
  int64_t object_start = position - seen->size_bytes;
  if (wanted && !fresh && self->target < object_start && carries_virtual_threads(jni, seen)) {
    /*
     * The JVM posts no event while it switches virtual threads, which is when it copies their
     * stacks to the heap. The target fell there, and this object has only its own chance.
     */
    draw_target(self, object_start, self->interval_bytes);
  }
  if (self->priming) {
    draw_target(self, position, self->interval_bytes);
  } else if (wanted && (fresh ? seen->first_ever : position > self->target)) {
    if (!fresh) {
      count(AIMED, 1);
      if (self->target < object_start) {
        count(LATE, 1);
      }
    }
    hotspot_set_countdown(jni, OUT_OF_REACH);
    int64_t next_bytes = take_sample(jni, self, seen, self->interval_bytes);
    position = hotspot_position(jni);
    draw_target(self, position, next_bytes);
  } else if (fresh || position > self->target) {
    draw_target(self, position, usual_interval(self));
  }
  aim(jni, self, position);
}

/* Returns the JVM's public count of this thread's bytes, or at most 0 if it has none. */
static int64_t public_position(JNIEnv *jni) {
  if (!may_call_java(jni)) {
    return 0;
  }
  jlong position = (*jni)->CallStaticLongMethod(jni, sampler_class, allocated_bytes);
  return contain_exception(jni) ? 0 : position;
}

/*
 * The JVM draws a thread's next gap just before it posts an event, so each event is weighed by the
 * interval that was noted one event earlier. If that had just got coarser, the draw may have come
 * first, and a short gap weighed as a long one would invent bytes. The gap's length then tells.
 */
static void on_plain_event(JNIEnv *jni, thread_state *self, event *seen, bool fresh, bool wanted) {
  int64_t drawn_bytes = jvm_bytes;
  int64_t ended_bytes = self->interval_bytes;
  if (wanted && self->coarser_from > 0 &&
      public_position(jni) - seen->size_bytes - self->coarser_from <=
          LONG_GAP_INTERVALS * self->finer_bytes) {
    ended_bytes = self->finer_bytes;
  }
  if (wanted && (!fresh || seen->first_ever)) {
    take_sample(jni, self, seen, ended_bytes);
    /* If the callback's bytes ended the gap, this takes the event that the program would get. */
    if (drawn_bytes > 0 && !(*jni)->ExceptionCheck(jni)) {
      allocate_junk(jni, 0);
    }
  }
  self->finer_bytes = ended_bytes;
  self->coarser_from = wanted && drawn_bytes > 8 * ended_bytes ? public_position(jni) : 0;
  self->interval_bytes = drawn_bytes;
}

static void JNICALL on_event(jvmtiEnv *env, JNIEnv *jni, jthread thread, jobject object,
                             jclass type, jlong size_bytes) {
  (void)env;
  thread_state *self = &current_thread;
  if (self->proving) {
    proof_on_event(jni);
    return;
  }
  event seen = {thread, object, type, size_bytes, .first_ever = self->run == 0};
  bool fresh = self->run != run;
  if (fresh) {
    start_afresh(jni, self, thread);
  }
  bool wanted = wanted_bytes != PAUSED && !self->ignored && !self->priming;
  if (wanted) {
    count(EVENTS, 1);
  }
  (aiming ? on_aimed_event : on_plain_event)(jni, self, &seen, fresh, wanted);
  self->priming = false;
}

/* Stands in for the event that a copy was kept from, and has the JVM mark its TLAB again. */
static void on_clone(JNIEnv *jni, jobject copy, int64_t countdown_bytes, bool tlab_changed) {
  thread_state *self = &current_thread;
  bool aimed = running && aiming && self->run == run;
  jthread thread;
  jlong size_bytes;
  bool picked = aimed && hotspot_position(jni) > self->target &&
                (*jvmti)->GetCurrentThread(jvmti, &thread) == JVMTI_ERROR_NONE &&
                (*jvmti)->GetObjectSize(jvmti, copy, &size_bytes) == JVMTI_ERROR_NONE;
  if (picked) {
    on_event(jvmti, jni, thread, copy, (*jni)->GetObjectClass(jni, copy), size_bytes);
  }
  /* The JVM counts from its own last event, so after ours it must have one. */
  hotspot_set_countdown(jni, picked ? 0 : countdown_bytes);
  if (aimed && (picked || tlab_changed) && !(*jni)->ExceptionCheck(jni)) {
    self->priming = true;
    allocate_junk(jni, 0);
    self->priming = false;
  }
}

JNIEXPORT jboolean JNICALL Java_dev_statmem_sampler_engine_jvmti_CloneGuard_test(JNIEnv *jni,
                                                                                 jobject guard,
                                                                                 jobject unused) {
  (void)unused;
  jfieldID on = (*jni)->GetFieldID(jni, (*jni)->GetObjectClass(jni, guard), "on", "Z");
  return on != NULL && clones_bind(jni, (*jni)->GetBooleanField(jni, guard, on) ? on_clone : NULL);
}

static void JNICALL on_thread_start(jvmtiEnv *env, JNIEnv *jni, jthread thread) {
  (void)env;
  thread_state *self = &current_thread;
  start_afresh(jni, self, thread);
  if (!aiming) {
    self->interval_bytes = jvm_bytes;
    count(THREAD_STARTS, wanted_bytes != PAUSED && !self->ignored);
    return;
  }
  self->interval_bytes = usual_interval(self);
  if (wanted_bytes != PAUSED && !self->ignored) {
    /* It may have been started in a region that has its own interval. */
    int64_t own_bytes = (*jni)->CallStaticLongMethod(jni, sampler_class, first_interval);
    self->interval_bytes = contain_exception(jni) ? self->interval_bytes : own_bytes;
  }
  int64_t position = hotspot_position(jni);
  draw_target(self, position, self->interval_bytes);
  if (position == 0) {
    aim(jni, self, position);
  } else {
    /* It has attached itself, and may have had events that we missed. The next one aims. */
    hotspot_set_countdown(jni, 0);
  }
}

static void run_to_event(JNIEnv *jni, thread_state *self, jsize piece_bytes) {
  self->priming = true;
  /* An empty array is enough where the JVM checks each of JNI's, as JDK 25 does. */
  for (int64_t spent_bytes = 0;
       self->priming && spent_bytes < MAX_PRIMING_BYTES && running &&
       allocate_junk(jni, spent_bytes == 0 ? 0 : piece_bytes);
       spent_bytes += piece_bytes + ARRAY_HEADER_BYTES) {
  }
  self->priming = false;
}

/* Makes an interval hold from this thread's next object on, unless one as fine does already. */
NATIVE(void, prime)(JNIEnv *jni, jclass sampler, jthread thread, jlong interval_bytes) {
  (void)sampler;
  thread_state *self = &current_thread;
  if (self->run != run) {
    start_afresh(jni, self, thread);
  } else if (self->interval_bytes <= interval_bytes && (aiming || self->coarser_from == 0)) {
    return;
  }
  if (self->ignored) {
    return;
  }
  if (aiming) {
    self->coarser_from = 0;
    self->finer_bytes = interval_bytes < DEFAULT_INTERVAL_BYTES ? interval_bytes : -1;
    /* Stands if no event comes. */
    draw_target(self, hotspot_position(jni), interval_bytes);
    hotspot_set_countdown(jni, 0);
  }
  run_to_event(jni, self, JUNK_PIECE_BYTES);
  if (!aiming && interval_bytes < DEFAULT_INTERVAL_BYTES / 8) {
    /* Before JDK 25 an event outside the TLAB leaves its old mark. Empty arrays land inside. */
    run_to_event(jni, self, 0);
  }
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
         (first_interval = (*jni)->GetStaticMethodID(jni, sampler, "firstInterval", "()J")) &&
         (is_on_carrier = (*jni)->GetStaticMethodID(jni, sampler, "isOnCarrier", "()Z")) &&
         (on_sample = (*jni)->GetStaticMethodID(jni, sampler, "onSample",
                                                "(Ljava/lang/Object;Ljava/lang/Class;JJJJ)J"));
}

static const jvmtiCapabilities CAPABILITIES = {.can_generate_sampled_object_alloc_events = 1};

/* JDK 28's can_support_value_objects, which older headers lack. It follows 45 other flags. */
static const union {
  struct {
    unsigned int first_word : 32, others : 13, can_support_value_objects : 1;
    unsigned int rest[2];
  } flags;
  jvmtiCapabilities capabilities;
} VALUE_OBJECTS = {.flags = {.can_support_value_objects = 1}};

_Static_assert(sizeof VALUE_OBJECTS.flags == sizeof(jvmtiCapabilities), "the layouts must agree");

static jvmtiError set_events(jvmtiEventMode mode) {
  (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_THREAD_START, NULL);
  return (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
}

NATIVE(void, setIntervals)(JNIEnv *jni, jclass sampler, jlong wanted, jint jvm) {
  (void)jni, (void)sampler;
  wanted_bytes = wanted;
  if (jvm != jvm_bytes) {
    (*jvmti)->SetHeapSamplingInterval(jvmti, jvm);
    jvm_bytes = jvm;
  }
}

/* The environment stays, since a callback on another thread may still be using it. */
NATIVE(void, close)(JNIEnv *jni, jclass sampler) {
  running = false;
  Java_dev_statmem_sampler_engine_jvmti_NativeSampler_setIntervals(jni, sampler, PAUSED,
                                                            DEFAULT_INTERVAL_BYTES);
  set_events(JVMTI_DISABLE);
  (*jvmti)->RelinquishCapabilities(jvmti, &CAPABILITIES);
  (*jvmti)->RelinquishCapabilities(jvmti, &VALUE_OBJECTS.capabilities);
}

NATIVE(jint, open)(JNIEnv *jni, jclass sampler, jboolean skip, jboolean wait, jlong seed) {
  JavaVM *vm;
  if (jvmti == NULL && (!look_up(jni, sampler) || (*jni)->GetJavaVM(jni, &vm) != JNI_OK ||
                        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11) != JNI_OK)) {
    (*jni)->ExceptionClear(jni);
    return JVMTI_ERROR_INVALID_ENVIRONMENT;
  }
  jvmtiError error = (*jvmti)->AddCapabilities(jvmti, &CAPABILITIES);
  if (error != JVMTI_ERROR_NONE) {
    return error;
  }
  /* By itself, since a JVM that has no value objects refuses it. */
  (*jvmti)->AddCapabilities(jvmti, &VALUE_OBJECTS.capabilities);
  skip_clones = skip;
  events_wait = wait;
  seeds = (uint64_t)seed;
  aiming = false;
  running = true;
  (*jvmti)->SetHeapSamplingInterval(jvmti, DEFAULT_INTERVAL_BYTES);
  jvmtiEventCallbacks callbacks = {.SampledObjectAlloc = on_event, .ThreadStart = on_thread_start};
  error = (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  error = error != JVMTI_ERROR_NONE || wait ? error : set_events(JVMTI_ENABLE);
  if (error != JVMTI_ERROR_NONE) {
    Java_dev_statmem_sampler_engine_jvmti_NativeSampler_close(jni, sampler);
  }
  return error;
}

NATIVE(jint, prove)(JNIEnv *jni, jclass sampler, jthread thread, jlong skew_bytes) {
  (void)sampler;
  frames_locate(jni, jvmti, thread);
  if (events_wait) {
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, thread);
  }
  current_thread.proving = true;
  proof_outcome outcome = proof_run(jni, thread, skew_bytes);
  current_thread.proving = false;
  return outcome;
}

NATIVE(void, begin)(JNIEnv *jni, jclass sampler, jint outcome) {
  (void)jni, (void)sampler;
  for (int counter = 0; counter < COUNTERS; counter++) {
    counters[counter] = 0;
  }
  counts_from_last_event = outcome == COUNTS_FROM_LAST_EVENT;
  aiming = outcome == COUNTS_FROM_LAST_EVENT || outcome == COUNTS_FROM_CALLBACK_END;
  /* After aiming is set, so that no thread that was set up for the plain sampler looks current. */
  run++;
  if (events_wait) {
    set_events(JVMTI_ENABLE);
  }
}

NATIVE(jlong, count)(JNIEnv *jni, jclass sampler, jint counter) {
  (void)jni, (void)sampler;
  return counters[counter];
}
