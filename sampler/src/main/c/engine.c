#include "engine.h"

#include <stdatomic.h>

#include "policy.h"

jvmtiEnv *jvmti;
jweak sampler_class, thread_death_class;
jmethodID allocated_bytes;
bool exact_counting;

_Atomic bool running;
_Atomic int64_t wanted_bytes = PAUSED;
_Atomic int64_t counters[COUNTERS];
_Atomic int64_t jvm_bytes = COARSEST_BYTES;

/* Held while the JVM's interval and our copy of it change. */
static atomic_flag changing = ATOMIC_FLAG_INIT;

void count(int counter, int64_t amount) {
  atomic_fetch_add_explicit(&counters[counter], amount, memory_order_relaxed);
}

static int64_t due_interval(void) {
  int64_t wanted = wanted_bytes;
  return wanted == PAUSED ? COARSEST_BYTES : policy_interval(wanted);
}

bool update_interval(void) {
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

bool contain_exception(JNIEnv *jni) {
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

int64_t thread_position(JNIEnv *jni) {
  jlong position = (*jni)->CallStaticLongMethod(jni, sampler_class, allocated_bytes);
  return contain_exception(jni) ? 0 : position;
}
